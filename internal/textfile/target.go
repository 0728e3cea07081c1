package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

var (
	errNotRegular = errors.New("not a regular file")
	// ErrProgram is the refusal to replace a program, or to write through a link to one.
	ErrProgram = errors.New("it is a program, or a link to one, and would be overwritten")
)

// atTarget calls put with the file that path stands for, once that may be replaced and its folder exists.
func atTarget(path string, put func(target string) error) error {
	target, err := resolveTarget(path)
	if err == nil {
		err = makeFolder(filepath.Dir(target))
	}
	if err == nil {
		err = put(target)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// resolveTarget follows a link only where the kernel would, so that another user's link in /tmp leads nowhere.
func resolveTarget(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return path, nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errNotRegular
	case info.Mode()&0o111 != 0 && mayRun(path):
		return "", ErrProgram
	}
	if link, err := os.Lstat(path); err != nil || link.Mode()&fs.ModeSymlink == 0 {
		return path, nil //nolint:nilerr // another writer has just replaced it
	}
	return filepath.EvalSymlinks(path)
}

// mayRun looks into an executable file, since on a Windows drive or a shared folder every file is one.
func mayRun(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	var start [2]byte
	_, err = io.ReadFull(file, start[:])
	return err != nil || string(start[:]) == "#!" || string(start[:]) == "\x7fE"
}

// makeFolder leaves new folders open to the user whom Ansible logs in as, whatever the umask.
func makeFolder(folder string) error {
	defer unix.Umask(unix.Umask(0o022))
	return os.MkdirAll(folder, 0o755)
}
