package facts

import (
	"time"

	"golang.org/x/sys/unix"
)

// Clock is what can be said of the time in CollectedAt without asking anyone.
type Clock struct {
	Sync string `json:"sync"` // "yes", "no" or Unknown: whether NTP or PTP steers the kernel's clock
	// NotBefore is when the distribution built this system's os-release.
	NotBefore time.Time `json:"not_before"`
}

func readClock(n *node) (Clock, error) {
	clock := Clock{Sync: Unknown, NotBefore: time.Unix(0, 0).UTC()}
	var state unix.Timex // with no modes set, the call only reads
	if _, err := unix.Adjtimex(&state); err == nil {
		// This is timedatectl's test. chrony can leave the kernel's own flag unset.
		if clock.Sync = "no"; state.Maxerror < 16_000_000 {
			clock.Sync = "yes"
		}
	}
	if e, err := n.stat("/usr/lib/os-release"); err == nil {
		if seconds, _ := e.stat.Mtim.Unix(); seconds > 0 && seconds < 1<<33 {
			clock.NotBefore = time.Unix(seconds, 0).UTC()
		}
	}
	return clock, nil
}
