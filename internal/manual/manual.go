// Package manual writes the man page and the shell completions from the definitions behind --help.
// Only the build uses it.
package manual

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"nodeflight/internal/textfile"
)

// Program is nodeflight's command line.
type Program struct {
	Tagline, ExitCodes string
	Commands           []Command // the first runs when none is named
	Needs              []Item
}

// A Command is one subcommand.
type Command struct {
	Name, Usage, Summary string
	Args                 Value
	Flags                []Flag
	Examples             []Item
}

// An Item is something to type, and what it does.
type Item struct{ Term, Meaning string }

// A Flag is one option of a command.
type Flag struct {
	Names   []string // with their dashes
	Meaning string
	Value   Value
}

// A Value is what follows a flag or a command.
type Value struct {
	Name  string // such as FILE; empty if nothing follows
	Words []string
}

func (v Value) isPath() bool {
	return slices.Contains([]string{"FILE", "PATH", "FOLDER", "DIR", "INVENTORY", "PLAYBOOK", "LOG"}, v.Name)
}

func (v Value) isHost() bool { return strings.HasPrefix(v.Name, "HOST") }

// DescribeFlag takes the words that complete the flag's value. Those of a FORMAT stand in its usage, after a colon.
func DescribeFlag(flag *pflag.Flag, words []string) Flag {
	valueName, meaning := pflag.UnquoteUsage(flag)
	described := Flag{Names: []string{"--" + flag.Name}, Meaning: meaning}
	if flag.Shorthand != "" {
		described.Names = []string{"-" + flag.Shorthand, "--" + flag.Name}
	}
	if _, list, listed := strings.Cut(meaning, ": "); listed && valueName == "FORMAT" {
		words = strings.Split(strings.Replace(list, " or ", ", ", 1), ", ")
	}
	if flag.NoOptDefVal == "" {
		described.Value = Value{valueName, words}
	}
	return described
}

// WriteAll writes each file to its usual place below a folder such as /usr/share.
func (p Program) WriteAll(share string) error {
	return cmp.Or(
		textfile.Write(filepath.Join(share, "man/man1/nodeflight.1"), []byte(p.manPage())),
		textfile.Write(filepath.Join(share, "bash-completion/completions/nodeflight"), []byte(p.bash())),
		textfile.Write(filepath.Join(share, "zsh/site-functions/_nodeflight"), []byte(p.zsh())),
	)
}
