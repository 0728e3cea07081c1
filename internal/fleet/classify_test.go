package fleet

import (
	"strings"
	"testing"

	"nodeflight/checks"
)

var errorTexts = map[string]checks.Cause{
	"ssh: Could not resolve hostname a: Name or service not known\r\n":                            checks.CauseName,
	"Failed to connect to the host via ssh: ssh: connect to host a port 22: Connection refused":   checks.CauseRefused,
	"channel 0: open failed: connect failed: No route to host\nConnection closed by UNKNOWN port": checks.CauseNoRoute,
	"ssh: connect to host a port 22: Connection timed out":                                        checks.CauseTimeout,
	"No ED25519 host key is known for a.\nHost key verification failed.":                          checks.CauseHostKey,
	"Connection refused? Call us.\n1\n2\n3\nroot@a: Permission denied (publickey).":               checks.CauseLogin,
	`Please login as the user "ubuntu" rather than the user "root".`:                              checks.CauseLogin,
	"sudo: unable to resolve host a: Name or service not known\nsudo: a password is required":     checks.CauseSudo,
	"Missing sudo password":                                 checks.CauseSudo,
	"kex_exchange_identification: Connection reset by peer": checks.CauseConnection,
	"": checks.CauseConnection,
}

func TestClassify(t *testing.T) {
	for text, want := range errorTexts {
		if got := Classify(text); got.Cause != want || !strings.Contains(text, got.Detail) {
			t.Errorf("%q: got %+v, want %s", text, got, want)
		}
	}
}

func FuzzClassify(f *testing.F) {
	for text := range errorTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Classify(text); got.Cause == "" || len(got.Detail) > 310 || strings.Contains(got.Detail, "\n") {
			t.Errorf("%+v", got)
		}
	})
}
