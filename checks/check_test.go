package checks

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nodeflight/facts"
	"nodeflight/internal/fixture"
)

func TestCatalogueIsWhole(t *testing.T) {
	var seen []string
	for _, check := range Catalogue() {
		if check.Summary == "" || check.Doc == "" || check.Breaks == "" || check.Remedy == "" || check.Plain == "" {
			t.Errorf("%s is not fully documented", check.ID)
		}
		if slices.Contains(seen, check.ID) {
			t.Errorf("%s is listed twice", check.ID)
		}
		for _, cause := range check.After {
			if !slices.Contains(seen, cause) {
				t.Errorf("%s is listed before its cause %s", check.ID, cause)
			}
		}
		for _, source := range check.Reads {
			if !slices.Contains(facts.Sources(), source) {
				t.Errorf("%s reads %s, which is no section", check.ID, source)
			}
		}
		seen = append(seen, check.ID)
	}
}

func TestNothingPassesUnread(t *testing.T) {
	f, needs := facts.Blank(), Needs{Probe: true, AnsibleVersion: "2.20"}
	for _, source := range facts.Sources() {
		f.Unreadable = append(f.Unreadable, facts.Gap{Source: source, Reason: "denied"})
	}
	for _, key := range NeedKeys {
		if err := needs.Require(key.Name, key.Example); err != nil {
			t.Fatal(err)
		}
	}
	for _, check := range All {
		needs.Fail = append(needs.Fail, check.ID)
	}
	for _, r := range Run(f, &needs) {
		if r.Status != Unknown && r.Status != Skip {
			t.Errorf("%s is %s with nothing read: %s", r.ID, r.Status, r.Message)
		}
	}
}

func TestVerdict(t *testing.T) {
	for _, c := range []struct {
		results   Results
		threshold Status
		want      Verdict
	}{
		{Results{{Status: Pass}, {Status: Warn}, {Status: Ignored, Level: Fail}}, Fail, Ready},
		{Results{{Status: Warn}}, Warn, NotReady},
		{Results{{Status: Note}}, Warn, Ready},
		{Results{{Status: Unknown, Level: Fail}}, Fail, Undecided},
		{Results{{Status: Unknown, Level: Warn}}, Fail, Ready},
		{Results{{Status: Unknown, Level: Warn}}, Warn, Undecided},
		{Results{{Status: Unknown, Level: Fail}, {Status: Fail}}, Fail, NotReady},
	} {
		if got := c.results.Verdict(c.threshold); got != c.want {
			t.Errorf("%+v from %s up: got %s, want %s", c.results, c.threshold, got, c.want)
		}
	}
}

func TestShellfKeepsAnyWordText(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", " ", "'", `"`, `\`, "\n", "$(echo x)", "`", "*", "~", "#", "!", "\x1b[2J", "\xff", "é", "{{"}), 0, 6)
		word := strings.Join(pieces.Draw(t, "pieces"), "")
		line := string(Shellf("printf %%s %[1]s  # %[1]s", word))
		out, err := exec.Command("bash", "-c", line).Output()
		if err != nil || string(out) != word || strings.ContainsAny(line, "\n\x1b") {
			t.Fatalf("%s printed %q, %v", line, out, err)
		}
	})
}

func TestVersionOrder(t *testing.T) {
	for _, pair := range [][2]Version{{"2.9", "2.10"}, {"3.10.0-1160.el7", "4.19"}, {"2.7.0", "2.7.1"}, {"2.19.0b1", "2.20"}} {
		if !pair[0].Before(pair[1]) || pair[1].Before(pair[0]) {
			t.Errorf("%s must be before %s", pair[0], pair[1])
		}
	}
	if Version("2.9").Compare("2.9.27") != 0 {
		t.Error("2.9 must cover 2.9.27")
	}
}
