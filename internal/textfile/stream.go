package textfile

import (
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Stream is Write for content that is too large to hold in memory.
func Stream(path string, fill func(io.Writer) error) error {
	return atTarget(path, func(target string) error { return streamTo(target, fill) })
}

func streamTo(path string, fill func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(path, renameio.WithStaticPermissions(0o644), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // the error that led here matters more
	if err := fill(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
