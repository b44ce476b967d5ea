package harness

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// Test runs each scenario and recording in a folder, and those below it, as a parallel subtest: against its golden, the
// invariants and its expectations. A folder with no case fails, and so does a game that has drifted from the folder's
// profile.toml. To approve new rows:
//
//	GOLDIE_UPDATE=1 go test -count=1 ./...
func Test(t *testing.T, game *sim.Game, dir string) {
	t.Helper()
	Config{Game: game}.Test(t, dir)
}

// Test is like the function [Test].
func (c Config) Test(t *testing.T, dir string) {
	t.Helper()
	if c.Game == nil {
		t.Fatal("harness.Test needs a game")
	}
	corpus, err := suite.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	shared := suite.Runner{Opener: &source.Opener{Game: c.Game, Rules: c.Rules}, AllRules: c.AllRules, Update: golden.Updating()}
	for _, note := range append(corpus.Notes(), shared.RulesHint(corpus.Cases, "set Config.AllRules")...) {
		t.Log(note)
	}
	for _, file := range suite.Profiles(corpus.Cases) {
		t.Run(source.ProfileName, func(t *testing.T) { c.checkDrift(t, file) }) // before the cases, which read it
	}
	for _, k := range corpus.Cases {
		t.Run(k.Name, func(t *testing.T) {
			t.Parallel()
			again := finding.Command("go", "test", "-count=1", "-run", runPattern(t.Name()))
			runner := shared
			runner.See, runner.Accept = func(suite.Case, sim.Finding) string { return again }, "GOLDIE_UPDATE=1 "+again
			report(t, runner.Run(t.Context(), k))
		})
	}
}

// checkDrift fails if the game has drifted from a profile. Approving goldens approves the profile too.
func (c Config) checkDrift(t *testing.T, file string) {
	runner := suite.Runner{Opener: &source.Opener{Game: c.Game}}
	result := runner.Drift(t.Context(), file, func(args ...string) string {
		if again := finding.Command("go", "test", "-count=1", "-run", runPattern(t.Name())); slices.Contains(args, "--update") {
			return "GOLDIE_UPDATE=1 " + again
		}
		return ""
	})
	if result.Status == suite.Failed && golden.Updating() {
		if _, err := runner.Opener.Profile(t.Context(), job.ProfileOptions{Dir: file, Update: true}); err != nil {
			t.Fatal(err)
		}
		t.Log("updated " + file + ":\n" + result.Text())
	} else if result.Status != suite.Passed || len(result.Warnings) > 0 {
		report(t, result)
	}
}

func report(t *testing.T, result suite.Result) {
	if result.Status == suite.Failed || result.Status == suite.Broken {
		t.Error("\n" + result.Text())
	} else {
		t.Log(strings.TrimSpace(result.Text()))
	}
}

// runPattern returns the argument of -run that selects one test.
func runPattern(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}
