package facts

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"
)

// Overlaps is what the node already uses of the query's networks.
type Overlaps struct {
	Found []Overlap `json:"found"`
	// Sampled is true on a node with too many routes to list, where each network was looked up at even steps.
	Sampled bool `json:"sampled"`
}

// Overlap is an address or a route that shares addresses with a network.
type Overlap struct {
	CIDR      netip.Prefix `json:"cidr"`
	Prefix    netip.Prefix `json:"prefix"`
	Route     bool         `json:"route"`
	Table     int          `json:"table"`
	Interface string       `json:"interface"`
	Internal  bool         `json:"internal"` // the interface is for this node's own containers
}

const (
	maxListedRoutes = 400
	sampleBits      = 8 // 256 lookups: one for each /24 of a /16
	maxOverlaps     = 4 // for each network, of addresses, wider routes and other routes each
)

// overlapSearch collects the first few overlaps, and asks only for those links' names.
type overlapSearch struct {
	Overlaps
	cidrs  []netip.Prefix
	kernel *netlink.Handle
}

func readOverlaps(n *node) (Overlaps, error) {
	kernel, err := n.netlink()
	if err != nil {
		return Overlaps{}, err
	}
	defer kernel.Close()
	search := overlapSearch{cidrs: n.query.CIDRs, kernel: kernel}
	for _, family := range []byte{unix.AF_INET, unix.AF_INET6} {
		if slices.ContainsFunc(search.cidrs, func(cidr netip.Prefix) bool { return familyNumber(cidr) == family }) {
			if err := search.run(family); err != nil {
				return search.Overlaps, fmt.Errorf("netlink: listing addresses and routes: %w", err)
			}
		}
	}
	return search.Overlaps, nil
}

func familyNumber(cidr netip.Prefix) byte {
	if cidr.Addr().Is4() {
		return unix.AF_INET
	}
	return unix.AF_INET6
}

func (s *overlapSearch) run(family byte) error {
	addresses, _, err := dump(func() ([]netlink.Addr, error) { return s.kernel.AddrList(nil, int(family)) })
	if err != nil {
		return err
	}
	for _, address := range addresses {
		if address.IPNet != nil {
			s.add(Overlap{Prefix: prefixOf(address.IPNet)}, address.LinkIndex)
		}
	}
	listed := 0
	err = askOnce(unix.NETLINK_ROUTE, unix.RTM_GETROUTE, unix.NLM_F_DUMP, (&[unix.SizeofRtMsg]byte{family})[:], func(route []byte) bool {
		listed++
		return s.addRoute(route) && listed <= maxListedRoutes
	})
	if err != nil || listed <= maxListedRoutes {
		return err
	}
	s.Sampled = true
	return s.sample(family)
}

// sample asks which route serves evenly spread addresses of each network. Nothing is sent to them.
func (s *overlapSearch) sample(family byte) error {
	kernel, err := openRawNetlink(unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer kernel.Close()
	for _, cidr := range s.cidrs {
		if familyNumber(cidr) != family {
			continue
		}
		header := [unix.SizeofRtMsg]byte{family, byte(cidr.Addr().BitLen())}
		binary.NativeEndian.PutUint32(header[8:], unix.RTM_F_FIB_MATCH)
		bits := min(sampleBits, max(0, cidr.Addr().BitLen()-8-cidr.Bits()))
		for step := range 1 << bits {
			address := cidr.Addr().AsSlice()
			for bit := range bits {
				at := cidr.Bits() + bit
				address[at/8] |= byte(step>>bit&1) << (7 - at%8)
			}
			// An error is the answer for an address that has no route.
			_ = kernel.ask(unix.RTM_GETROUTE, 0, append(header[:], nl.NewRtAttr(unix.RTA_DST, address).Serialize()...), s.addRoute)
		}
	}
	return nil
}

func (s *overlapSearch) addRoute(message []byte) bool {
	if route, link, counts := parseRoute(message); counts {
		s.add(route, link)
	}
	return true
}

// parseRoute leaves out default routes and their halves, and what the kernel derives from addresses.
func parseRoute(message []byte) (route Overlap, link int, counts bool) {
	if len(message) < unix.SizeofRtMsg {
		return route, 0, false
	}
	header := nl.DeserializeRtMsg(message)
	if header.Dst_len < 8 || header.Protocol == unix.RTPROT_KERNEL || header.Flags&unix.RTM_F_CLONED != 0 {
		return route, 0, false
	}
	for rest := message[unix.SizeofRtMsg:]; len(rest) >= 8; {
		size := int(binary.NativeEndian.Uint16(rest))
		if size < unix.SizeofRtAttr || size > len(rest) {
			break
		}
		switch number := int(binary.NativeEndian.Uint32(rest[4:])); binary.NativeEndian.Uint16(rest[2:]) {
		case unix.RTA_DST:
			address, _ := netip.AddrFromSlice(rest[4:size])
			route.Prefix = netip.PrefixFrom(address, int(header.Dst_len))
		case unix.RTA_TABLE:
			route.Table = number
		case unix.RTA_OIF:
			link = number
		}
		rest = rest[min(len(rest), (size+3)&^3):]
	}
	route.Route = true
	return route, link, route.Prefix.IsValid()
}

// Wider reports whether this is a route to more than the network, which the cluster's own routes then override.
func (o Overlap) Wider() bool { return o.Route && o.Prefix.Bits() < o.CIDR.Bits() }

func (s *overlapSearch) add(o Overlap, link int) {
	for _, o.CIDR = range s.cidrs {
		if !o.CIDR.Overlaps(o.Prefix) {
			continue
		}
		alike, known := 0, false
		for _, other := range s.Found {
			if other.CIDR == o.CIDR && other.Route == o.Route && other.Wider() == o.Wider() {
				alike, known = alike+1, known || other.Prefix == o.Prefix
			}
		}
		if known || alike >= maxOverlaps {
			continue
		}
		if l, err := s.kernel.LinkByIndex(link); err == nil {
			o.Interface, o.Internal = l.Attrs().Name, isInternalName(l.Attrs().Name)
		}
		s.Found = append(s.Found, o)
	}
}
