// Package diagnose reads the output of an Ansible run, and names the cause of each failure that counted.
package diagnose

import (
	"bufio"
	"io"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"nodeflight/checks"
)

// A Finding is why one host failed. Host is empty for a failure of the run as a whole.
type Finding struct {
	Host    string `json:"host"`
	Task    string `json:"task"`
	Check   string `json:"check"` // empty where the cause is not known
	Cause   string `json:"cause"`
	Fix     string `json:"fix"`
	Confirm string `json:"confirm"` // a command
	Error   string `json:"error"`   // the start of Ansible's own words
}

// Diagnosis is all that a log tells.
type Diagnosis struct {
	Findings []Finding `json:"findings"`
	// PassedOver counts the failures that the play ignored or rescued.
	PassedOver int `json:"passed_over"`
	// Recognized is false for text in which no Ansible run can be seen.
	Recognized bool `json:"recognized"`
}

// Verdict is NotReady for a run that failed.
func (d Diagnosis) Verdict() checks.Verdict {
	switch {
	case len(d.Findings) > 0:
		return checks.NotReady
	case d.Recognized:
		return checks.Ready
	}
	return checks.Undecided
}

// Read takes a log of any length, in memory that grows only with the number of hosts that failed.
func Read(log io.Reader) (Diagnosis, error) {
	p := newParser()
	plain := transform.NewReader(log, transform.Chain(runes.Map(unpaste), colorRemover{}))
	if err := p.parse(bufio.NewReaderSize(plain, windowSize)); err != nil {
		return Diagnosis{}, err
	}
	return p.conclude(), nil
}

// unpaste undoes what a browser, a chat or a terminal does to a log that is copied from it.
func unpaste(c rune) rune {
	switch c {
	case '\r':
		return '\n'
	case '\u00a0':
		return ' '
	case '‘', '’':
		return '\''
	}
	return c
}
