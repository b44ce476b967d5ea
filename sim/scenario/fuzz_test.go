package scenario

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

var (
	placed = regexp.MustCompile(`^s\.toml:\d+: `)
	// leavesFolder keeps the fuzzer from wandering over the machine's files.
	leavesFolder = regexp.MustCompile(`[/\\]|\.\.`)
)

// FuzzParse checks that a file is refused with its line, or else survives being written.
func FuzzParse(f *testing.F) {
	sc := loadEverything(f)
	sc.Players[0].Name, sc.KnownFailure.Reason = "a", "why"
	everything, err := Marshal(sc, fullGame())
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(everything))
	for _, file := range badFiles(f) {
		if text, _, ok := strings.Cut(string(file.Data), "# error"); ok {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if leavesFolder.Match(textfile.Clean([]byte(text))) {
			t.Skip()
		}
		sc, err := Parse("s.toml", []byte(text), fullGame())
		if err == nil {
			wantRoundTrip(t, sc)
		} else if !placed.MatchString(err.Error()) {
			t.Errorf("the error has no place: %v", err)
		}
	})
}

func FuzzOverride(f *testing.F) {
	for _, set := range []string{"seconds=2", "player.*.link.up.loss=0.5", "body.car.at=[1,2,3]", "rules.*.x=1", "tolerance.*=1"} {
		f.Add(set)
	}
	sc := loadEverything(f)
	f.Fuzz(func(t *testing.T, set string) {
		if leavesFolder.MatchString(set) {
			t.Skip()
		}
		if changed, err := Override(sc, fullGame(), set); err == nil {
			wantRoundTrip(t, changed)
		}
	})
}

func FuzzInputFile(f *testing.F) {
	f.Add("time,forward,right,yaw,jump,crouch,walk\n0,1,0,90,0,0,0\n0.5,1,-1,91.5,1,0,0\n")
	f.Add("Run\nTime;Gear;Sprint\n0,5;reverse;TRUE\n1;;\n")
	f.Fuzz(func(t *testing.T, text string) {
		s := schema{fullGame(), &files{}}
		cues, err := s.files.readScript(textfile.Decode(strings.NewReader(text)), "in.csv", s.cue())
		if err == nil {
			wantRoundTrip(t, &sim.Scenario{Duration: time.Second, Level: &sim.Level{}, Players: []sim.Player{{Name: "a", Script: cues}}})
		} else if !strings.HasPrefix(err.Error(), "in.csv") {
			t.Errorf("the error has no place: %v", err)
		}
	})
}
