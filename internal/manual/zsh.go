package manual

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

const zshScript = `#compdef nodeflight

local command=%s
local -a commands=(
%s)

if [[ $words[2] != -* ]]; then
	if ((CURRENT == 2)); then
		_describe command commands
		return
	fi
	command=$words[2]
	shift words
	((CURRENT--))
fi

case $command in
%sesac
`

func (p Program) zsh() string {
	var commands, cases strings.Builder
	for _, c := range p.Commands {
		fmt.Fprintf(&commands, "\t%s\n", shellescape.Quote(c.Name+":"+c.Summary))
		specs := []string{"--help[print the help]"}
		for _, flag := range c.Flags {
			for _, name := range flag.Names {
				specs = append(specs, zshFlag(name, flag))
			}
		}
		if c.Args.Name != "" {
			specs = append(specs, "*"+zshValue(c.Args))
		}
		fmt.Fprintf(&cases, "%s)\n\t_arguments", c.Name)
		for _, spec := range specs {
			cases.WriteString(" \\\n\t\t" + shellescape.Quote(spec))
		}
		cases.WriteString("\n\t;;\n")
	}
	return fmt.Sprintf(zshScript, p.Commands[0].Name, &commands, &cases)
}

// zshFlag lets every flag repeat, as the program does.
func zshFlag(name string, flag Flag) string {
	meaning := "[" + zshText(flag.Meaning) + "]"
	switch {
	case flag.Value.Name == "":
		return "*" + name + meaning
	case strings.HasPrefix(name, "--"):
		return "*" + name + "=" + meaning + zshValue(flag.Value)
	}
	return "*" + name + "+" + meaning + zshValue(flag.Value)
}

func zshValue(v Value) string {
	var actions []string
	if len(v.Words) > 0 {
		suffix := ""
		if strings.HasSuffix(v.Words[0], "=") {
			suffix = `-Q -S "" `
		}
		actions = append(actions, "compadd "+suffix+strings.Join(v.Words, " "))
	}
	if v.isPath() {
		actions = append(actions, "_files")
	} else if v.isHost() {
		actions = append(actions, "_hosts")
	}
	return ":" + zshText(v.Name) + ":{" + strings.Join(actions, "; ") + "}"
}

func zshText(text string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`).Replace(text)
}
