package facts

import (
	"io"
	"strings"

	"golang.org/x/sys/unix"
)

// FactFile is a file in /etc/ansible/facts.d from which Ansible will not get facts.
type FactFile struct {
	Path   string `json:"path"`
	Flaw   string `json:"flaw"`
	Detail string `json:"detail"` // the interpreter or the mount, where one is at fault
}

// The flaws of a FactFile.
const (
	NotAFile      = "not_a_file"     // a folder, a FIFO or a device
	DanglingLink  = "dangling_link"  // or a loop
	NotAProgram   = "not_a_program"  // marked executable, but neither a script nor a binary
	NoInterpreter = "no_interpreter" // its #! line names nothing that exists
	NoEnvProgram  = "no_env_program" // likewise, through env, which then fails by itself
	OtherCPU      = "other_cpu"
	NoExecMount   = "noexec_mount"
	NotRunnable   = "not_runnable" // by the login user
	NotReadable   = "not_readable" // likewise
	RootOnly      = "root_only"    // sound, but closed to any other login
	NotMarked     = "not_marked"   // a program without the executable bit
	NotUTF8       = "not_utf8"
	NotJSONNorINI = "not_json_nor_ini"
)

const (
	factsFolder    = "/etc/ansible/facts.d"
	maxFactContent = 8 << 20
)

func readFactFiles(n *node) (flawed []FactFile, err error) {
	names, err := n.list(factsFolder)
	if len(names) == 0 {
		if n.found(err); isDenied(err) && n.query.User == "" {
			n.fault = nil
			flawed = []FactFile{{Path: factsFolder, Flaw: NotReadable}}
		}
		return flawed, nil
	}
	user, err := loginAccount(n)
	if user.uid < 0 {
		user = account{isCaller: true}
	}
	for _, name := range names {
		if strings.HasSuffix(name, ".fact") && !strings.HasPrefix(name, ".") && len(flawed) < 20 {
			file := FactFile{Path: factsFolder + "/" + name}
			if file.Flaw, file.Detail = factFlaw(n, user, file.Path); file.Flaw != "" {
				flawed = append(flawed, file)
			}
		}
	}
	return flawed, err
}

func factFlaw(n *node, user account, name string) (flaw, detail string) {
	e, err := n.stat(name)
	switch {
	case isBrokenLink(err):
		return DanglingLink, ""
	case isDenied(err) && user.isCaller:
		return NotReadable, ""
	case !n.found(err):
		return "", ""
	case !e.is(unix.S_IFREG):
		return NotAFile, ""
	}
	isProgram := e.stat.Mode&unix.S_IXUSR != 0 // Ansible's own test
	access, denial := uint32(unix.R_OK), NotReadable
	if isProgram {
		if access, denial = unix.X_OK, NotRunnable; e.mount.has("noexec") {
			return NoExecMount, clip(e.mount.Mountpoint)
		}
	}
	if allowed, err := user.may(n, e, access); !n.found(err) {
		return "", ""
	} else if !allowed {
		return denial, ""
	}

	limit, wanted := int64(maxFactContent), int64(maxFactContent)
	if isProgram {
		limit, wanted = e.stat.Size, 256 // the kernel looks no further
	}
	file, err := n.open(name, limit)
	if !n.found(err) {
		return "", ""
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, wanted))
	if !n.found(err) {
		return "", ""
	}
	if isProgram {
		flaw, detail = programFlaw(n, content)
	} else {
		flaw = dataFlaw(content)
	}
	// Root may be checking for a login that it does not know of.
	if flaw == "" && user.uid == 0 && n.query.User == "" && e.stat.Mode&access == 0 {
		flaw = RootOnly
	}
	return flaw, detail
}
