package facts

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// processSearch bounds a walk through /proc, which on a large node would take longer than all else.
const processSearch = 200 * time.Millisecond

// eachProcess calls visit with the folders of processes, oldest id first, until it returns
// false. It returns an error if it stopped for another reason.
func (n *node) eachProcess(visit func(pid int, folder string) bool) error {
	end := time.Now().Add(processSearch)
	names, err := n.list("/proc")
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	for _, pid := range pids {
		if time.Now().After(end) {
			return errors.New("there are too many processes to search")
		}
		if !visit(pid, "/proc/"+strconv.Itoa(pid)) {
			return nil
		}
	}
	if err == nil && !slices.Contains(pids, 1) {
		err = errors.New("/proc hides the processes of other users")
	}
	return err
}

// serviceActive reads systemd's own marks, which any user may, and needs no bus.
func (n *node) serviceActive(name string) bool {
	unit := name + ".service"
	return slices.ContainsFunc([]string{"/run/systemd/units/invocation:" + unit, cgroupRoot + "/systemd/system.slice/" + unit}, func(mark string) bool {
		_, err := n.lstat(mark)
		return n.found(err)
	})
}

// runsAny reports whether a service or a process has one of these names.
func (n *node) runsAny(names []string) bool {
	running := slices.ContainsFunc(names, n.serviceActive)
	if !running {
		n.found(n.eachProcess(func(_ int, folder string) bool {
			running = slices.Contains(names, n.hint(folder+"/comm"))
			return !running
		}))
	}
	return running
}

// socketsOf returns the inodes of the sockets among a process's first few hundred files.
// A server opens its listeners before its thousands of connections.
func (n *node) socketsOf(process string) (inodes []uint64) {
	folder, err := unix.Open(n.root+process+"/fd", unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(folder)
	var buffer [8 << 10]byte
	size, _ := unix.ReadDirent(folder, buffer[:])
	_, _, files := unix.ParseDirent(buffer[:max(size, 0)], -1, nil)
	for _, file := range files {
		size, _ := unix.Readlinkat(folder, file, buffer[:32])
		digits, isSocket := strings.CutPrefix(string(buffer[:max(size, 0)]), "socket:[")
		if inode, err := strconv.ParseUint(strings.TrimSuffix(digits, "]"), 10, 64); isSocket && err == nil {
			inodes = append(inodes, inode)
		}
	}
	return inodes
}
