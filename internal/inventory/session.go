package inventory

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"nodeflight/checks"
	"nodeflight/internal/config"
)

// A session is the one run of Ansible that reads the inventory and visits the hosts. Its callback plugin
// gets a question and sends a listing, gets a plan and sends what is installed, and then sends an outcome for each host.
type session struct {
	cmd    *exec.Cmd
	stderr tail
	events *os.File
	orders *os.File
	lines  *bufio.Reader
}

type question struct {
	Folder    string          `json:"folder"`    // stands for the playbook's
	Plugins   bool            `json:"plugins"`   // load those in Folder
	Variables map[string]bool `json:"variables"` // false where the value is not wanted
	Joins     []config.Join   `json:"joins"`
}

type listing struct {
	Groups  []string `json:"groups"` // that have hosts, whatever the limit
	Hosts   []member `json:"hosts"`
	KeyFile string   `json:"key_file"` // from ansible.cfg or --private-key
	Prompts bool     `json:"prompts"`  // each run of Ansible asks for a vault password
	Jinja   string   `json:"jinja"`
}

type member struct {
	Name   string           `json:"name"`
	Groups []string         `json:"groups"`
	Values map[string]value `json:"values"`
}

type value struct {
	Words   []string `json:"words"`
	Vaulted bool     `json:"vaulted"`
	Fault   string   `json:"fault"`  // why there are no words, to follow the variable's name
	Locked  bool     `json:"locked"` // the fault is a vault that does not open
}

type plan struct {
	Libraries   []string                `json:"libraries"`
	Collections []string                `json:"collections"`
	Needs       map[string]checks.Needs `json:"needs"`
	Visit       struct {
		Binaries map[string]string `json:"binaries"`
		Timeout  float64           `json:"timeout"` // in seconds, like Wait
		Wait     float64           `json:"wait"`
	} `json:"visit"`
}

type installed struct {
	Libraries   map[string]bool `json:"libraries"`
	Collections map[string]bool `json:"collections"`
}

type outcome struct {
	Host        string          `json:"host"`
	Report      json.RawMessage `json:"nodeflight"`
	Window      [2]int64        `json:"window"` // in which it was gathered, in Unix nanoseconds
	Failure     string          `json:"failure"`
	Unreachable bool            `json:"unreachable"`
}

func (a *Ansible) startSession(ctx context.Context) (*session, error) {
	s := &session{cmd: a.Command(ctx, filepath.Join(a.Folder, "play", "play.yml"))}
	events, theirEvents, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirEvents.Close()
	theirOrders, orders, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, events.Close())
	}
	defer theirOrders.Close()

	s.events, s.orders, s.lines = events, orders, bufio.NewReader(events)
	s.cmd.Env = append(s.cmd.Env, "ANSIBLE_STDOUT_CALLBACK=nodeflight_fleet")
	s.cmd.ExtraFiles, s.cmd.Stderr = []*os.File{theirEvents, theirOrders}, &s.stderr
	if err := s.cmd.Start(); err != nil {
		return nil, errors.Join(err, events.Close(), orders.Close())
	}
	return s, nil
}

// ask reports false if Ansible has ended; its reason is then in what finish returns.
func (s *session) ask(order, answer any) bool {
	return json.NewEncoder(s.orders).Encode(order) == nil && s.receive(answer)
}

func (s *session) receive(event any) bool {
	line, err := s.lines.ReadBytes('\n')
	return err == nil && json.Unmarshal(line, event) == nil
}

// finish waits for Ansible and for its workers, which hold the pipe while they clean up, and returns its complaints.
func (s *session) finish() string {
	_ = s.orders.Close()
	_, _ = io.Copy(io.Discard, s.lines)
	_ = s.events.Close()
	_ = s.cmd.Wait() // the events tell how far it got
	return s.stderr.String()
}
