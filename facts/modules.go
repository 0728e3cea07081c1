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
	modules := make([]Module, len(n.query.Modules))
	for i, name := range n.query.Modules {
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
	n.found(n.mounted("/proc"))
	return modules, n.mounted("/sys")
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

// markBuiltInByConfig serves containers and monolithic kernels, which have no modules.builtin.
// /sys/module shows built-in code only if it has parameters.
func markBuiltInByConfig(n *node, modules []Module) {
	var wanted []string
	for _, m := range modules {
		if undecided(m) && mayHide(n, m.Name) {
			wanted = append(wanted, optionsFor(m.Name)...)
		}
	}
	if len(wanted) == 0 {
		return
	}
	options := n.kernelOptions(wanted)
	for i, m := range modules {
		if undecided(m) && slices.ContainsFunc(optionsFor(m.Name), func(option string) bool { return options[option] == "y" }) {
			modules[i].State = ModuleBuiltIn
		}
	}
}

// mayHide is false for the usual modules that would have shown themselves, which spares unpacking the config.
func mayHide(n *node, module string) bool {
	if strings.HasPrefix(module, "ip_vs_") {
		return n.exists("/sys/module/ip_vs")
	}
	return !slices.Contains([]string{"overlay", "br_netfilter", "vxlan", "dummy", "ip_vs", "nf_conntrack"}, module)
}

// optionsFor returns the names that a module's kernel option may have.
func optionsFor(module string) []string {
	name := strings.ToUpper(module)
	if extension, ok := strings.CutPrefix(name, "XT_"); ok {
		return []string{"NETFILTER_XT_MATCH_" + extension, "NETFILTER_XT_TARGET_" + extension, "NETFILTER_" + name}
	}
	if table, ok := strings.CutPrefix(name, "IPTABLE_"); ok {
		return []string{"IP_NF_" + table}
	}
	return []string{name, name + "_FS"}
}
