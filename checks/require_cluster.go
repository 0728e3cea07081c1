package checks

import (
	"errors"
	"path"
	"slices"
	"strings"

	"nodeflight/facts"
	"nodeflight/internal/suggest"
)

// What a playbook can mend on some nodes only, where a profile's repairs would excuse all.
const (
	mendsPiCgroups    = "pi_cgroups"
	mendsExtraModules = "extra_modules"
)

func addMends(n *Needs, value string) error {
	return addChoice(&n.Mends, value, []string{mendsPiCgroups, mendsExtraModules})
}

func addChoice(list *[]string, typed string, choices []string) error {
	choice := strings.ToLower(typed)
	if !slices.Contains(choices, choice) {
		return suggest.Unknown("name", typed, choices)
	}
	add(list, choice)
	return nil
}

func setInstaller(n *Needs, value string) error {
	var names []string
	for _, installer := range facts.Installers {
		names = append(names, installer.Name)
	}
	n.Installer = strings.ToLower(value)
	return addChoice(new([]string), value, names)
}

// isSymbol reports whether text could name a module or a kernel option.
func isSymbol(text string) bool {
	return text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

func addModule(n *Needs, value string) error {
	name := facts.ModuleName(value)
	if !isSymbol(name) {
		return errors.New("not the name of one module")
	}
	add(&n.Modules, name)
	return nil
}

func addKernelOption(n *Needs, value string) error {
	value = strings.ReplaceAll("|"+strings.ToUpper(value), "|CONFIG_", "|")[1:]
	for option := range strings.SplitSeq(value, "|") {
		if !isSymbol(option) {
			return errors.New("not the name of a kernel option")
		}
	}
	add(&n.KernelOptions, value)
	return nil
}

// insist makes a failure again of a check that only warned of the value which is being replaced.
func insist(n *Needs, replaces bool, id string) {
	if replaces {
		n.Warn = slices.DeleteFunc(slices.Clone(n.Warn), func(warned string) bool { return warned == id })
	}
}

func setCPULevel(n *Needs, value string) (err error) {
	insist(n, n.CPULevel > 0, "cpu_level")
	n.CPULevel, err = parseNumber(value[strings.LastIndexAny(value, "vV")+1:], 1, 4)
	return err
}

func setKernel(n *Needs, value string) error {
	insist(n, n.Kernel != "", "kernel_version")
	if n.Kernel = Version(value); len(n.Kernel.numbers()) == 0 {
		return errors.New("not a version")
	}
	return checkWord(value)
}

func addSysctlFile(n *Needs, value string) error {
	if !path.IsAbs(value) {
		return errors.New("the file must start with /")
	}
	add(&n.SysctlFiles, path.Clean(value))
	return nil
}
