package lab

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Page is a page of the manual, whose examples a test runs as they stand.
type Page string

// ReadPage reads a file of the checkout.
func ReadPage(t testing.TB, parts ...string) Page {
	t.Helper()
	content, err := os.ReadFile(Repo(parts...))
	if err != nil {
		t.Fatal(err)
	}
	return Page(content)
}

// Find returns the first group of each match.
func (p Page) Find(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(p), -1) {
		found = append(found, match[1])
	}
	return found
}

// Blocks returns the fenced blocks in a language.
func (p Page) Blocks(language string) []string { return p.Find("(?s)```" + language + "\n(.*?)```") }

// Example returns the one fenced block of a page that holds these words.
func (p Page) Example(t testing.TB, words string) string {
	t.Helper()
	found := slices.DeleteFunc(p.Blocks(`\w+`), func(block string) bool { return !strings.Contains(block, words) })
	if len(found) != 1 {
		t.Fatalf("%d examples hold %q, want one", len(found), words)
	}
	return found[0]
}

// Shows fails the test unless each line of a page's sample output is in the real one.
func Shows(t testing.TB, sample, output string) {
	t.Helper()
	Mentions(t, output, slices.Collect(strings.Lines(sample))...)
}
