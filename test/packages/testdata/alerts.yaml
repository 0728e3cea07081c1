rule_files: [../../../packaging/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: only a node that stays not ready alerts
    interval: 5m
    input_series:
      - {series: 'nodeflight_ready{instance="healthy"}', values: 1x12}
      - {series: 'nodeflight_ready{instance="one bad run"}', values: 1 0 0 0 1x8}
      - {series: 'nodeflight_ready{instance="broken"}', values: 1 0x11}
    alert_rule_test:
      - {alertname: NodeflightNotReady, eval_time: 19m, exp_alerts: []}
      - alertname: NodeflightNotReady
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: broken, severity: warning}
            exp_annotations:
              summary: broken is not ready for its playbooks
              description: Run nodeflight there for the cause and the fix.

  - name: only a stopped timer is stale
    interval: 5m
    input_series:
      - {series: 'nodeflight_collected_timestamp_seconds{instance="running"}', values: 0x2 900x2 1800x2 2700x2 3600}
      - {series: 'nodeflight_collected_timestamp_seconds{instance="stopped"}', values: 0x12}
    alert_rule_test:
      - {alertname: NodeflightFactsStale, eval_time: 45m, exp_alerts: []}
      - alertname: NodeflightFactsStale
        eval_time: 60m
        exp_alerts:
          - exp_labels: {instance: stopped, severity: warning}
            exp_annotations:
              summary: The facts of stopped are stale
              description: Run systemctl status nodeflight.timer nodeflight.service there.
