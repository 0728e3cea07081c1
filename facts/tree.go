package facts

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// A tree resolves paths one name at a time, so that it can stop before a remote
// mount even when a link leads there. It remembers each answer for one gather.
type tree struct {
	root         string
	entersRemote bool
	mounts       func() *mountTable

	mu      sync.Mutex
	entries map[string]*entry
}

// An entry is a file that exists, or the reason why a name leads to none.
type entry struct {
	path  string // without links, and without the tree's root
	mount *mount // nil when the mount table does not list it
	stat  unix.Stat_t
	link  string
	err   error
}

func (e *entry) is(kind uint32) bool { return e.stat.Mode&unix.S_IFMT == kind }

func (e *entry) isProgram() bool { return e.is(unix.S_IFREG) && e.stat.Mode&0o111 != 0 }

// remoteError stands for a file that was left alone.
type remoteError struct{ mount *mount }

func (e remoteError) Error() string {
	return fmt.Sprintf("%s is a mount of type %s, which could hang: it is entered only with --probe, and only if it answers", e.mount.Mountpoint, e.mount.FSType)
}

func newTree(root string) *tree {
	return &tree{
		root:    root,
		mounts:  sync.OnceValue(func() *mountTable { return readMountTable(root) }),
		entries: make(map[string]*entry, 256),
	}
}

// maxLinks is the kernel's own limit for one lookup.
const maxLinks = 40

// find resolves an absolute name. With follow false, a link at its end is returned itself.
func (t *tree) find(name string, follow bool) (*entry, error) {
	at, rest, links := t.enter(nil, "/"), name, 0
	for at.err == nil && rest != "" {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		switch {
		case part == "":
		case !at.is(unix.S_IFDIR):
			return nil, &fs.PathError{Op: "stat", Path: name, Err: unix.ENOTDIR}
		case part == ".":
		case part == "..":
			at, rest = t.enter(nil, "/"), path.Dir(at.path)+"/"+rest
		default:
			next := t.enter(at.mount, strings.TrimSuffix(at.path, "/")+"/"+part)
			if next.link == "" || (rest == "" && !follow) {
				at = next
				continue
			}
			if links++; links > maxLinks {
				return nil, &fs.PathError{Op: "stat", Path: name, Err: unix.ELOOP}
			}
			if path.IsAbs(next.link) {
				at = t.enter(nil, "/")
			}
			rest = next.link + "/" + rest
		}
	}
	if at.err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: at.err}
	}
	return at, nil
}

// enter looks at one name whose parent folder is resolved and lies on parent.
func (t *tree) enter(parent *mount, name string) *entry {
	t.mu.Lock()
	e := t.entries[name]
	t.mu.Unlock()
	if e != nil {
		return e
	}

	e = &entry{path: name, mount: t.mounts().top(parent, name)}
	// A remote root holds this program too, so there is no avoiding it.
	if e.mount != parent && name != "/" && e.mount.isRemote() && !t.entersRemote {
		e.err = remoteError{e.mount}
	} else if e.err = unix.Lstat(t.root+name, &e.stat); e.err == nil && e.is(unix.S_IFLNK) {
		e.link, e.err = os.Readlink(t.root + name)
	}
	t.mu.Lock()
	t.entries[name] = e
	t.mu.Unlock()
	return e
}

// Reachable returns an error if opening name would enter a remote mount.
func Reachable(name string) error {
	// A path that crosses no mount is safe, and asking so spares reading the mount table.
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_XDEV})
	if err == nil {
		return unix.Close(fd)
	}
	if !absent(err) {
		if _, err = newTree("").find(name, true); isRemote(err) {
			return err
		}
	}
	return nil
}
