package textfile

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnEmptyFileIsTextButAnEmptyPipeIsNot(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", nil, 0o644), unix.Mkfifo("pipe", 0o644))
	if content, err := Read("file", 1); err != nil || len(content) != 0 {
		t.Errorf("file: %q, %v", content, err)
	}
	if _, err := Read("pipe", 1); err == nil || !strings.Contains(err.Error(), "gave nothing") {
		t.Errorf("pipe: %v", err)
	}
}
