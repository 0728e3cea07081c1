package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"nodeflight/checks"
	"nodeflight/internal/diagnose"
)

// Diagnosis prints each cause once, with the hosts that it stopped.
func Diagnosis(w io.Writer, d diagnose.Diagnosis, style Style) error {
	out := bufio.NewWriter(w)
	var order []diagnose.Finding
	hosts := map[[3]string][]string{}
	key := func(f diagnose.Finding) [3]string {
		if f.Check == "" { // with no cause to share, only the same error groups hosts
			return [3]string{f.Task, f.Cause, f.Error}
		}
		return [3]string{f.Task, f.Cause, f.Check}
	}
	for _, f := range d.Findings {
		if hosts[key(f)] == nil {
			order = append(order, f)
		}
		hosts[key(f)] = append(hosts[key(f)], cmp.Or(f.Host, "the run"))
	}

	for _, f := range order {
		fmt.Fprintf(out, "%s  %s", style.Paint(checks.Fail, "FAIL"), Printable(checks.Abridge(hosts[key(f)], ", ")))
		if f.Task != "" {
			fmt.Fprintf(out, ` at "%s"`, Printable(f.Task))
		}
		fmt.Fprintln(out)
		if f.Check != "" {
			f.Cause += " (" + f.Check + ")"
		}
		for _, line := range [][2]string{{"error", f.Error}, {"cause", f.Cause}, {"fix", f.Fix}, {"check", f.Confirm}} {
			Detail(out, line[0], Printable(line[1]))
		}
		fmt.Fprintln(out)
	}

	switch {
	case !d.Recognized:
		fmt.Fprint(out, "could not tell: this does not look like the output of an Ansible run")
	case len(d.Findings) == 0:
		fmt.Fprint(out, "no host failed")
	default:
		fmt.Fprintf(out, "%d failed", len(d.Findings))
	}
	if d.PassedOver > 0 {
		fmt.Fprintf(out, "; passed over %d that the play ignored, rescued or went on from", d.PassedOver)
	}
	fmt.Fprintln(out)
	return out.Flush()
}
