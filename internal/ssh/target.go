package ssh

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A target is one host as it was typed, and as ssh takes it.
type target struct {
	name string
	args []string
}

// parseTargets takes what ssh takes, and HOST:PORT. A host that is named twice is visited once.
func parseTargets(names []string) (targets []target, err error) {
	seen := map[string]bool{}
	for _, name := range names {
		name = strings.TrimFunc(name, func(c rune) bool { return unicode.IsSpace(c) || c == '\uFEFF' })
		if name == "" || seen[name] {
			continue
		}
		seen[name] = true
		t, err := parseTarget(name)
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func parseTarget(name string) (target, error) {
	// ssh puts the host and the user into the shell text of a ProxyCommand or Match exec.
	isOdd := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("._-@:/%+[]", c)
	}
	at := strings.LastIndex(name, "@") + 1
	user, host := name[:at], name[at:]
	if strings.ContainsFunc(name, isOdd) || host == "" || host[0] == '-' || name[0] == '-' || strings.Contains(name, "/-") {
		return target{}, fmt.Errorf("%q is not a host: give each one as a word of its own, in the form [USER@]HOST[:PORT]", name)
	}
	if strings.HasPrefix(name, "ssh://") {
		return target{name, []string{"--", name}}, nil
	}
	if strings.Contains(name, "/") {
		return target{}, fmt.Errorf("%q is not a host: for an inventory use -i, and for saved reports --from", name)
	}

	var args []string
	if colon := strings.LastIndex(host, ":"); colon > 0 && (strings.Count(host, ":") == 1 || host[colon-1] == ']') {
		if port, err := strconv.ParseUint(host[colon+1:], 10, 16); err != nil || port == 0 {
			return target{}, fmt.Errorf("%q is not a host: what follows the colon must be a port", name)
		}
		host, args = host[:colon], []string{"-p", host[colon+1:]}
	}
	if host = strings.Trim(host, "[]"); host == "" || host[0] == '-' || strings.ContainsAny(user+host, "[]") {
		return target{}, fmt.Errorf("%q is not a host: brackets only go around an IPv6 address", name)
	}
	return target{name, append(args, "--", user+host)}, nil
}
