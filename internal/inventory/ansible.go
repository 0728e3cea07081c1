// Package inventory is the engine of fleet -i: Ansible reads the inventory and connects, as it would in the real run.
package inventory

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	collection "nodeflight/packaging/ansible"
)

//go:embed play/*.yml play/*.py play/*/*.py
var play embed.FS

// Ansible is the operator's ansible-playbook, with the arguments of their real run.
type Ansible struct {
	Program     string // the path of ansible-playbook
	Inventories []string
	Limit       string
	Args        []string // passed on as they are: --become, --ask-vault-pass, -e, --tags
	// Folder is private, and gone after Close. Plugins go below it; play/ there is taken.
	Folder string
}

// Open finds ansible-playbook in PATH and writes the plugins. The caller must Close.
func Open(inventories []string, limit string, args []string) (*Ansible, error) {
	program, err := exec.LookPath("ansible-playbook")
	if err != nil {
		return nil, errors.New("-i needs ansible-playbook in PATH: install Ansible or activate its environment, or name the hosts in place of -i")
	}
	folder, err := os.MkdirTemp("", "nodeflight-")
	if err != nil {
		return nil, err
	}
	a := &Ansible{Program: program, Inventories: inventories, Limit: limit, Args: args, Folder: folder}
	if err = a.Install(play); err == nil {
		err = os.WriteFile(filepath.Join(folder, "play/action_plugins/nodeflight_facts.py"), []byte(collection.ActionPlugin), 0o600)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot write Ansible's plugins: %w", err), a.Close())
	}
	return a, nil
}

// Install copies files into Folder.
func (a *Ansible) Install(files fs.FS) error { return os.CopyFS(a.Folder, files) }

// Close removes Folder.
func (a *Ansible) Close() error { return os.RemoveAll(a.Folder) }

// Command returns ansible-playbook with args, and then the inventories, the limit and the passed-on arguments.
// It runs in the working folder, so that ansible.cfg is found, and may ask for passwords on the terminal.
// The operator's callbacks are off: a preflight is no run to log or announce. Append to its Env for more settings.
func (a *Ansible) Command(ctx context.Context, args ...string) *exec.Cmd {
	args = slices.Clone(args)
	for _, source := range a.Inventories {
		args = append(args, "--inventory="+source)
	}
	if a.Limit != "" {
		args = append(args, "--limit="+a.Limit)
	}
	cmd := a.bare(ctx, append(args, a.Args...)...)
	if mayHoldPassword(os.Stdin) {
		cmd.Stdin = os.Stdin
	}
	return cmd
}

// mayHoldPassword is true of a pipe or a file that blocks; Ansible refuses to start with one that does not.
// Its prompts on a terminal go through /dev/tty.
func mayHoldPassword(input *os.File) bool {
	info, statErr := input.Stat()
	flags, err := unix.FcntlInt(input.Fd(), unix.F_GETFL, 0)
	return statErr == nil && err == nil && info.Mode()&fs.ModeCharDevice == 0 && flags&unix.O_NONBLOCK == 0
}

func (a *Ansible) bare(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, a.Program, args...)
	cmd.Env = append(os.Environ(),
		"ANSIBLE_CALLBACKS_ENABLED=default", "ANSIBLE_CALLBACK_WHITELIST=default",
		"ANSIBLE_RETRY_FILES_ENABLED=0", "ANSIBLE_DEPRECATION_WARNINGS=0", "ANSIBLE_HOST_PATTERN_MISMATCH=warning",
		"ANSIBLE_NOCOLOR=1", "ANSIBLE_FORCE_COLOR=0", "ANSIBLE_NOCOWS=1")
	// On an interrupt, Ansible's workers clean up the nodes.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}
