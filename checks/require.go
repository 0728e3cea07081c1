package checks

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"nodeflight/internal/suggest"
)

// A NeedKey is the KEY of --require KEY=VALUE, in flags, config files and profiles alike.
type NeedKey struct {
	Name    string
	Example string
	Meaning string
	add     func(n *Needs, value string) error
}

// NeedKeys lists every kind of need.
var NeedKeys = []NeedKey{
	{"fact", "selinux.mode", "an Ansible fact is defined", addFact},
	{"interface", "eth0", "this interface exists", func(n *Needs, v string) error { return addWord(&n.Interfaces, v) }},
	{"address", "192.0.2.10", "the node has this address", addAddress},
	{"port", "6443", "a TCP port is free; 8472/udp for UDP", addPort},
	{"cidr", "10.42.0.0/16", "no address or route of the node lies in this network", addCIDR},
	{"command", "conntrack", "a program is installed", func(n *Needs, v string) error { return addWord(&n.Commands, v) }},
	{"module", "br_netfilter", "a kernel module is loaded, built in or loadable", func(n *Needs, v string) error { return addWord(&n.Modules, v) }},
	{"become", "sudo", "the login user has sudo, su or doas, or any of them", setBecome},
	{"user", "deploy", "whom Ansible logs in as, when root runs the check", func(n *Needs, v string) error { n.User = v; return checkWord(v) }},
	{"ct", "101", "a Proxmox container is ready for Kubernetes", addContainer},
	{"cpus", "2", "at least this many CPUs", func(n *Needs, v string) (err error) { n.CPUs, err = parseNumber(v, 1, 1<<20); return err }},
	{"memory", "1500M", "at least this much memory", func(n *Needs, v string) (err error) { n.MemoryMB, err = parseSize(v); return err }},
	{"disk", "20G", "this much is free in /var/lib; /srv:20G for another folder", addDisk},
	{"reach", "192.0.2.1:443", "with --probe, a TCP connection opens", addReach},
	{"ansible", "2.17-2.18", "for fleet -i: the controller's ansible-core is in this range, or 2.17 and later", setAnsibleRange},
	{"collection", "ansible.posix", "for fleet -i: the controller has this collection", func(n *Needs, v string) error { return addWord(&n.Controller.Collections, v) }},
	{"library", "netaddr", "for fleet -i: the controller has this Python library", func(n *Needs, v string) error { return addWord(&n.Controller.Libraries, v) }},
	{"check", "tmp_noexec", "a finding of this check is a failure", func(n *Needs, v string) error { return AddID(&n.Fail, v) }},
}

// FindNeedKey ignores letter case, and suggests the nearest key for an unknown one.
func FindNeedKey(name string) (NeedKey, error) {
	names := make([]string, len(NeedKeys))
	for i, key := range NeedKeys {
		if names[i] = key.Name; strings.EqualFold(key.Name, strings.TrimSpace(name)) {
			return key, nil
		}
	}
	return NeedKey{}, suggest.Unknown("need", name, names)
}

// Require adds one need. Of two values for a key that holds only one, the later wins.
func (n *Needs) Require(name, value string) error {
	key, err := FindNeedKey(name)
	if err != nil {
		return err
	}
	if value = strings.TrimSpace(value); value == "" {
		err = errors.New("it is empty")
	} else {
		err = key.add(n, value)
	}
	if err != nil {
		return fmt.Errorf("bad %s %q: %w (for example %s=%s)", key.Name, value, err, key.Name, key.Example)
	}
	return nil
}

func add[T comparable](list *[]T, item T) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

// AddID adds the id of a check to one of the lists in Needs.
func AddID(list *[]string, id string) error {
	check, err := Find(id)
	if err == nil {
		add(list, check.ID)
	}
	return err
}

func checkWord(value string) error {
	if strings.ContainsFunc(value, func(c rune) bool { return unicode.IsSpace(c) || c == ',' }) {
		return errors.New("give one name at a time")
	}
	return nil
}

func addWord(list *[]string, value string) error {
	add(list, value)
	return checkWord(value)
}

func addFact(n *Needs, value string) error {
	value = strings.NewReplacer("['", ".", `["`, ".", "[", ".", "']", "", `"]`, "", "]", "").Replace(value)
	value = strings.TrimPrefix(strings.TrimPrefix(value, "ansible_facts."), "ansible_")
	if slices.Contains(strings.Split(value, "."), "") {
		return errors.New("not the name of a fact")
	}
	return addWord(&n.Facts, value)
}

func addAddress(n *Needs, value string) error {
	address, err := netip.ParseAddr(value)
	if err != nil {
		return errors.New("not an IP address")
	}
	add(&n.Addresses, address.Unmap().WithZone("").String())
	return nil
}

func addPort(n *Needs, value string) error {
	digits, protocol, given := strings.Cut(strings.ToLower(value), "/")
	if !given {
		protocol = "tcp"
	} else if protocol != "tcp" && protocol != "udp" {
		return errors.New("the protocol is tcp or udp")
	}
	number, err := parseNumber(digits, 1, math.MaxUint16)
	add(&n.Ports, strconv.Itoa(number)+"/"+protocol)
	return err
}

func addCIDR(n *Needs, value string) error {
	network, err := netip.ParsePrefix(value)
	if err != nil {
		return errors.New("not a network with a prefix length")
	}
	add(&n.CIDRs, network.Masked())
	return nil
}

func setBecome(n *Needs, value string) error {
	switch n.Become = strings.ToLower(value); n.Become {
	case "true", "yes":
		n.Become = "sudo" // Ansible's default method
	case "false", "no":
		n.Become = ""
	case "sudo", "su", "doas", "any":
	default:
		return errors.New("the method is sudo, su, doas or any")
	}
	return nil
}

func addContainer(n *Needs, value string) error {
	id, err := parseNumber(value, 100, 999_999_999)
	add(&n.Containers, id)
	return err
}

func addDisk(n *Needs, value string) (err error) {
	need := DiskNeed{Path: "/var/lib"}
	if i := strings.LastIndexAny(value, ":="); i >= 0 {
		need.Path, value = path.Clean(value[:i]), value[i+1:]
	}
	if !path.IsAbs(need.Path) {
		return errors.New("the folder must start with /")
	}
	need.FreeMB, err = parseSize(value)
	n.Disks = append(slices.DeleteFunc(n.Disks, func(old DiskNeed) bool { return old.Path == need.Path }), need)
	return err
}

func addReach(n *Needs, value string) error {
	host, port, err := net.SplitHostPort(value)
	if err != nil || host == "" {
		return errors.New("not HOST:PORT")
	}
	if _, err := parseNumber(port, 1, math.MaxUint16); err != nil {
		return err
	}
	return addWord(&n.Reach, value)
}

func setAnsibleRange(n *Needs, value string) error {
	oldest, newest, bounded := strings.Cut(value, "-")
	n.Controller.Oldest, n.Controller.Newest = Version(strings.TrimSpace(oldest)), Version(strings.TrimSpace(newest))
	if len(n.Controller.Oldest.numbers()) < 2 || bounded && len(n.Controller.Newest.numbers()) < 2 {
		return errors.New("not a version or a range of versions")
	}
	return nil
}

func parseNumber(text string, least, most int) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < least || number > most {
		return 0, fmt.Errorf("not a whole number from %d to %d", least, most)
	}
	return number, nil
}

// parseSize returns mebibytes. G, GB and GiB all mean 1024 of them, as in Ansible's facts.
func parseSize(text string) (int64, error) {
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	unit := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text[len(digits):]), "B"), "I")
	amount, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	scale, known := map[string]float64{"K": 1.0 / 1024, "M": 1, "G": 1 << 10, "T": 1 << 20, "P": 1 << 30}[unit]
	if digits == text {
		// A bare 2048 is plainly megabytes, but a bare 4 was hardly meant so.
		scale, known = 1, amount >= 128
	}
	if err != nil || !known || amount <= 0 || amount*scale > 1<<40 {
		return 0, errors.New("not a size with a unit of M, G or T")
	}
	return int64(math.Ceil(amount * scale)), nil
}
