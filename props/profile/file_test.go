package profile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/props/internal/testmover"
	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
)

func parse(t *testing.T, text string) *profile.Profile {
	t.Helper()
	p, err := profile.Parse("p.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAFileHoldsTheWholeProfile(t *testing.T) {
	p := measure(t, testmover.Game(testmover.Families["blocks"]), sim.Settings{"gravity": 1200}).Profile
	p.Waivers = []sim.Waiver{{Rule: "rest", When: []string{"corner"}, UpTo: 3, Reason: "it is meant"}}
	read := parse(t, string(p.Marshal()))
	if !slices.Equal(read.Figures(), p.Figures()) || read.Tuning["gravity"] != 1200 || len(read.Waivers) != 1 || read.Waivers[0].UpTo != 3 {
		t.Errorf("read back as:\n%s", read.Marshal())
	}
}

func TestDrift(t *testing.T) {
	old := parse(t, "jump_peak = 90\ntop_speed = 600\nstays_inside = false\n")
	var got []string
	for _, c := range old.Drift(parse(t, "jump_peak = 84\ntop_speed = 605\nstays_inside = true\ngravity = 1\n")) {
		got = append(got, c.Text)
	}
	// Under 1% is no drift, and a figure that the file leaves out is free.
	if want := []string{"jump peak 90 → 84 cm", "stays inside false → true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRewriteKeepsWhatAPersonWrote(t *testing.T) {
	const old = "# ours\njump_peak = 90 # agreed with design\n\n[[waive]]\nrule = \"rest\"\nreason = \"it is meant\"\n"
	got, err := parse(t, "jump_peak = 84\ngravity = 980\n").Rewrite("p.toml", []byte(old))
	if want := strings.Replace(old, "90", "84", 1); err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

var badFiles = map[string]string{
	"\njump_peek = 90":     `p.toml:2: a profile has no key "jump_peek"; the nearest is "jump_peak"`,
	`gravity = "980 cm"`:   "p.toml:1: gravity must be a number",
	"gravity = -1":         "gravity must be from 0",
	"gravity = nan":        "gravity must be from 0",
	"grounded_late = 50":   "grounded_late must be from 0 to 3 ticks",
	"air_jumps = 100":      "air_jumps must be from 0 to 3",
	"stays_inside = 1":     "stays_inside must be true or false",
	"tuning = 3":           "tuning must be a table",
	"gravity = = 1":        "p.toml:1",
	"[[waive]]\nup_to = 1": "rule",
}

func TestBadFiles(t *testing.T) {
	for text, want := range badFiles {
		if _, err := profile.Parse("p.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("game = \"g\"\ntuning = {gravity = 2}\ntop_speed = 600\nspeed_with_sprint = 700\nstays_inside = true\n")
	for text := range badFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := profile.Parse("p.toml", []byte(text)); err == nil {
			if _, err := p.Rewrite("p.toml", []byte(text)); err != nil {
				t.Errorf("it can't be rewritten: %v", err)
			}
		}
	})
}
