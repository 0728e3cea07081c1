package playbook

import (
	"fmt"
	"slices"
	"strings"

	"nodeflight/checks"
)

// An event is one line from the walker. Its Kind says which fields are set.
type event struct {
	Kind string
	// Host is whose variables are meant. Node is where a module runs: nothing, if that is not known.
	Host, Node string
	File       string
	Line       int
	Task       string
	Secret     bool // the task read a vaulted value, or has no_log

	Patterns []string // loaded: the hosts of each play
	Matched  bool

	Name string // absent, wonder: a fact

	Collectors []string // gather: none for all
	Filters    []string
	Sure       bool

	call // module

	Problem  problem // failure
	Facts    []read  // whose values its guards read
	Obstacle string  // the place of an earlier failure

	Reason string // gap; loaded and done, if that failed
	Tasks  int    // done
}

// A call is a module with its arguments.
type call struct {
	Module      string
	Args        arguments
	Environment arguments
	Login       login
	Dry         bool // check mode
	Detached    bool // the task does not wait for its result
}

type login struct {
	User         string
	Local        bool
	OtherUser    bool `json:"other_user"` // than the one that nodeflight logged in as
	UsualTmp     bool `json:"usual_tmp"`
	Python       string
	Become       bool
	BecomeUser   string `json:"become_user"`
	BecomeMethod string `json:"become_method"`
	BecomeExe    bool   `json:"become_exe"`
}

type problem struct {
	Kind, Name string
	Owner      string // of an undefined fact
	Doubt      string // what must hold for it to happen
}

type read struct{ Host, Path string }

func (e *event) place() string { return fmt.Sprintf("%s:%d", e.File, e.Line) }

func unforeseen(text string) bool { return strings.Contains(text, checks.Unforeseen) }

type arguments map[string]any

// text returns the arguments of these names as words with spaces between them.
func (a arguments) text(names ...string) string {
	var words []string
	for _, name := range names {
		switch value := a[name].(type) {
		case nil:
		case []any:
			for _, item := range value {
				words = append(words, fmt.Sprint(item))
			}
		default:
			words = append(words, fmt.Sprint(value))
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// on reports whether one of these arguments is true, as Ansible reads a boolean.
func (a arguments) on(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return oneOf(strings.ToLower(a.text(name)), "true yes on y t 1") })
}

// mayBeOn also counts a value that is not known.
func (a arguments) mayBeOn(names ...string) bool {
	return a.on(names...) || unforeseen(a.text(names...))
}

// open reports whether there may be arguments that the walker has not seen.
func (a arguments) open() bool { return a[checks.AnyValue] != nil }

func oneOf(word, list string) bool {
	for candidate := range strings.FieldsSeq(list) {
		if candidate == word {
			return true
		}
	}
	return false
}
