package facts

import (
	"fmt"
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
	Labels    []string       `json:"labels"` // of addresses, such as eth0:1; Ansible makes a fact of each
}

func readNetwork(n *node) (Network, error) {
	links, consistent, err := readLinks(n.query)
	if err != nil {
		return Network{}, err
	}
	network := Network{InterfaceCount: len(links)}
	blocking, err := lookUpRoutes(n, links, &network)
	if blocking != nil && err == nil {
		// Not before the lookups' socket is closed: it may have taken the last descriptor.
		network.DefaultIPv4, err = blameRoute(ipv4Probe, *blocking)
	}
	if err != nil {
		return network, err
	}
	network.Primary = choosePrimary(network, links)
	network.Interfaces, network.Complete = shortlist(network, links, *n.query)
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

// HasLabel reports whether one of the interface's addresses gives Ansible a fact of this name.
func (i Interface) HasLabel(name string) bool {
	return slices.ContainsFunc(i.Labels, func(label string) bool { return FactName(label) == FactName(name) })
}
