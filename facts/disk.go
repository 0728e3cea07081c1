package facts

import (
	"errors"
	"path"
	"slices"

	"github.com/shirou/gopsutil/v3/disk"
	"golang.org/x/sys/unix"
)

// Disk is the file system that holds one folder, or would hold it once made.
type Disk struct {
	Path       string `json:"path"`
	Mount      string `json:"mount"`
	Type       string `json:"type"`
	SizeKB     int64  `json:"size_kb"`
	FreeKB     int64  `json:"free_kb"`      // what root can still write
	UserFreeKB int64  `json:"user_free_kb"` // what other users can
	Inodes     int64  `json:"inodes"`       // 0 where the file system makes them as needed
	FreeInodes int64  `json:"free_inodes"`
	ReadOnly   bool   `json:"read_only"`
	NoExec     bool   `json:"noexec"`
	Unread     string `json:"unread"` // why the rest is empty, if it is
}

// systemFolders are those that playbooks write to.
var systemFolders = []string{"/", "/etc", "/usr", "/usr/local", "/var", "/var/lib", "/opt", "/tmp", "/boot"}

func readDisks(n *node) ([]Disk, error) {
	var disks []Disk
	for _, folder := range slices.Concat(systemFolders, n.query.Paths) {
		if folder == "/boot" && awaitsAutomount(n, folder) { // systemd's default on many systems
			continue
		}
		if !slices.ContainsFunc(disks, func(d Disk) bool { return d.Path == folder }) {
			disks = append(disks, readDisk(n, folder, disks))
		}
	}
	return disks, nil
}

func awaitsAutomount(n *node, folder string) bool {
	_, err := n.find(folder, true)
	refused, isRemote := errors.AsType[remoteError](err)
	return isRemote && refused.mount.FSType == "autofs"
}

// readDisk takes the figures from a disk in known that is on the same mount.
func readDisk(n *node, folder string, known []Disk) Disk {
	e, err := n.nearest(folder)
	if err != nil {
		return Disk{Path: folder, Unread: clip(err.Error())}
	}
	d := Disk{Path: folder, Mount: clip(e.path)}
	if e.mount != nil {
		d.Mount, d.Type = clip(e.mount.Mountpoint), clip(e.mount.FSType)
	}
	if i := slices.IndexFunc(known, func(other Disk) bool { return other.Mount == d.Mount }); i >= 0 {
		d = known[i]
		d.Path = folder
		return d
	}

	usage, err := disk.UsageWithContext(n.ctx, n.root+e.path)
	var raw unix.Statfs_t // for the mount flags, which gopsutil drops
	if err == nil {
		err = unix.Statfs(n.root+e.path, &raw)
	}
	if err != nil {
		d.Unread = clip("statfs " + folder + ": " + err.Error())
		return d
	}
	d.SizeKB, d.FreeKB, d.UserFreeKB = int64(usage.Total>>10), int64((usage.Total-usage.Used)>>10), int64(usage.Free>>10)
	d.Inodes, d.FreeInodes = int64(min(usage.InodesTotal, 1<<53)), int64(min(usage.InodesFree, 1<<53))
	d.ReadOnly = raw.Flags&unix.ST_RDONLY != 0 || e.mount.has("ro")
	d.NoExec = raw.Flags&unix.ST_NOEXEC != 0 || e.mount.has("noexec")
	return d
}

// nearest returns the file with this name, or the closest one above it that exists.
func (n *node) nearest(name string) (*entry, error) {
	e, err := n.stat(name)
	if absent(err) && name != "/" {
		return n.nearest(path.Dir(name))
	}
	return e, err
}

// Disk returns what was found for a folder, if it was looked at.
func (f *Facts) Disk(folder string) (d Disk, recorded bool) {
	i := slices.IndexFunc(f.Disks, func(d Disk) bool { return d.Path == folder })
	if i < 0 {
		return Disk{}, false
	}
	return f.Disks[i], true
}
