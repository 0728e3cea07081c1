//go:build e2e

package node

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"nodeflight/test/lab"
)

func read(t *testing.T, parts ...string) string {
	content, err := os.ReadFile(lab.Repo(parts...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

// shows fails the test unless each line of a page's sample output is in the real one.
func shows(t *testing.T, sample, output string) {
	t.Helper()
	for line := range strings.Lines(sample) {
		if !strings.Contains(output, line) {
			t.Errorf("the program does not print %q, but\n%s", line, output)
		}
	}
}

func TestTheManualsExamples(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"usage.md", "config.md", "facts.md", "diagnose.md"} {
		page := read(t, "docs", name)
		files := map[string]string{"run.log": read(t, "internal", "diagnose", "testdata", "2.20-color.log")}
		for _, block := range blocks(page, "yaml") { // each starts with its file's name
			files[strings.Fields(block)[1]] = block
		}
		// A verdict is no error; wrong usage and a missing program are.
		out := lab.Node{Files: files}.Run(t, "trap '(($? == 1)) || exit' ERR; set -o pipefail\n"+strings.Join(blocks(page, "sh"), "")+"true")
		if out.Code != 0 || out.Stderr != "" || out.Stdout == "" {
			t.Errorf("%s: exit %d\n%s", name, out.Code, out.Stderr)
		}
		shows(t, strings.Join(blocks(page, "text"), ""), out.Stdout)
	}
}

func TestTheReadmeShowsRealOutput(t *testing.T) {
	t.Parallel()
	_, findings, _ := strings.Cut(blocks(read(t, "README.md"), "text")[0], "\n") // the first line describes the machine
	shows(t, findings, lab.Node{Setup: "ip route del default"}.Run(t, "nodeflight").Stdout)
}
