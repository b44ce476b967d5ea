package report

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

// ledge has a pawn run off a ledge, and land 2 m lower.
const ledge = `seconds = 1.5
box = [{min = [-500, -300, -220], max = [2000, 300, -200]}, {min = [-500, -300, -200], max = [200, 300, 0]}]
player = [{name = "a", at = [0, 0, 2.15], script = [{time = 0, forward = 1}]}]
`

func write(t testing.TB, j *Job, cases Cases) (index string, _ error) {
	t.Helper()
	folder, err := NewFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return folder.Write(t.Context(), j, cases)
}

func generated(game *sim.Game) Cases { return Generated(&source.Opener{Game: game}, nil, nil) }

func failureOf(name, rule string, size float64, unit string, cases int) Failure {
	f := sim.Finding{Rule: rule, Size: size, Unit: unit}
	return Failure{Finding: finding.Finding{Case: name, Finding: f}, Cases: cases, Worst: size, WorstUnit: unit, Scenario: ledge}
}

func TestGroupsGoBySignatureAndTheWorstComeFirst(t *testing.T) {
	var got []string
	for _, g := range groupsOf([]Failure{
		failureOf("a", "rest", 2, "cm", 1), failureOf("b", "rare", 5, "cm", 1), failureOf("c", "rest", 5, "cm", 7), failureOf("c", "rest", 3, "cm", 7),
		failureOf("d", "late", 0.2, "s", 1), failureOf("e", "crash", 0, "", 1), failureOf("f", "rest", 0.1, "cm", 900),
	}) {
		line := g.Signature + " in " + finding.Count(g.Cases, "case") + ":"
		for _, m := range g.Members {
			line += " " + m.Case
		}
		got = append(got, line)
	}
	// A hundredth of a second weighs as much as a centimetre, and of two equals the more common leads.
	want := []string{"crash in 1 case: e", "late/medium in 1 case: d", "rest/small in 8 cases: c c a", "rare/small in 1 case: b", "rest/tiny in 900 cases: f"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAReportStaysInItsFolder(t *testing.T) {
	j := &Job{}
	for _, name := range []string{"../up", "up", "UP", "index", "</code><u>", ""} {
		j.Failures = append(j.Failures, failureOf(name, "r", 0, "", 1))
	}
	path, err := write(t, j, generated(reference.Game()))
	index, _ := os.ReadFile(path)
	files, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.html"))
	if err != nil || len(files) != 7 || bytes.Contains(index, []byte("<u>")) || bytes.Count(index, []byte(`href="view`)) != 6 {
		t.Errorf("error %v, files %q", err, files)
	}
}

func TestAFindingWhosePageFailsIsStillListed(t *testing.T) {
	j := &Job{Failures: []Failure{failureOf("gone", "r", 0, "", 1)}}
	path, err := write(t, j, Cases{Open: func(context.Context, Failure) (*source.Source, error) { return nil, errors.New("no such mesh") }})
	if index, _ := os.ReadFile(path); err == nil || !strings.Contains(string(index), "No page: no such mesh") {
		t.Errorf("error %v, index %q", err, path)
	}
}
