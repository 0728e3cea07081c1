package facts

import "slices"

// PodResolver is the resolv.conf that installers hand to kubelet: systemd-resolved's
// list of real servers where its stub is in use, and otherwise the node's own.
type PodResolver struct {
	File        string   `json:"file"`
	Nameservers []string `json:"nameservers"`
	Search      []string `json:"search"`
	// Upstream says whether systemd-resolved's list is present or missing.
	Upstream string `json:"upstream"`
}

// ResolvedUpstream is systemd-resolved's list.
const ResolvedUpstream = "/run/systemd/resolve/resolv.conf"

func readPodResolver(n *node) (PodResolver, error) {
	file, upstream := resolvConf, "missing"
	if n.exists(ResolvedUpstream) {
		upstream = "present"
	}
	resolver, err := readResolver(n)
	if slices.Contains(resolver.Nameservers, resolvedStub) && upstream == "present" {
		file, resolver = ResolvedUpstream, parseResolvConf(n.text(ResolvedUpstream))
	}
	// A dot is systemd-resolved's word for no domain, and kubelet drops it.
	search := slices.DeleteFunc(resolver.Search, func(domain string) bool { return domain == "." })
	return PodResolver{File: file, Nameservers: resolver.Nameservers, Search: search, Upstream: upstream}, err
}
