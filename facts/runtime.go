package facts

import "strings"

// Runtime is the container runtime that kubeadm would find.
type Runtime struct {
	Sockets     []string `json:"sockets"`
	CRIDisabled bool     `json:"cri_disabled"` // by containerd's config, as Docker's package ships it
}

// ContainerdSocket is where containerd listens.
const ContainerdSocket = "/run/containerd/containerd.sock"

func readRuntime(n *node) (r Runtime, err error) {
	for _, socket := range []string{ContainerdSocket, "/run/crio/crio.sock", "/run/cri-dockerd.sock"} {
		if n.exists(socket) {
			r.Sockets = append(r.Sockets, socket)
		}
	}
	r.CRIDisabled = disablesCRI(n.text("/etc/containerd/config.toml"))
	return r, nil
}

func disablesCRI(config string) bool {
	for line := range strings.Lines(config) {
		line, _, _ = strings.Cut(line, "#")
		if key, plugins, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "disabled_plugins" {
			plugins = strings.ReplaceAll(plugins, "'", `"`)
			return strings.Contains(plugins, `"cri"`) || strings.Contains(plugins, `"io.containerd.grpc.v1.cri"`)
		}
	}
	return false
}
