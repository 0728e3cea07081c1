package facts

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// Network is the node's links, addresses and ways out.
type Network struct {
	DefaultIPv4 DefaultRoute `json:"default_ipv4"`
	DefaultIPv6 DefaultRoute `json:"default_ipv6"`
	// DefaultRivals are other interfaces with an IPv4 default route of the same metric.
	DefaultRivals []string `json:"default_rivals"`
	Primary       Primary  `json:"primary"`
	// Interfaces starts with those in use and those that the query names, and may be cut short.
	Interfaces     []Interface `json:"interfaces"`
	InterfaceCount int         `json:"interface_count"`
	Complete       bool        `json:"complete"` // no interface or address is left out
}

// Primary is the address that stands for the node, with or without a default route.
type Primary struct {
	Address   string `json:"address"`
	Interface string `json:"interface"`
}

// Interface is one link.
type Interface struct {
	Name      string         `json:"name"`
	Kind      string         `json:"kind"` // device, bridge, veth, wireguard, …
	MAC       string         `json:"mac"`
	MTU       int            `json:"mtu"`
	Up        bool           `json:"up"`
	Carrier   bool           `json:"carrier"`
	Internal  bool           `json:"internal"` // loopback, or made for this node's own containers or VMs
	Addresses []netip.Prefix `json:"addresses"`
}

// These keep the fact file of a node with thousands of links small.
const (
	maxInterfaces = 64
	maxAddresses  = 256
)

func readNetwork(n *node) (Network, error) {
	kernel, err := n.netlink()
	if err != nil {
		return Network{}, err
	}
	defer kernel.Close()

	links, consistent, err := readLinks(kernel)
	if err != nil {
		return Network{}, err
	}
	network := Network{InterfaceCount: len(links)}
	if network.DefaultIPv4, err = lookUpDefault(kernel, links, ipv4Probe); err != nil {
		return network, err
	}
	if network.DefaultIPv6, err = lookUpDefault(kernel, links, ipv6Probe); err != nil {
		return network, err
	}
	network.DefaultRivals = findRivals(kernel, links, network.DefaultIPv4)
	network.Primary = choosePrimary(network, links)
	network.Interfaces, network.Complete = shortlist(network, links, n.query)
	network.Complete = network.Complete && consistent
	return network, nil
}

// netlink opens a routing socket. The caller closes it.
func (n *node) netlink() (*netlink.Handle, error) {
	kernel, err := netlink.NewHandle(unix.NETLINK_ROUTE)
	if err != nil {
		return nil, fmt.Errorf("netlink: %w", err)
	}
	return kernel, kernel.SetSocketTimeout(deadline)
}

type link struct {
	Interface
	index int
}

// readLinks returns all links in the order of their indexes.
func readLinks(kernel *netlink.Handle) (links []link, consistent bool, err error) {
	found, linksConsistent, err := dump(kernel.LinkList)
	if err != nil {
		return nil, false, fmt.Errorf("netlink: listing links: %w", err)
	}
	addresses, addressesConsistent, err := dump(func() ([]netlink.Addr, error) { return kernel.AddrList(nil, netlink.FAMILY_ALL) })
	if err != nil {
		return nil, false, fmt.Errorf("netlink: listing addresses: %w", err)
	}

	links = make([]link, len(found))
	for i, l := range found {
		attrs := l.Attrs()
		links[i] = link{index: attrs.Index, Interface: Interface{
			Name:     attrs.Name,
			Kind:     l.Type(),
			MAC:      attrs.HardwareAddr.String(),
			MTU:      attrs.MTU,
			Up:       attrs.Flags&net.FlagUp != 0,
			Carrier:  attrs.RawFlags&unix.IFF_LOWER_UP != 0,
			Internal: attrs.Flags&net.FlagLoopback != 0 || isInternalName(attrs.Name),
		}}
	}
	slices.SortFunc(links, func(a, b link) int { return a.index - b.index })
	for _, address := range addresses {
		if l := linkAt(links, address.LinkIndex); l != nil && address.IPNet != nil {
			l.Addresses = append(l.Addresses, prefixOf(address.IPNet))
		}
	}
	return links, linksConsistent && addressesConsistent, nil
}

// dump repeats a listing that a change interrupted. On a node that never
// stops changing, the last one still holds all that stayed in place.
func dump[T any](list func() ([]T, error)) (items []T, consistent bool, err error) {
	for range 3 {
		if items, err = list(); !errors.Is(err, netlink.ErrDumpInterrupted) {
			return items, true, err
		}
	}
	return items, false, nil
}

func linkAt(links []link, index int) *link {
	i, found := slices.BinarySearchFunc(links, index, func(l link, index int) int { return l.index - index })
	if !found {
		return nil
	}
	return &links[i]
}

func prefixOf(network *net.IPNet) netip.Prefix {
	bits, size := network.Mask.Size()
	address, _ := netip.AddrFromSlice(network.IP)
	if size == 32 {
		address = address.Unmap()
	}
	return netip.PrefixFrom(address, bits)
}

var internalPrefixes = []string{
	"docker", "podman", "virbr", "lxcbr", "lxdbr", "incusbr", "vboxnet", "vmnet", "veth", "fwbr", "fwln", "fwpr",
	"cni", "flannel", "cali", "cilium_", "lxc_health", "tunl0", "vxlan.calico", "vxlan-v6.calico", "weave", "kube-", "nodelocaldns", "ovn", "antrea",
}

func isInternalName(name string) bool {
	// Docker names a user's network br- and twelve hex digits; br-lan and br-ex are real networks.
	if id, ok := strings.CutPrefix(name, "br-"); ok {
		return len(id) == 12 && strings.Trim(id, "0123456789abcdef") == ""
	}
	return slices.ContainsFunc(internalPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// choosePrimary prefers the IPv4 default, then a live address that other nodes can reach, IPv4 first.
func choosePrimary(network Network, links []link) Primary {
	if route := network.DefaultIPv4; route.Present {
		return Primary{Address: route.Address, Interface: route.Interface}
	}
	var best Primary
	bestScore := -1
	for _, l := range links {
		for _, prefix := range l.Addresses {
			address := prefix.Addr()
			if !address.IsGlobalUnicast() {
				continue
			}
			score := score(!l.Internal, l.Up, l.Carrier, address.Is4(), address.String() == network.DefaultIPv6.Address)
			if score > bestScore {
				best, bestScore = Primary{Address: address.String(), Interface: l.Name}, score
			}
		}
	}
	return best
}

// score ranks by merits, each of which outweighs all that follow it.
func score(merits ...bool) (total int) {
	for _, merit := range merits {
		total *= 2
		if merit {
			total++
		}
	}
	return total
}

// shortlist returns the interfaces worth reporting, and whether those are all, with all their addresses.
func shortlist(network Network, links []link, query Query) (interfaces []Interface, complete bool) {
	wantedNames := map[string]bool{}
	for _, name := range append([]string{network.DefaultIPv4.Interface, network.DefaultIPv6.Interface, network.Primary.Interface}, query.Interfaces...) {
		wantedNames[FactName(name)] = true
	}
	wantedAddresses := map[netip.Addr]bool{}
	for _, text := range append([]string{network.DefaultIPv4.Address, network.DefaultIPv6.Address, network.Primary.Address}, query.Addresses...) {
		if address, err := netip.ParseAddr(text); err == nil {
			wantedAddresses[address] = true
		}
	}
	isWanted := func(p netip.Prefix) bool { return wantedAddresses[p.Addr()] }

	scores := make(map[int]int, len(links))
	for _, l := range links {
		scores[l.index] = score(wantedNames[FactName(l.Name)] || slices.ContainsFunc(l.Addresses, isWanted), !l.Internal, len(l.Addresses) > 0)
	}
	slices.SortFunc(links, func(a, b link) int { return cmp.Or(scores[b.index]-scores[a.index], a.index-b.index) })

	complete, room := true, maxAddresses
	for _, l := range links {
		if len(interfaces) >= maxInterfaces && scores[l.index] < score(true, false, false) {
			return interfaces, false
		}
		all := l.Addresses
		l.Addresses = nil
		for i, prefix := range all {
			// The first of each family always stays: Ansible's facts for the interface depend on it.
			if room > 0 || isWanted(prefix) || i == 0 || prefix.Addr().Is4() != all[i-1].Addr().Is4() {
				l.Addresses = append(l.Addresses, prefix)
				room--
			}
		}
		complete = complete && len(l.Addresses) == len(all)
		interfaces = append(interfaces, l.Interface)
	}
	return interfaces, complete
}

// FactName returns the key under which Ansible files an interface's facts.
func FactName(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "-", "_"), ":", "_")
}

// Interface returns the listed interface with this name.
func (n Network) Interface(name string) (Interface, bool) {
	i := slices.IndexFunc(n.Interfaces, func(candidate Interface) bool { return candidate.Name == name })
	if i < 0 {
		return Interface{}, false
	}
	return n.Interfaces[i], true
}

// HasIPv4 reports whether the interface has an IPv4 address.
func (i Interface) HasIPv4() bool {
	return slices.ContainsFunc(i.Addresses, func(p netip.Prefix) bool { return p.Addr().Is4() })
}
