# Prometheus rules for the metrics that prometheus_file in /etc/nodeflight/config.yaml turns on.
groups:
  - name: nodeflight
    rules:
      - alert: NodeflightNotReady
        expr: nodeflight_ready == 0
        # Longer than the timer's period, so that two runs agree.
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is not ready for its playbooks"
          description: Run nodeflight there for the cause and the fix.

      - alert: NodeflightFactsStale
        # Three runs of the timer are missing.
        expr: time() - nodeflight_collected_timestamp_seconds > 50 * 60
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The facts of {{ $labels.instance }} are stale"
          description: Run systemctl status nodeflight.timer nodeflight.service there.
