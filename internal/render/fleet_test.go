package render

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"nodeflight/checks"
	"nodeflight/facts"
	"nodeflight/internal/fleet"
	"nodeflight/internal/report"
)

// routelessFleet has 37 hosts on which only net_default_route counts, one that is down, and predictions.
func routelessFleet() *fleet.Survey {
	survey := &fleet.Survey{Hosts: []fleet.Host{{Name: "down\x1b[2J\"<", Unreached: fleet.Classify("Connection refused")}}}
	var needs checks.Needs
	for _, check := range checks.All {
		if check.ID != "net_default_route" {
			needs.Ignore = append(needs.Ignore, check.ID)
		}
	}
	for i := range 37 {
		f := facts.Blank()
		f.Host.Name = fmt.Sprint("node", i)
		survey.Hosts = append(survey.Hosts, fleet.Host{Name: f.Host.Name, Needs: needs, Report: &report.Report{Facts: f}})
	}
	survey.Predictions = []fleet.Prediction{
		{Host: "node1", File: "site.yml", Line: 3, Task: "Ping", Message: "if x is set"},
		{Host: "node3", File: "site.yml", Line: 3, Task: "Ping", Message: "if x is set"},
		{Host: "node2", File: "ntp.yml", Line: 84, Task: "Set mode", Certain: true, Check: "selinux_mode_key", Message: "it reads selinux.mode"},
	}
	survey.Playbook = fleet.Coverage{File: "site.yml", Tasks: 40, Unfollowed: []fleet.Gap{{File: "site.yml", Line: 9, Reason: "a computed include"}}}
	return survey
}

func TestFleetInEveryFormat(t *testing.T) {
	for format, parts := range map[string][]string{
		"text": {
			"node2 will fail at ntp.yml:84 \"Set mode\"\n  it reads selinux.mode (selinux_mode_key)\n\nnode1, node3 may fail at site.yml:3",
			"site.yml: read 40 tasks, and could not follow 1 part\n  site.yml:9: a computed include",
			"FAIL  net_default_route  37 hosts: no IPv4 route", "node9, and 27 more",
			`down\x1b[2J"< not checked: the connection is refused`,
			"not ready: 0 of 38 hosts ready, 37 not ready, 1 not checked",
		},
		"json":       {`"failed":["net_default_route"]`, `"certain":true`, `"nodes":{"down\u001b`},
		"junit":      {`<testsuite name="fleet"`, `<error message="the connection is refused`, `<failure message="node2 will fail`},
		"prometheus": {"\nnodeflight_ready 0\n", `nodeflight_check_status{node="node36",check="net_default_route",status="fail"} 1`, `\"<"} 0`},
		"terraform":  {`"ok":"false"`, "and 27 more: net_default_route: no IPv4 route", "node2 will fail"},
	} {
		var out strings.Builder
		if err := Fleet(&out, format, routelessFleet().Judge(FleetDetail(format)), Style{}); err != nil {
			t.Fatal(err)
		}
		text := out.String()
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%s lacks %q:\n%.2000s", format, part, text)
			}
		}
		switch {
		case strings.Contains(text, "\x1b") && format != "prometheus":
			t.Errorf("%s holds an escape code", format)
		case format == "text" && strings.Count(text, "\n") > 30:
			t.Errorf("the text does not fit a screen:\n%s", text)
		case format == "junit" && xml.Unmarshal([]byte(text), new(any)) != nil, text[0] == '{' && !json.Valid([]byte(text)):
			t.Errorf("%s does not parse", format)
		}
	}
}
