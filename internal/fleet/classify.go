package fleet

import (
	"slices"
	"strings"

	"nodeflight/checks"
	"nodeflight/internal/textfile"
)

// Classify finds the cause in what ssh printed on its error stream, or in Ansible's message that quotes it.
// Text that it does not know gives CauseConnection, with its end as the detail.
func Classify(text string) checks.Unreached { return ClassifyOr(text, checks.CauseConnection) }

// ClassifyOr is Classify with another cause for text that it does not know.
func ClassifyOr(text string, otherwise checks.Cause) checks.Unreached {
	lines := lastLines(text)
	for _, line := range slices.Backward(lines) {
		if cause := lastSureSign(strings.ToLower(line)); cause != "" {
			return Because(cause, line)
		}
	}
	end := strings.Join(lines, "\n")
	if i := slices.IndexFunc(faintSigns, func(s sign) bool { return says(end, s.words) }); i >= 0 {
		otherwise = faintSigns[i].cause
	}
	return Because(otherwise, end)
}

func lastSureSign(line string) (cause checks.Cause) {
	last := -1
	for _, sign := range sureSigns {
		for _, words := range sign.words {
			if at := strings.LastIndex(line, words); at > last {
				cause, last = sign.cause, at
			}
		}
	}
	return cause
}

// Because gives a known cause its detail: the last line of text, after the one that led to it if it only says that ssh gave up.
func Because(cause checks.Cause, text string) checks.Unreached {
	lines := lastLines(text)
	if len(lines) == 0 {
		return checks.Unreached{Cause: cause}
	}
	detail := lines[len(lines)-1]
	if reasons := slices.DeleteFunc(lines, isFarewell); len(reasons) > 0 && isFarewell(detail) {
		detail = reasons[len(reasons)-1] + "; " + detail
	}
	return checks.Unreached{Cause: cause, Detail: clip(detail)}
}

func isFarewell(line string) bool { return says(line, hangUps) || says(line, farewells) }

// TurnedAway reports whether the other end hung up and gave no reason, as sshd does past its MaxStartups.
func TurnedAway(u checks.Unreached) bool {
	first, _, _ := strings.Cut(u.Detail, "; ")
	return u.Cause == checks.CauseConnection && says(first, hangUps)
}

func says(text string, anyOf []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(anyOf, func(words string) bool { return strings.Contains(text, words) })
}

// lastLines returns as many as a failure behind two jump hosts takes.
func lastLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && !slices.ContainsFunc(asides, func(aside string) bool { return strings.HasPrefix(line, aside) }) {
			lines = append(lines, line)
		}
	}
	return lines[max(0, len(lines)-6):]
}

// clip also copies, so that a detail does not hold a node's whole output in memory.
func clip(text string) string { return textfile.Clip(text, 300) }
