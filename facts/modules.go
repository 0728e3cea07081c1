package facts

import (
	"bytes"
	"slices"
	"strings"
)

// Module is a kernel module that was asked about.
type Module struct {
	Name  string `json:"name"`
	State string `json:"state"`
	// Blocker is the file, or the kernel parameter, that keeps Blocked from loading. That is this module, or one it depends on.
	Blocker string `json:"blocker"`
	Blocked string `json:"blocked"`
}

// The states of a module. The first three are usable.
const (
	ModuleLoaded     = "loaded"
	ModuleBuiltIn    = "built_in"
	ModuleLoadable   = "loadable"
	ModuleBlocked    = "blocked"
	ModuleAbsent     = "absent"
	ModuleNoFolder   = "no_folder" // the running kernel's modules are not installed
	ModuleNoModprobe = "no_modprobe"
)

const maxModuleIndex = 32 << 20

// ModuleName returns a module's name as the kernel spells it.
func ModuleName(name string) string { return strings.ReplaceAll(name, "-", "_") }

func readModules(n *node) ([]Module, error) {
	modules := findModules(n, n.query.Modules)
	for i, m := range modules {
		if m.State != ModuleAbsent {
			continue
		}
		if target := moduleBehind(n, m.Name); target != "" {
			modules[i] = findModules(n, []string{target})[0]
			modules[i].Name = m.Name
		}
	}
	n.found(n.mounted("/proc"))
	return modules, n.mounted("/sys")
}

func findModules(n *node, names []string) []Module {
	modules := make([]Module, len(names))
	for i, name := range names {
		modules[i].Name = name
		if n.exists("/sys/module/"+name) || name == "br_netfilter" && n.exists(procSys+"net/bridge") {
			modules[i].State = ModuleLoaded
		}
	}
	folder := n.modulesFolder()
	if !scanModuleIndex(n, folder+"/modules.builtin", modules, func(m *Module, _ string) { m.State = ModuleBuiltIn }) {
		markBuiltInByConfig(n, modules)
	}

	var rules *modprobeRules
	indexed := scanModuleIndex(n, folder+"/modules.dep", modules, func(m *Module, line string) {
		if rules == nil {
			rules = readModprobeRules(n)
		}
		file, dependencies, _ := strings.Cut(line, ":")
		rules.judge(m, strings.Fields(dependencies))
		if !strings.HasPrefix(file, "/") {
			file = folder + "/" + file
		}
		if !n.exists(file) { // the index outlived its package
			*m = Module{Name: m.Name, State: ModuleAbsent}
		}
	})
	for i := range modules {
		if m := &modules[i]; m.State == "" && (indexed || !n.exists("/proc/modules")) {
			m.State = ModuleAbsent
		} else if m.State == "" {
			m.State = ModuleNoFolder
		}
	}
	return modules
}

// moduleBehind returns the module for an older name that modprobe still takes, such as ip_conntrack.
func moduleBehind(n *node, alias string) (module string) {
	n.found(n.scan(n.modulesFolder()+"/modules.alias", maxModuleIndex, func(line []byte) bool {
		name, target, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("alias ")), []byte(" "))
		if len(name) == len(alias) && sameModule(name, alias) {
			module = clip(string(target))
		}
		return module == ""
	}))
	return module
}

func (n *node) modulesFolder() string { return "/lib/modules/" + n.kernelRelease() }

func undecided(m Module) bool { return m.State == "" }

// scanModuleIndex calls decide with the line of each module that has no state yet, and
// reports false if it needed an index that is absent. No other line of thousands is copied.
func scanModuleIndex(n *node, index string, modules []Module, decide func(m *Module, line string)) bool {
	if !slices.ContainsFunc(modules, undecided) {
		return true
	}
	return n.found(n.scan(index, maxModuleIndex, func(line []byte) bool {
		name := moduleIn(line)
		for i := range modules {
			if m := &modules[i]; len(name) == len(m.Name) && undecided(*m) && sameModule(name, m.Name) {
				decide(m, string(line))
				return slices.ContainsFunc(modules, undecided)
			}
		}
		return true
	}))
}

// moduleIn returns the name in "kernel/net/NAME.ko.xz", and whatever follows that.
func moduleIn(line []byte) []byte {
	file, _, _ := bytes.Cut(line, []byte(".ko"))
	return file[bytes.LastIndexByte(file, '/')+1:]
}

func sameModule(file []byte, name string) bool {
	for i, c := range file {
		if c != name[i] && (c != '-' || name[i] != '_') {
			return false
		}
	}
	return true
}
