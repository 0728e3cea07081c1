package facts

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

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
			if label := address.Label; label != "" && label != l.Name && len(l.Labels) < maxLabels && !slices.Contains(l.Labels, label) {
				l.Labels = append(l.Labels, label)
			}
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
