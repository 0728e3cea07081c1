package facts

import (
	"path"
	"slices"
	"strings"
)

// PackageSource is one enabled place that packages come from. Only scheme and host are kept
// of its address, since the rest may hold a password or a token.
type PackageSource struct {
	File      string `json:"file"`
	FirstLine int    `json:"first_line"`
	LastLine  int    `json:"last_line"`
	Scheme    string `json:"scheme"`
	Host      string `json:"host"`
	Suite     string `json:"suite"`     // apt's
	Malformed bool   `json:"malformed"` // apt refuses the whole list
	Absent    bool   `json:"absent"`    // a local folder that is not there
	// Credentials is true if the address has a user, or apt has a login for a Proxmox subscription.
	Credentials bool `json:"credentials"`

	address string
}

const maxPackageSources = 64

func readPackageSources(n *node) ([]PackageSource, error) {
	var sources []PackageSource
	read := func(file string, parse func(string) []PackageSource) {
		content, err := n.read(file)
		if !n.found(err) {
			return
		}
		for _, source := range parse(content) {
			source.File = file
			sources = append(sources, source.located(n))
		}
	}
	read("/etc/apt/sources.list", parseSourcesList)
	for _, folder := range []string{"/etc/apt/sources.list.d", "/etc/yum.repos.d", "/etc/zypp/repos.d"} {
		for _, name := range n.names(folder) {
			switch kind := path.Ext(name); {
			case strings.HasPrefix(name, "."):
			case kind == ".repo" && !strings.Contains(folder, "apt"):
				read(folder+"/"+name, parseRepoFile)
			case strings.ContainsFunc(name, isOddForApt) || !strings.Contains(folder, "apt"):
			case kind == ".list":
				read(folder+"/"+name, parseSourcesList)
			case kind == ".sources":
				read(folder+"/"+name, parseDeb822)
			}
		}
	}
	// Where the list must be cut, plain third-party sources go first.
	slices.SortStableFunc(sources, func(a, b PackageSource) int { return score(b.isTelling()) - score(a.isTelling()) })
	return first(maxPackageSources, sources), nil
}

// isOddForApt reports a character that makes apt pass over a file.
func isOddForApt(c rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:", c)
}

func (s PackageSource) isTelling() bool {
	return !strings.HasPrefix(s.Scheme, "http") || slices.ContainsFunc([]string{"debian.org", "ubuntu.com", "centos.org", "proxmox.com"},
		func(domain string) bool { return strings.HasSuffix(s.Host, domain) })
}

func (s PackageSource) located(n *node) PackageSource {
	scheme, rest, isURL := strings.Cut(s.address, ":")
	if s.address = ""; !isURL {
		return s
	}
	s.Scheme, s.Suite = clip(strings.ToLower(scheme)), clip(s.Suite)
	if s.Scheme == "file" && !strings.Contains(rest, "$") {
		_, err := n.stat(path.Join("/", rest))
		s.Absent = absent(err) && !strings.Contains(rest, "%")
	} else if authority, ok := strings.CutPrefix(rest, "//"); ok {
		// A password may hold a slash, so everything up to the last @ goes.
		if at := strings.LastIndex(authority, "@"); at >= 0 {
			authority, s.Credentials = authority[at+1:], true
		}
		if end := strings.IndexAny(authority, "/?#"); end >= 0 {
			authority = authority[:end]
		}
		s.Host = clip(strings.ToLower(authority))
	}
	if s.Host == "enterprise.proxmox.com" && !s.Credentials {
		s.Credentials = hasProxmoxLogin(n)
	}
	return s
}

// hasProxmoxLogin finds what setting a subscription key writes. Only root may read those files.
func hasProxmoxLogin(n *node) bool {
	files := []string{"/etc/apt/auth.conf"}
	for _, name := range n.names("/etc/apt/auth.conf.d") {
		files = append(files, "/etc/apt/auth.conf.d/"+name)
	}
	return n.exists("/etc/subscription") || slices.ContainsFunc(files, func(file string) bool {
		content, err := n.read(file)
		return isDenied(err) || strings.Contains(content, "enterprise.proxmox.com")
	})
}
