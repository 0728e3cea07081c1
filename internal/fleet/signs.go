package fleet

import (
	"slices"
	"time"

	"nodeflight/checks"
)

// LoginPause is longer than the 5 s that sshd's PerSourcePenalties hold against each denied login.
// Penalties that overlap add up, and would lock this machine out, for the playbook too.
const LoginPause = 6 * time.Second

// WordsOf returns all that may tell of a cause, in lower case, for a plugin that cannot call Classify.
func WordsOf(cause checks.Cause) (words []string) {
	for _, sign := range slices.Concat(sureSigns, faintSigns) {
		if sign.cause == cause {
			words = append(words, sign.words...)
		}
	}
	return words
}

// A sign is the words by which OpenSSH, sudo, or Ansible around them tell a cause, in lower case.
type sign struct {
	cause checks.Cause
	words []string
}

var (
	// Of the sure signs the last in the text wins, since a banner or a warning may say anything before it.
	sureSigns = []sign{
		{checks.CauseHostKey, []string{"you have requested strict checking", "host key mismatch"}},
		{checks.CauseName, []string{"could not resolve hostname", "name or service not known", "failure in name resolution", "hostname contains invalid"}},
		{checks.CauseRefused, []string{": connection refused"}},
		{checks.CauseNoRoute, []string{"no route to host", "network is unreachable", "host is down"}},
		{checks.CauseTimeout, []string{"connection timed out", "operation timed out", "timeout, server"}},
		{checks.CauseLogin, []string{
			"permission denied (publickey", "permission denied (password", "permission denied (keyboard", "permission denied (gssapi",
			"permission denied, please", "too many authentication failures", "invalid/incorrect password",
			"system is booting up", "password has expired", "account has expired", "account is currently not available", "please login as the user",
		}},
		{checks.CauseSudo, []string{
			"sudo: a password is required", "sudo password", "become password", "sudoers", "is not allowed to execute", "may not run sudo",
			"tty to run sudo", "sudo: a terminal is required", "sudo: no tty present", "sudo: not found", "sudo: command not found",
			"interactive authentication is required", "privilege escalation prompt",
		}},
	}
	// Without a sure sign, the first of these that is there counts.
	faintSigns = []sign{
		{checks.CauseHostKey, []string{"host key verification failed"}},
		{checks.CauseNoPlace, []string{"failed to create temporary directory", "no space left on device", "disk quota exceeded"}},
		{checks.CauseConnection, hangUps},
		{checks.CauseRefused, []string{"connection refused"}},
		{checks.CauseTimeout, []string{"timed out"}},
		{checks.CauseLogin, []string{"permission denied (", "failed to authenticate"}},
		{checks.CauseConnection, []string{"broken pipe", "ssh: ", "unable to negotiate"}},
	}

	hangUps = []string{"connection closed", "connection reset", "closed by remote host"}
	// farewells only follow the line that says what went wrong.
	farewells = []string{"stdio forwarding failed", "disconnected from", "bad configuration options", "banner exchange: connection to"}
	// asides start lines that tell of no failure. They are as printed.
	asides = []string{"sudo: unable to resolve host", "Warning: Permanently added", "** "}
)
