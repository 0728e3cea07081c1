package facts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// files describes a node's file system. A name that ends in / is a folder, one that
// ends in * is a program, and content that starts with "-> " makes a link.
type files map[string]string

// plant writes the files, beside just enough of /proc and /sys, and returns a node that sees only them.
func plant(t *testing.T, tree files, query Query) *node {
	t.Helper()
	root := t.TempDir()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, folder := range []string{"proc/self", "sys/kernel"} {
		must(os.MkdirAll(filepath.Join(root, folder), 0o755))
	}
	for name, content := range tree {
		path := filepath.Join(root, strings.TrimSuffix(name, "*"))
		must(os.MkdirAll(filepath.Dir(path), 0o755))
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case isLink:
			must(os.Symlink(target, path))
		case strings.HasSuffix(name, "/"):
			must(os.MkdirAll(path, 0o755))
		case strings.HasSuffix(name, "*"):
			must(os.WriteFile(path, []byte(content), 0o755))
		default:
			must(os.WriteFile(path, []byte(content), 0o644))
		}
	}
	return &node{ctx: t.Context(), query: &query, tree: newTree(root)}
}

// readFrom fails the test if the section would be unreadable.
func readFrom[T any](t *testing.T, read func(*node) (T, error), tree files, query Query) T {
	t.Helper()
	n := plant(t, tree, query)
	value, err := read(n)
	if err != nil || n.fault != nil {
		t.Fatalf("unreadable: %v, %v", err, n.fault)
	}
	return value
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.AllowUnexported(PackageSource{})); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
