package facts

import (
	"path"
	"slices"
	"strings"
)

// Installed is what Kubernetes installers have left on the node.
type Installed struct {
	Traces []Trace `json:"traces"`
	// Running lists the owners of traces whose daemon runs.
	Running []string `json:"running"`
	Unread  string   `json:"unread"` // why there may be more of either
}

// Trace is a file or folder that belongs to a cluster.
type Trace struct {
	Path  string `json:"path"`
	Owner string `json:"owner"` // an installer's name, or one of those below
}

// Owners of traces that are no installers.
const (
	TraceEtcd      = "etcd"
	TraceCNI       = "cni"
	TraceEmptyDisk = "mkfs" // lost+found, which kubeadm takes for etcd's data
)

// An Installer is a way to set up Kubernetes, known by its files.
type Installer struct {
	Name    string
	Uses    []string // owners whose traces it leaves too
	daemons []string // names of processes and of services
	files   []string
	// settings may be written before it first runs, so they are traces only beside its running daemon.
	settings []string
}

// Installers lists those whose traces are known.
var Installers = []Installer{
	{
		Name: "kubespray", Uses: []string{"kubeadm", TraceEtcd}, daemons: []string{"kubelet", "etcd"},
		files: []string{"/etc/kubernetes/kubelet.env", "/etc/kubernetes/kubelet-config.yaml", "/etc/etcd.env"},
	},
	{
		Name: "kubeadm", Uses: []string{TraceEtcd}, daemons: []string{"kubelet"},
		files: []string{
			"/etc/kubernetes/manifests/kube-apiserver.yaml", "/etc/kubernetes/manifests/kube-controller-manager.yaml",
			"/etc/kubernetes/manifests/kube-scheduler.yaml", "/etc/kubernetes/manifests/etcd.yaml",
			"/etc/kubernetes/kubelet.conf", "/etc/kubernetes/bootstrap-kubelet.conf",
		},
	},
	{
		Name: "k3s", daemons: []string{"k3s", "k3s-server", "k3s-agent", "k3s-node"},
		files: []string{
			"/etc/systemd/system/k3s.service", "/etc/systemd/system/k3s-agent.service", "/etc/systemd/system/k3s-node.service",
			"/etc/rancher/k3s/k3s.yaml", "/var/lib/rancher/k3s/server/db", "/var/lib/rancher/k3s/agent/kubelet.kubeconfig",
		},
		settings: []string{"/etc/rancher/k3s", "/var/lib/rancher/k3s"},
	},
	{
		Name: "rke2", daemons: []string{"rke2", "rke2-server", "rke2-agent"},
		files: []string{"/var/lib/rancher/rke2/server/db", "/var/lib/rancher/rke2/agent/kubelet.kubeconfig"},
	},
	{Name: "k0s", daemons: []string{"k0s", "k0scontroller", "k0sworker"}, files: []string{"/var/lib/k0s/pki", "/var/lib/k0s/kubelet.conf"}},
	{Name: "microk8s", daemons: []string{"kubelite"}, files: []string{"/var/snap/microk8s/current/args"}},
}

func readInstalled(n *node) (Installed, error) {
	var found Installed
	present := func(files []string) []string {
		return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !n.exists(file) })
	}
	for _, installer := range Installers {
		files := present(installer.files)
		proof := files
		if len(proof) == 0 {
			proof = present(installer.settings)
		}
		if len(proof) > 0 && n.runsAny(installer.daemons) {
			files, found.Running = proof, append(found.Running, installer.Name)
		}
		found.add(installer.Name, "", files)
	}

	data := n.names("/var/lib/etcd")
	if i := slices.Index(data, "lost+found"); i >= 0 {
		found.add(TraceEmptyDisk, "/var/lib/etcd/", data[i:i+1])
		data = slices.Delete(data, i, i+1)
	}
	if found.add(TraceEtcd, "/var/lib/etcd/", data); len(data) > 0 && n.runsAny([]string{"etcd"}) {
		found.Running = append(found.Running, TraceEtcd)
	}
	found.add(TraceCNI, "/etc/cni/net.d/", slices.DeleteFunc(n.names("/etc/cni/net.d"), notClusterNetwork))

	// A live cluster closes folders to other users. What they can see still tells much.
	if n.fault != nil {
		found.Unread, n.fault = clip(n.fault.Error()), nil
	}
	return found, nil
}

func (i *Installed) add(owner, folder string, files []string) {
	for _, file := range first(8, files) {
		i.Traces = append(i.Traces, Trace{Path: clip(folder + file), Owner: owner})
	}
}

// notClusterNetwork is true of what container runtimes ship for their own use, and of what they do not read.
func notClusterNetwork(file string) bool {
	return !slices.Contains([]string{".conf", ".conflist", ".json"}, path.Ext(file)) ||
		slices.ContainsFunc([]string{"podman", "nerdctl", "crio", "containerd", "loopback"}, func(word string) bool { return strings.Contains(file, word) })
}
