package facts

import (
	"path"
	"slices"
	"strings"
)

// Installed is what Kubernetes installers have left on the node.
type Installed struct {
	Traces []Trace `json:"traces"`
	// Running lists the installers that have a trace here, and whose daemon runs.
	Running []string `json:"running"`
	Unread  string   `json:"unread"` // why there may be more of either
}

// Trace is a file or folder that belongs to a cluster.
type Trace struct {
	Path  string `json:"path"`
	Owner string `json:"owner"` // an installer's name, TraceCNI or TraceEmptyDisk
}

// Owners of traces that are no installers.
const (
	TraceCNI       = "cni"
	TraceEmptyDisk = "mkfs" // lost+found, which kubeadm takes for etcd's data
)

// An Installer is a way to set up Kubernetes, known by its files.
type Installer struct {
	Name    string
	Uses    string   // the installer that it runs underneath, if any
	Daemons []string // names of processes and of services
	files   []string
}

// Installers lists those whose traces are known.
var Installers = []Installer{
	{"kubespray", "kubeadm", []string{"kubelet", "etcd"}, []string{"/etc/kubernetes/kubelet.env", "/etc/kubernetes/kubelet-config.yaml", "/etc/etcd.env"}},
	{"kubeadm", "", []string{"kubelet"}, []string{
		"/etc/kubernetes/manifests/kube-apiserver.yaml", "/etc/kubernetes/manifests/kube-controller-manager.yaml",
		"/etc/kubernetes/manifests/kube-scheduler.yaml", "/etc/kubernetes/manifests/etcd.yaml",
		"/etc/kubernetes/kubelet.conf", "/etc/kubernetes/bootstrap-kubelet.conf",
	}},
	{"k3s", "", []string{"k3s", "k3s-server", "k3s-agent", "k3s-node"}, []string{
		"/etc/systemd/system/k3s.service", "/etc/systemd/system/k3s-agent.service", "/etc/systemd/system/k3s-node.service",
		"/etc/rancher/k3s/k3s.yaml", "/var/lib/rancher/k3s/server/db", "/var/lib/rancher/k3s/agent/kubelet.kubeconfig",
	}},
	{"rke2", "", []string{"rke2", "rke2-server", "rke2-agent"}, []string{"/var/lib/rancher/rke2/server/db", "/var/lib/rancher/rke2/agent/kubelet.kubeconfig"}},
	{"k0s", "", []string{"k0s", "k0scontroller", "k0sworker"}, []string{"/var/lib/k0s/pki", "/var/lib/k0s/kubelet.conf"}},
	{"microk8s", "", []string{"kubelite"}, []string{"/var/snap/microk8s/current/args"}},
}

// settings may be written before an installer first runs, so they are traces only beside its running daemon.
var settings = []Trace{
	{"/etc/rancher/k3s", "k3s"},
	{"/var/lib/rancher/k3s", "k3s"},
	{"/etc/kubernetes/kubeadm-config.yaml", "kubespray"},
}

func readInstalled(n *node) (Installed, error) {
	var found Installed
	for _, installer := range Installers {
		var traces, configured []Trace
		for _, file := range installer.files {
			if n.exists(file) {
				traces = append(traces, Trace{file, installer.Name})
			}
		}
		for _, setting := range settings {
			if len(traces) == 0 && setting.Owner == installer.Name && n.exists(setting.Path) {
				configured = append(configured, setting)
			}
		}
		if len(traces)+len(configured) > 0 && n.runsAny(installer.Daemons) {
			traces, found.Running = append(traces, configured...), append(found.Running, installer.Name)
		}
		found.Traces = append(found.Traces, traces...)
	}
	for _, name := range first(8, n.names("/var/lib/etcd")) {
		trace := Trace{clip("/var/lib/etcd/" + name), "kubeadm"}
		if name == "lost+found" {
			trace.Owner = TraceEmptyDisk
		}
		found.Traces = append(found.Traces, trace)
	}
	for _, name := range first(8, slices.DeleteFunc(n.names("/etc/cni/net.d"), notClusterNetwork)) {
		found.Traces = append(found.Traces, Trace{clip("/etc/cni/net.d/" + name), TraceCNI})
	}
	// A live cluster closes folders to other users. What they can see still tells much.
	if n.fault != nil {
		found.Unread, n.fault = clip(n.fault.Error()), nil
	}
	return found, nil
}

// notClusterNetwork is true of what container runtimes ship for their own use, and of what they do not read.
func notClusterNetwork(file string) bool {
	return !slices.Contains([]string{".conf", ".conflist", ".json"}, path.Ext(file)) ||
		slices.ContainsFunc([]string{"podman", "nerdctl", "crio", "containerd", "loopback"}, func(word string) bool { return strings.Contains(file, word) })
}
