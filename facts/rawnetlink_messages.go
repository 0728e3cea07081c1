package facts

import (
	"encoding/binary"
	"net/netip"

	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"
)

// parseAddress reads an RTM_NEWADDR message. What it cannot read has a Prefix that overlaps nothing.
func parseAddress(message []byte) (address Overlap, link uint32) {
	if len(message) < unix.SizeofIfAddrmsg {
		return address, 0
	}
	header := nl.DeserializeIfAddrmsg(message)
	for kind, value := range attributes(message[unix.SizeofIfAddrmsg:]) {
		// On a point-to-point link, IFA_ADDRESS is the peer's.
		if kind == unix.IFA_LOCAL || kind == unix.IFA_ADDRESS && !address.Prefix.IsValid() {
			address.Prefix = prefixFrom(value, header.Prefixlen)
		}
	}
	return address, header.Index
}

// A listedRoute is an RTM_NEWROUTE message. What cannot be read leads nowhere.
type listedRoute struct {
	unix.RtMsg
	to    netip.Prefix
	table uint32
	link  uint32
}

func parseRoute(message []byte) (route listedRoute) {
	if len(message) < unix.SizeofRtMsg {
		return route
	}
	if route.RtMsg = nl.DeserializeRtMsg(message).RtMsg; route.Family == unix.AF_INET {
		route.to = netip.PrefixFrom(netip.IPv4Unspecified(), 0) // a default route has no RTA_DST
	}
	for kind, value := range attributes(message[unix.SizeofRtMsg:]) {
		switch {
		case len(value) < 4:
		case kind == unix.RTA_DST:
			route.to = prefixFrom(value, route.Dst_len)
		case kind == unix.RTA_TABLE:
			route.table = binary.NativeEndian.Uint32(value)
		case kind == unix.RTA_OIF:
			route.link = binary.NativeEndian.Uint32(value)
		}
	}
	return route
}

// isPast reports whether no later route of a listing can touch network. The kernel
// lists IPv4 routes in ascending order, and the main table after the others.
func (r listedRoute) isPast(network netip.Prefix) bool {
	start := r.to.Addr()
	return r.table == unix.RT_TABLE_MAIN && start.Is4() && network.Addr().Less(start) && !network.Contains(start)
}

func prefixFrom(raw []byte, bits uint8) netip.Prefix {
	address, _ := netip.AddrFromSlice(raw)
	return netip.PrefixFrom(address, int(bits))
}
