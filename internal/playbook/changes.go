package playbook

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
)

// What modules and programs do, by kind. Any other may do anything.
const (
	lookingModules = "setup gather_facts ping stat slurp find fetch getent wait_for wait_for_connection uri async_status " +
		"package_facts service_facts mount_facts"
	fileModules = "copy template file lineinfile blockinfile replace ini_file get_url assemble tempfile mount user group cron " +
		"authorized_key known_hosts timezone hostname selinux seboolean sysctl modprobe pam_limits locale_gen iptables firewalld ufw " +
		"apt_key apt_repository deb822_repository yum_repository rpm_key debconf dpkg_selections nmcli alternatives"
	installingModules = "apt dnf dnf5 yum package zypper apk pacman pip snap unarchive git synchronize systemd systemd_service service"
	commandModules    = "command shell raw"

	lookingPrograms = "true false : [ test echo printf cat head tail grep egrep cut sort uniq wc tr ls stat which command type id whoami " +
		"uname date sleep pwd getent df du free uptime lsmod lsblk findmnt readlink basename dirname ping ps pgrep getenforce set cd exit"
	filePrograms       = "mkdir touch rm chmod chown sed tee ip hostname hostnamectl sysctl modprobe swapon swapoff mount umount setenforce"
	installingPrograms = "apt apt-get dpkg dnf yum rpm zypper apk pacman pip pip3 cp mv ln install tar curl wget systemctl service"
)

// changes is what the tasks so far may have done to a node.
type changes struct {
	topics   map[topic]bool
	paths    []string // that were written
	installs string   // the last task that installed or started something
	opaque   string   // the last task of which nothing is known
}

func (c *changes) list() []topic { return slices.Collect(maps.Keys(c.topics)) }

func (c *changes) lastBroadChange() string {
	if c.opaque != "" {
		return c.opaque
	}
	return c.installs
}

func label(e *event) string { return fmt.Sprintf("%q (%s)", e.Task, e.place()) }

func (c *changes) anything(e *event) { c.opaque, c.topics[programs] = label(e), true }

func (c *changes) install(e *event) { c.installs, c.topics[programs] = label(e), true }

func (c *changes) note(e *event) {
	subject := e.Args.text("name", "pkg", "package", "dest", "path")
	switch module := e.Module; {
	case e.Dry || oneOf(module, lookingModules):
		return
	case oneOf(module, commandModules):
		c.noteCommand(e)
		return
	case module == "reboot":
		c.reboot()
	case oneOf(module, installingModules):
		c.install(e)
	case oneOf(module, fileModules):
		c.paths = append(c.paths, subject)
		if !oneOf(module, "modprobe sysctl") {
			subject += " " + module
		}
	default:
		c.anything(e)
	}
	if unforeseen(subject) || e.Args.open() {
		c.anything(e)
	}
	c.noteClues(subject)
}

func (c *changes) reboot() {
	for _, about := range []topic{network, resolver, identity, selinux, release, memory, booting, packages, kernel, sysctls, disks} {
		c.topics[about] = true
	}
}

func (c *changes) noteCommand(e *event) {
	line := commandLine(e.Args)
	if strings.Contains(line, "reboot") || strings.Contains(line, "shutdown") {
		c.reboot()
	}
	// What goes to /dev/null or to another stream is not written anywhere.
	line = strings.NewReplacer("2>&1", "", ">/dev/null", "", "> /dev/null", "").Replace(line)
	for part := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune(";|&\n(`", c) }) {
		words := strings.Fields(part)
		for len(words) > 0 && (oneOf(words[0], "sudo env if then else fi do done ! { }") || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}
		switch program := path.Base(words[0]); {
		case onlyLooks(program, words[1:]) && !strings.Contains(part, ">"):
			continue
		case oneOf(program, installingPrograms):
			c.install(e)
		case !oneOf(program, filePrograms+" "+lookingPrograms) || unforeseen(part):
			c.anything(e)
		}
		c.paths = append(c.paths, part)
		c.noteClues(part)
	}
}

func onlyLooks(program string, args []string) bool {
	has := func(words string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return oneOf(arg, words) })
	}
	switch program {
	case "ip":
		return has("show list get") || !slices.ContainsFunc(args, func(arg string) bool { return !oneOf(arg, "-4 -6 -o -br a addr address link r route") })
	case "hostname":
		return !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	case "systemctl":
		return has("status show is-active is-enabled")
	}
	return oneOf(program, lookingPrograms) || slices.Equal(args, []string{"--version"})
}

func (c *changes) noteClues(text string) {
	text = strings.ReplaceAll(text, "pip.conf", "pipconf")
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		for _, clue := range clues {
			if oneOf(word, clue.words) {
				c.topics[clue.topic] = true
			}
		}
	}
}

// mayHaveWritten reports whether an earlier task may have put a program in place.
func (c *changes) mayHaveWritten(program string) bool {
	return c.topics[programs] || slices.ContainsFunc(c.paths, func(written string) bool {
		written = strings.TrimSuffix(written, "/")
		return strings.Contains(written, path.Base(program)) || strings.HasSuffix(written, "bin") || strings.HasPrefix(program, written+"/")
	})
}

func commandLine(args arguments) string { return args.text("_raw_params", "cmd", "argv") }
