package facts

import (
	"bytes"
	"net/netip"
	"slices"
)

// Hosts says where the node's own names can be resolved.
type Hosts struct {
	HasName      bool `json:"has_name"`      // /etc/hosts lists the host name
	HasLocalhost bool `json:"has_localhost"` // and localhost
	// Services are the sources in nsswitch.conf that are installed.
	Services []string `json:"services"`
}

// maxHosts leaves room for the block lists that some people keep there.
const maxHosts = 256 << 20

func readHosts(n *node) (Hosts, error) {
	hosts := Hosts{Services: nameServices(n, "hosts")}
	if hosts.Services == nil {
		hosts.Services = []string{"files", "dns"}
	}
	hosts.Services = slices.DeleteFunc(hosts.Services, func(service string) bool {
		builtIn := service == "files" || service == "dns"
		return !builtIn && (!hasLibrary(n, "libnss_"+service+".so.2") || service == "resolve" && !n.exists("/run/systemd/resolve"))
	})

	name := []byte(n.hostname())
	n.found(n.scan("/etc/hosts", maxHosts, func(line []byte) bool {
		hosts.HasName = hosts.HasName || hostsLineNames(line, name)
		hosts.HasLocalhost = hosts.HasLocalhost || hostsLineNames(line, []byte("localhost"))
		return !hosts.HasName || !hosts.HasLocalhost
	}))
	return hosts, nil
}

// hostsLineNames reports whether a line gives name an address. Letter case does not count.
func hostsLineNames(line, name []byte) bool {
	if comment := bytes.IndexByte(line, '#'); comment >= 0 {
		line = line[:comment]
	}
	var address []byte
	for word := range bytes.FieldsSeq(line) {
		if address == nil {
			address = word
		} else if len(word) == len(name) && bytes.EqualFold(word, name) {
			_, err := netip.ParseAddr(string(address))
			return err == nil
		}
	}
	return false
}
