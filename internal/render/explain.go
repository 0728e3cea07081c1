package render

import (
	"fmt"
	"io"
	"strings"

	"nodeflight/checks"
)

// List prints each check's id and summary.
func List(w io.Writer, all []*checks.Check) error {
	var out strings.Builder
	for _, check := range all {
		fmt.Fprintf(&out, "%-29s %s\n", check.ID, check.Summary)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Explain prints all that is known of one check.
func Explain(w io.Writer, check *checks.Check) error {
	_, err := fmt.Fprintf(w, "%s: %s\n\n%s\n\nStatus  %s\nBreaks  %s\nFix     %s\n",
		check.ID, check.Summary, check.Doc, severity(check), check.Breaks, check.Remedy)
	return err
}

// Reference prints the page docs/checks.md.
func Reference(w io.Writer, all []*checks.Check) error {
	var out strings.Builder
	out.WriteString("# Checks\n\n<!-- Generated from the checks by `make docs`. -->\n\n" +
		"`nodeflight explain ID` prints the same offline. A check is needed when a profile, `--require` or a\n" +
		"playbook asks for what it looks at; `--require check=ID` always does.\n\n" +
		"| Id | Passes when | A finding is |\n| --- | --- | --- |\n")
	for _, check := range all {
		fmt.Fprintf(&out, "| [`%[1]s`](#%[1]s) | %s | %s |\n", check.ID, check.Summary, severity(check))
	}
	for _, check := range all {
		fmt.Fprintf(&out, "\n## %s\n\n%s\n\n- Breaks: `%s`\n- Fix: %s\n", check.ID, check.Doc, check.Breaks, check.Remedy)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func severity(check *checks.Check) string {
	switch check.Plain {
	case checks.Fail:
		return "fail"
	case checks.Skip:
		return "fail when needed"
	}
	return string(check.Plain) + "; fail when needed"
}
