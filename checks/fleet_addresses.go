package checks

import (
	"net/netip"
	"slices"
	"strings"

	"nodeflight/facts"
)

var fleetDuplicateMAC = fleetCheck{
	Check: Check{
		ID:      "fleet_duplicate_mac",
		Summary: "no two nodes have the same MAC address",
		Doc: `A switch sends a MAC's frames to whichever node spoke last. That fails where both are on one network, and is
a warning where they are not. Links without an address, those that serve a node's own containers, virtual
routers' MACs and the NAT adapters of VirtualBox and QEMU do not count.`,
		Breaks: `connections to both nodes drop at random: "Shared connection to … closed"`,
		Remedy: "Give the VM's network device a new MAC in its hypervisor.",
		Plain:  Fail,
	},
	compare: func(peers []*Peer, needs *Needs) Result {
		type placed struct {
			mac     string
			network netip.Prefix
		}
		var near, apart []string
		for _, g := range groupBy(peers, func(p *Peer) (keys []placed) {
			for link, address := range p.ownAddresses {
				if isUniqueMAC(link.MAC) {
					keys = append(keys, placed{link.MAC, address.Masked()}, placed{mac: link.MAC})
				}
			}
			return keys
		}) {
			switch line := g.key.mac; {
			case len(g.peers) < 2:
			case g.key.network.IsValid():
				near = append(near, peerNames(g.peers)+" share the MAC "+line+" on "+g.key.network.String())
			default:
				apart = append(apart, peerNames(g.peers)+" share the MAC "+line+", on different networks")
			}
		}
		const fix = "# give all but one of them a new MAC in the hypervisor, or in the network configuration"
		switch {
		case len(near) > 0:
			return Found("%s", Abridge(near, "; ")).WithFix(fix)
		case len(apart) > 0 && (formsCluster(needs) || needs.fails("fleet_duplicate_mac")):
			return Found("%s", Abridge(apart, "; ")).WithFix(fix)
		case len(apart) > 0:
			return Warned("%s", Abridge(apart, "; ")).WithFix(fix)
		}
		return unlessUnread(Passed("no two nodes share a MAC"), peers, "network")
	},
}

var fleetDuplicateAddress = fleetCheck{
	Check: Check{
		ID:      "fleet_duplicate_address",
		Summary: "no two nodes have the same IP address",
		Doc: `Clones of a template with a static address answer for each other. Addresses that are local or shared by design
do not count: those on loopback, dummy links and container bridges such as docker0, link-local ones, the NAT
address of VirtualBox and QEMU, and a virtual IP that each node holds beside an address of its own.`,
		Breaks: `tasks reach one node or the other by turns: "REMOTE HOST IDENTIFICATION HAS CHANGED"`,
		Remedy: "Give each node its own address. If DHCP gave it, see fleet_duplicate_machine_id.",
		Plain:  Fail,
	},
	compare: func(peers []*Peer, _ *Needs) Result {
		var lines []string
		for _, g := range groupBy(peers, func(p *Peer) (addresses []netip.Addr) {
			for _, address := range p.ownAddresses {
				addresses = append(addresses, address.Addr())
			}
			return addresses
		}) {
			if len(g.peers) > 1 {
				lines = append(lines, peerNames(g.peers)+" share the address "+g.key.String())
			}
		}
		if len(lines) == 0 {
			return unlessUnread(Passed("no two nodes share an address"), peers, "network")
		}
		return Found("%s", Abridge(lines, "; ")).WithFix("# give all but one of them another address in the network configuration")
	},
}

// ownAddresses yields the addresses that stand for this node alone: of each live link, the first
// in each network. What keepalived, kube-vip and their like add comes later, or is a single address.
func (p *Peer) ownAddresses(yield func(*facts.Interface, netip.Prefix) bool) {
	for i := range p.links {
		link := &p.links[i]
		if !link.Up || !link.Carrier || isPrivateLink(link) && link.Name != p.primary.Interface {
			continue
		}
		for j, address := range link.Addresses {
			virtual := slices.ContainsFunc(link.Addresses, func(other netip.Prefix) bool {
				return address.IsSingleIP() && !other.IsSingleIP() && other.Addr().IsGlobalUnicast() && other.Addr().Is4() == address.Addr().Is4()
			}) || slices.ContainsFunc(link.Addresses[:j], func(earlier netip.Prefix) bool {
				return earlier.Addr().Is4() && (earlier.Contains(address.Addr()) || address.IsSingleIP() && address.Addr().Is4())
			})
			if address.Addr().IsGlobalUnicast() && !virtual && !isUserNAT(address.Addr()) && !yield(link, address) {
				return
			}
		}
	}
}

func isPrivateLink(link *facts.Interface) bool {
	return link.Kind == "dummy" || isVirtualRouter(link.MAC)
}

// isUserNAT knows the private network that VirtualBox and QEMU give to every guest.
func isUserNAT(address netip.Addr) bool {
	return address == netip.AddrFrom4([4]byte{10, 0, 2, 15}) || strings.HasPrefix(address.String(), "fec0:") ||
		strings.HasPrefix(address.String(), "fd17:625c:f037:")
}

func isVirtualRouter(mac string) bool { return strings.HasPrefix(mac, "00:00:5e:00:0") }

// isUniqueMAC is false for tunnels, which have none or a shorter one.
func isUniqueMAC(mac string) bool {
	return len(mac) == len("00:00:00:00:00:00") && mac != "00:00:00:00:00:00" && !isVirtualRouter(mac)
}
