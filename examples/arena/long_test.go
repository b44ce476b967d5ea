//go:build long

package arena_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/internal/tools/planted"
)

// TestLongPlantedBugsAreFound plants each bug twice: alone, and beside an older bug that breaks the same rule and whose
// findings are known.
func TestLongPlantedBugsAreFound(t *testing.T) {
	older := map[string]planted.Bug{}
	known := map[string]string{}
	for _, bug := range load(t, "known.toml") {
		program, out := build(t, bug), t.TempDir()
		if len(fuzz(t, program, out, "--rule", bug.Name)) == 0 {
			t.Fatalf("the older bug of %s is not found", bug.Name)
		}
		// So whatever is new on these cases comes from the second bug.
		if rules := fuzz(t, program, t.TempDir(), "--known", out, "--rule", bug.Name); len(rules) > 0 {
			t.Fatalf("the findings of the older bug of %s are not all known: %v", bug.Name, rules)
		}
		older[bug.Name], known[bug.Name] = bug, out
	}
	for _, bug := range load(t, "bugs.toml") {
		t.Run(bug.Name, func(t *testing.T) {
			t.Parallel()
			rules := fuzz(t, build(t, bug), t.TempDir(), "--first")
			if len(rules) == 0 {
				t.Fatal("not found:", bug.About)
			}
			rule := rules[0]
			if known[rule] == "" {
				t.Fatal("known.toml has no bug for", rule)
			}
			if len(fuzz(t, build(t, bug, older[rule]), t.TempDir(), "--first", "--known", known[rule], "--rule", rule)) == 0 {
				t.Errorf("it hides behind the known findings of %s", rule)
			}
		})
	}
}

func TestLongOtherSoundNetcodeGivesNoFinding(t *testing.T) {
	variants := map[string][]planted.Bug{}
	for _, patch := range load(t, "variants.toml") {
		name, _, _ := strings.Cut(patch.Name, ".")
		variants[name] = append(variants[name], patch)
	}
	for name, patches := range variants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if rules := fuzz(t, build(t, patches...), t.TempDir()); len(rules) > 0 {
				t.Error("it breaks", rules)
			}
		})
	}
}

func load(t *testing.T, name string) []planted.Bug {
	t.Helper()
	bugs, err := planted.Load(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return bugs
}

// build returns the path of the arena's program with the patches in it.
func build(t *testing.T, patches ...planted.Bug) string {
	t.Helper()
	root, err := filepath.Abs(".")
	if err != nil {
		t.Fatal(err)
	}
	program, err := planted.Builder{Root: root, Dir: t.TempDir()}.Build(t.Context(), "./cmd/arena", patches[0], patches[1:]...)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// fuzz runs the same cases each time, saves the new findings in out, and returns their rules.
func fuzz(t *testing.T, program, out string, flags ...string) (rules []string) {
	t.Helper()
	args := append([]string{"fuzz", "--seed", "1", "--cases", "200", "--shrink-for", "1s", "--json", "--out", out}, flags...)
	output, runErr := exec.CommandContext(t.Context(), program, args...).Output()
	var result struct {
		Cases    int
		Findings []struct{ Rule, Message string }
	}
	if err := json.Unmarshal(output, &result); err != nil || result.Cases == 0 {
		t.Fatalf("fuzz: %v, %v\n%s", runErr, err, output)
	}
	for _, finding := range result.Findings {
		t.Logf("%s: %s", finding.Rule, finding.Message)
		rules = append(rules, finding.Rule)
	}
	return rules
}
