package lab

import (
	"slices"
	"strings"
	"testing"
)

// Example returns the one fenced block of a page that holds these words.
func (p Page) Example(t testing.TB, words string) string {
	t.Helper()
	found := slices.DeleteFunc(p.Blocks(`\w+`), func(block string) bool { return !strings.Contains(block, words) })
	if len(found) != 1 {
		t.Fatalf("%d examples hold %q, want one", len(found), words)
	}
	return found[0]
}
