package harness_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
)

const childSearch = "RETICK_TEST_SEARCH"

// TestChildSearch is run by the test below in another process, where it is free to fail.
func TestChildSearch(t *testing.T) {
	always := props.Rule{Name: "always", Watch: func(props.Subject) props.Judge {
		return func(_, _ *sim.Row) *sim.Finding { return &sim.Finding{Message: "it has a row"} }
	}}
	never := props.Rule{Name: "never", Watch: func(props.Subject) props.Judge { return nil }}
	rule := os.Getenv(childSearch)
	if rule == "" {
		t.Skip("run by TestCheckNeverPassesOnNothing")
	}
	config := harness.Config{Game: netcode.NewGame(toy.Mover()), Rules: []props.Rule{always, never}}
	config.Check(t, harness.Search{Cases: 4, Only: []string{rule}})
}

func TestCheckNeverPassesOnNothing(t *testing.T) {
	for _, c := range []struct{ rule, flag, want string }{
		{"always", "-test.short", "it has a row"},
		{"always", "-rapid.checks=0", "no match was run"},
		{"never", "-test.short", "the rule never had nothing to judge"},
	} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChildSearch$", c.flag)
		cmd.Env = append(os.Environ(), childSearch+"="+c.rule)
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), c.want) {
			t.Errorf("%s with %s: want a failure with %q, got %v\n%s", c.rule, c.flag, c.want, err, out)
		}
	}
}
