package facts

import (
	"bytes"
	"runtime"
	"strings"
)

// CPU is what this node can compute with.
type CPU struct {
	Count int `json:"count"` // those that this process may run on, as kubeadm counts them
}

func readCPU(*node) (CPU, error) {
	return CPU{Count: runtime.NumCPU()}, nil
}

// cpuFlags returns the first x86 processor's flags. The kernel writes cpuinfo
// as it is read, so stopping early matters on a machine with hundreds of CPUs.
func cpuFlags(n *node) (flags []string) {
	n.found(n.scan("/proc/cpuinfo", maxFile, func(line []byte) bool {
		if key, value, _ := bytes.Cut(line, []byte(":")); string(bytes.TrimSpace(key)) == "flags" {
			flags = strings.Fields(string(value))
		}
		return flags == nil && len(line) > 0
	}))
	return flags
}
