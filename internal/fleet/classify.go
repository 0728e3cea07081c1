package fleet

import (
	"slices"
	"strings"

	"nodeflight/checks"
	"nodeflight/internal/textfile"
)

// signs are the words of OpenSSH and sudo, and of Ansible around them, in lower case. Earlier ones win.
var signs = []struct {
	cause checks.Cause
	words []string
}{
	{checks.CauseHostKey, []string{"host key for ", "host key is known for", "host key verification failed", "no matching host key type"}},
	{checks.CauseName, []string{"could not resolve hostname", "name or service not known", "failure in name resolution", "hostname contains invalid"}},
	{checks.CauseRefused, []string{"connection refused"}},
	{checks.CauseNoRoute, []string{"no route to host", "network is unreachable", "host is down"}},
	{checks.CauseSudo, []string{
		"sudo: a password is required", "sudo password", "become password", "sudoers", "is not allowed to execute", "may not run sudo",
		"tty to run sudo", "sudo: a terminal is required", "sudo: no tty present", "sudo: not found", "sudo: command not found",
		"interactive authentication is required", "privilege escalation prompt",
	}},
	{checks.CauseLogin, []string{
		"permission denied (", "permission denied, please", "too many authentication failures", "invalid/incorrect password",
		"system is booting up", "password has expired", "account has expired", "account is currently not available", "please login as the user",
	}},
	{checks.CauseTimeout, []string{"timed out", "timeout, server"}},
	{checks.CauseNoPlace, []string{"failed to create temporary directory", "no space left on device", "disk quota exceeded"}},
	{checks.CauseConnection, []string{"connection closed", "connection reset", "closed by remote host", "broken pipe", "ssh: ", "unable to negotiate"}},
}

// Classify finds the cause in what ssh printed on its error stream, or in Ansible's message that quotes it.
// Text that it does not know gives CauseConnection, with the last line as the detail.
func Classify(text string) checks.Unreached { return ClassifyOr(text, checks.CauseConnection) }

// ClassifyOr is Classify with another cause for text that it does not know.
func ClassifyOr(text string, otherwise checks.Cause) checks.Unreached {
	// A banner comes first and may say anything, so only the last lines count.
	lines := lastLines(text, 4)
	for _, sign := range signs {
		for _, line := range lines {
			if lower := strings.ToLower(line); slices.ContainsFunc(sign.words, func(words string) bool { return strings.Contains(lower, words) }) {
				return Because(sign.cause, line)
			}
		}
	}
	return Because(otherwise, text)
}

// Because gives a known cause the last line of text as its detail, cut to a length that can be shown.
func Because(cause checks.Cause, text string) checks.Unreached {
	return checks.Unreached{Cause: cause, Detail: clip(strings.Join(lastLines(text, 1), ""))}
}

func lastLines(text string, count int) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "sudo: unable to resolve host") { // only a warning
			lines = append(lines, line)
		}
	}
	return lines[max(0, len(lines)-count):]
}

// clip also copies, so that a detail does not hold a node's whole output in memory.
func clip(text string) string { return textfile.Clip(text, 300) }
