package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/tools/planted"
)

const root = "../../../.."

func TestTheRightStepsAreThoseThatRunThePatchedFunction(t *testing.T) {
	table, err := loadSteps()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		file, old string
		want      []string
	}{
		{"sim/pawn/walls.go", "func limitLift(", []string{"falling"}},
		{"sim/pawn/walls.go", "func clip(", []string{"step 4, hit wall", "proxy 3, hit wall", "falling", "swimming", "flying"}},
		{"sim/pawn/walk.go", "func (m *motion) walk(", nil},
	} {
		if got, err := table.running(root, planted.Bug{File: c.file, Old: c.old}); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", c.old, got, err)
		}
	}
}

func TestTheTableNamesOnlyCodeAndGroupsThatExist(t *testing.T) {
	table, err := loadSteps()
	if err != nil {
		t.Fatal(err)
	}
	for key, steps := range table.Code {
		name, function, _ := strings.Cut(key, " ")
		_, err := os.Stat(filepath.Join(root, name))
		text, _ := os.ReadFile(filepath.Join(root, name)) // a folder has none
		if err != nil || function != "" && !strings.Contains(string(text), " "+function+"(") {
			t.Errorf("there is no %s", key)
		}
		for _, step := range steps {
			if len(table.expand([]string{step})) == 0 {
				t.Errorf("%s: there is no group %s", key, step)
			}
		}
	}
}

func TestABugThatChangesNoRowIsNeitherFoundNorMissed(t *testing.T) {
	var tally table
	for _, c := range []catch{{Reply: planted.Reply{Signature: "rest"}, changed: -1}, {changed: 3}, {changed: -1}, {changed: 0}} {
		tally.verdict(planted.Bug{Name: "bug"}, c)
	}
	if tally.found != 1 || tally.tried != 3 || tally.idle != 1 {
		t.Errorf("%+v", tally)
	}
}

func TestOnlyABugWithACaseIsScored(t *testing.T) {
	var s score
	for _, b := range []blame{{}, {step: "jump"}, {step: "falling", right: true}, {step: "crouch", right: true, labelled: true}} {
		s.add(b)
	}
	if got := s.String(); got != "2 of 3 (1 by the label)" {
		t.Error(got)
	}
}

func TestAnUnknownBugIsRefused(t *testing.T) {
	if _, err := choose([]string{"bugs"}, []string{soundName, "no-such-bug"}); err == nil || !strings.Contains(err.Error(), `"no-such-bug"`) {
		t.Errorf("got %v", err)
	}
}
