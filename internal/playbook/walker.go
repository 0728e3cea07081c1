// Package playbook predicts where a playbook will fail. A Python program, the walker, follows the playbook with
// Ansible's own loader and evaluator and says what each task reads and runs. This package judges that against the nodes.
package playbook

import (
	"bufio"
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
)

// Files must be installed in the folder that a Launch names.
//
//go:embed walker/*.py
var Files embed.FS

// A Launch says how to start the walker.
type Launch struct {
	Folder string
	// Ansible returns ansible-playbook as the real run would call it. The walker borrows its Python, arguments and environment.
	Ansible func(context.Context) *exec.Cmd
}

// A walker is the running program. It loads the playbook at once, and then waits to be heard.
type walker struct {
	cmd     *exec.Cmd
	answers *os.File
	events  *os.File
	lines   *json.Decoder // of events
	stderr  bytes.Buffer
}

func (l Launch) start(ctx context.Context) (*walker, error) {
	w := &walker{cmd: l.Ansible(ctx)}
	python, err := interpreter(ctx, w.cmd.Path)
	if err != nil {
		return nil, err
	}
	// The first entry of the path would be the working folder, where a playbook's "yaml" or "ansible" could be.
	const boot = "import sys; sys.path[:] = [sys.argv.pop(1), *filter(None, sys.path)]; from walker.cli import main; main()"
	w.cmd.Path, w.cmd.Args = python, append([]string{python, "-c", boot, l.Folder}, w.cmd.Args[1:]...)

	theirAnswers, answers, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirAnswers.Close()
	events, theirEvents, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, answers.Close())
	}
	defer theirEvents.Close()
	w.answers, w.events, w.cmd.ExtraFiles = answers, events, []*os.File{theirAnswers, theirEvents}
	w.lines, w.cmd.Stderr = json.NewDecoder(events), &w.stderr
	if err := w.cmd.Start(); err != nil {
		return nil, errors.Join(err, answers.Close(), events.Close())
	}
	return w, nil
}

// interpreter returns the Python that runs an Ansible program. Only a wrapper has to be asked.
func interpreter(ctx context.Context, program string) (string, error) {
	if file, err := os.Open(program); err == nil {
		line, _ := bufio.NewReader(io.LimitReader(file, 4096)).ReadString('\n')
		_ = file.Close()
		if found := regexp.MustCompile(`^#! *(/\S*/python[\d.]*)\s`).FindStringSubmatch(line); found != nil {
			return found[1], nil
		}
	}
	version, _ := exec.CommandContext(ctx, program, "--version").Output()
	if found := regexp.MustCompile(`python version = .*\((/.+)\)`).FindSubmatch(version); found != nil {
		return string(found[1]), nil
	}
	return "", fmt.Errorf("%s does not tell which Python it runs on", program)
}

// converse passes each event to answer, and its result back unless that is nil, up to an event of the last kind.
func (w *walker) converse(last string, answer func(*event) any) error {
	for {
		var e event
		err := w.lines.Decode(&e)
		if err == nil {
			if reply := answer(&e); reply != nil {
				err = json.NewEncoder(w.answers).Encode(reply)
			}
		}
		if err != nil {
			w.stop()
			return errors.New("the walk broke off; it needs ansible-core 2.14 or later")
		}
		if e.Kind == last && e.Reason != "" {
			return errors.New(e.Reason)
		}
		if e.Kind == last {
			return nil
		}
	}
}

// stop closes the line, on which the walker leaves.
func (w *walker) stop() {
	_ = w.answers.Close()
	_ = w.events.Close()
	_ = w.cmd.Wait() // its events tell how far it got
}
