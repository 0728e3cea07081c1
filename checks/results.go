package checks

import (
	"encoding/json"
	"slices"
)

// Results keep the order of their checks. In JSON they are an object with the ids as keys.
type Results []Result

// Get returns the result of one check, or a zero Result.
func (rs Results) Get(id string) Result {
	if i := slices.IndexFunc(rs, func(r Result) bool { return r.ID == id }); i >= 0 {
		return rs[i]
	}
	return Result{}
}

// IDs returns the checks that have this status.
func (rs Results) IDs(status Status) []string {
	ids := []string{}
	for _, r := range rs {
		if r.Status == status {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// MarshalJSON implements json.Marshaler.
func (rs Results) MarshalJSON() ([]byte, error) {
	byID := make(map[string]*Result, len(rs))
	for i := range rs {
		byID[rs[i].ID] = &rs[i]
	}
	return json.Marshal(byID)
}

// UnmarshalJSON drops saved results: a saved report is judged again from its facts.
func (*Results) UnmarshalJSON([]byte) error { return nil }

// Verdict sums up results.
type Verdict string

// The verdicts.
const (
	Ready     Verdict = "ready"
	NotReady  Verdict = "not_ready"
	Undecided Verdict = "unknown" // nothing failed, but a check that could have is Unknown
)

// Verdict counts findings from threshold up.
func (rs Results) Verdict(threshold Status) Verdict {
	verdict := Ready
	for _, r := range rs.Blocking(threshold) {
		if r.Status != Unknown {
			return NotReady
		}
		verdict = Undecided
	}
	return verdict
}

// Blocking returns the results that keep the verdict from being Ready.
func (rs Results) Blocking(threshold Status) (blocking Results) {
	for _, r := range rs {
		if r.Blocks(threshold) {
			blocking = append(blocking, r)
		}
	}
	return blocking
}
