package facts

import (
	"encoding/binary"
	"fmt"
	"iter"
	"syscall"

	"golang.org/x/sys/unix"
)

// A rawNetlink asks what the netlink library cannot: for listening sockets alone,
// and for the start of a listing without the half million routes that may follow.
type rawNetlink struct {
	fd     int
	buffer []byte
}

func openRawNetlink(protocol int) (*rawNetlink, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, protocol)
	if err != nil {
		return nil, fmt.Errorf("netlink: %w", err)
	}
	// The kernel sizes its batches to the buffer, and never below 8 KB on large pages.
	return &rawNetlink{fd: fd, buffer: make([]byte, 8<<10)}, nil
}

func (s *rawNetlink) Close() { _ = unix.Close(s.fd) }

// ask sends one request and gives each answer to visit. Once that has returned false, the socket is of no more use.
func (s *rawNetlink) ask(kind, flags uint16, body []byte, visit func(answer []byte) bool) error {
	request := make([]byte, unix.NLMSG_HDRLEN, unix.NLMSG_HDRLEN+len(body))
	binary.NativeEndian.PutUint32(request, uint32(cap(request)))
	binary.NativeEndian.PutUint16(request[4:], kind)
	binary.NativeEndian.PutUint16(request[6:], unix.NLM_F_REQUEST|flags)
	if _, err := unix.Write(s.fd, append(request, body...)); err != nil {
		return err
	}
	for {
		// The kernel has answered by the time that the last call returns, so there is nothing to wait for.
		size, _, err := unix.Recvfrom(s.fd, s.buffer, unix.MSG_DONTWAIT)
		if err != nil {
			return err
		}
		messages, err := syscall.ParseNetlinkMessage(s.buffer[:size])
		if err != nil {
			return err
		}
		for _, m := range messages {
			if m.Header.Type == unix.NLMSG_DONE || m.Header.Type == unix.NLMSG_ERROR {
				return netlinkStatus(m.Data)
			}
			if !visit(m.Data) || m.Header.Flags&unix.NLM_F_MULTI == 0 {
				return nil
			}
		}
	}
}

func netlinkStatus(data []byte) error {
	if len(data) < 4 || binary.NativeEndian.Uint32(data) == 0 {
		return nil
	}
	return unix.Errno(-int32(binary.NativeEndian.Uint32(data)))
}

// attributes yields the type and the value of each netlink attribute.
func attributes(data []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for len(data) >= unix.SizeofRtAttr {
			size := int(binary.NativeEndian.Uint16(data))
			if size < unix.SizeofRtAttr || size > len(data) || !yield(binary.NativeEndian.Uint16(data[2:]), data[unix.SizeofRtAttr:size]) {
				return
			}
			data = data[min(len(data), (size+3)&^3):]
		}
	}
}

// linkName returns nothing for an index that no link has.
func (s *rawNetlink) linkName(index uint32) string {
	request, _ := unix.NewIfreq("")
	request.SetUint32(index)
	_ = unix.IoctlIfreq(s.fd, unix.SIOCGIFNAME, request)
	return request.Name()
}
