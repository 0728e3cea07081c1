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

// parseRoute does the same for RTM_NEWROUTE. It leaves out default routes and
// their halves, and what the kernel derives from addresses.
func parseRoute(message []byte) (route Overlap, link uint32) {
	if len(message) < unix.SizeofRtMsg {
		return route, 0
	}
	header := nl.DeserializeRtMsg(message)
	if header.Dst_len < 8 || header.Protocol == unix.RTPROT_KERNEL || header.Flags&unix.RTM_F_CLONED != 0 {
		return route, 0
	}
	route.Route = true
	for kind, value := range attributes(message[unix.SizeofRtMsg:]) {
		switch {
		case len(value) < 4:
		case kind == unix.RTA_DST:
			route.Prefix = prefixFrom(value, header.Dst_len)
		case kind == unix.RTA_TABLE:
			route.Table = binary.NativeEndian.Uint32(value)
		case kind == unix.RTA_OIF:
			link = binary.NativeEndian.Uint32(value)
		}
	}
	return route, link
}

func prefixFrom(raw []byte, bits uint8) netip.Prefix {
	address, _ := netip.AddrFromSlice(raw)
	return netip.PrefixFrom(address, int(bits))
}
