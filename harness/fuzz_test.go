package harness_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

func TestReferenceGameKeepsTheInvariants(t *testing.T) {
	harness.Check(t, reference.Game(), harness.Search{Cases: 300})
}

func FuzzReferenceGame(f *testing.F) { harness.Fuzz(f, reference.Game(), harness.Search{}) }

var neverFalls = harness.Config{Game: reference.Game(), Rules: []props.Rule{{Name: "never-falls", Watch: func(props.Subject) props.Judge {
	return func(_, row *sim.Row) *sim.Finding {
		if row.Role == sim.Authority && row.Mode == sim.Falling {
			return &sim.Finding{Message: "it falls"}
		}
		return nil
	}
}}}}

// failingOut is set for the process in which the two tests below are meant to fail.
const failingOut = "RETICK_TEST_FAILING_OUT"

func failingSearch(tb testing.TB) harness.Search {
	if os.Getenv(failingOut) == "" {
		tb.Skip("run by TestSearchesFailWithAShrunkScenario")
	}
	return harness.Search{Only: []string{"never-falls"}, Out: os.Getenv(failingOut)}
}

func TestFailingCheck(t *testing.T) { neverFalls.Check(t, failingSearch(t)) }

func FuzzFailing(f *testing.F) { neverFalls.Fuzz(f, failingSearch(f)) }

func TestSearchesFailWithAShrunkScenario(t *testing.T) {
	for _, name := range []string{"TestFailingCheck", "FuzzFailing"} {
		dir := t.TempDir()
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+name+"$")
		cmd.Env = append(os.Environ(), failingOut+"="+dir)
		out, err := cmd.CombinedOutput()
		saved, _ := os.ReadFile(filepath.Join(dir, "never-falls-authority.toml"))
		if name == "TestFailingCheck" && strings.Count(string(out), "[[player]]") != 1 {
			t.Errorf("the scenario is not printed once:\n%s", out)
		}
		// With no floor, a pawn falls at once.
		if err == nil || !strings.Contains(string(out), "signature never-falls/authority") || strings.Contains(string(out), "flaky") ||
			!strings.Contains(string(saved), "seconds = 0.1\n") || strings.Contains(string(saved), "[[box]]") {
			t.Errorf("%s ended with %v, saved\n%s\nand printed\n%s", name, err, saved, out)
		}
	}
}

func TestCheckPassesOverKnownFindings(t *testing.T) {
	neverFalls.Check(t, harness.Search{Cases: 10, Only: []string{"never-falls"}, Known: []string{"never-falls/authority"}})
}

func TestCheckWaivesARuleInEveryMatch(t *testing.T) {
	neverFalls.Check(t, harness.Search{Cases: 10, Adjust: map[string]sim.RuleOptions{"never-falls": {Waive: "it jumps"}}})
}
