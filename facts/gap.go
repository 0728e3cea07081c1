package facts

// Gap says why a section holds less than the truth.
type Gap struct {
	Source Source `json:"source"`
	Reason string `json:"reason"`
}

// Unknown is the value of a text fact that could not be read, where an empty
// string would look like a clean answer.
const Unknown = "unknown"

// Blank returns the facts of a node of which nothing has been read.
func Blank() *Facts {
	return &Facts{
		Virtualization: Virtualization{Kind: Unknown, Type: Unknown},
		SELinux:        SELinux{Status: Unknown, Mode: Unknown},
		AppArmor:       AppArmor{Confinement: Unknown},
		Systemd:        Systemd{State: Unknown},
		Resolver:       Resolver{State: Unknown},
		CloudInit:      CloudInit{State: Unknown},
		Clock:          Clock{Sync: Unknown},
	}
}

// Gap returns the reason why source was not read, if it was not.
func (f *Facts) Gap(source Source) (reason string, unread bool) {
	for _, gap := range f.Unreadable {
		if gap.Source == source {
			return gap.Reason, true
		}
	}
	if f.Query.Omits(source) {
		return "the report does not record " + string(source), true
	}
	return "", false
}
