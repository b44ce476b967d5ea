package props_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/rows"
	"github.com/retick/retick/sim/scenario"
)

// In each log something near the pawn, or a field that is missing, could seem to excuse the fault.
func TestPlainFaultsInLogsAreFound(t *testing.T) {
	for name, family := range map[string]string{
		"teleport-near-a-pawn": "speed-cap/too-far/authority",
		"inside-a-wall":        "no-penetration/left-inside/authority",
		"dead-stop-on-a-ramp":  "response/too-slow/authority",
		"proxy-stutters":       "proxy-follows/bad-smoothing/simulated",
		"rider-drifts":         "rest/creeping/authority",
	} {
		t.Run(name, func(t *testing.T) {
			report, err := judgePackedLog("testdata/verdicts/" + name)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(report.Findings, func(f sim.Finding) bool { return f.Family() == family }) {
				t.Errorf("no finding is of %s: %v", family, report.Findings)
			}
		})
	}
}

// judgePackedLog applies all rules to STEM.jsonl.gz, in the scenario STEM.toml.
func judgePackedLog(stem string) (*props.Report, error) {
	game := reference.Game()
	sc, err := scenario.Load(stem+".toml", game)
	if err != nil {
		return nil, err
	}
	checker, err := props.NewChecker(game, sc, props.Options{AllRules: true})
	if err != nil {
		return nil, err
	}
	packed, err := os.ReadFile(stem + ".jsonl.gz")
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	log, err := rows.NewReader(text, stem+".jsonl", rows.Options{})
	for err == nil {
		var row *sim.Row
		if row, err = log.Read(); err == nil {
			err = checker.WriteRow(row)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return checker.Finish(err)
}
