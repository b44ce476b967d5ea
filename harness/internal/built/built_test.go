//go:build unix

package built_test

import (
	"fmt"
	"testing"

	"github.com/retick/retick/harness/internal/built"
)

func TestAResultIsReadWhetherOrNotItHasFindings(t *testing.T) {
	for script, want := range map[string]string{
		`echo '{"findings": []}'`: "[] <nil>",
		`printf 'the game chatters {\n{\n"findings": [{"rule": "rest"}]}'; exit 1`: "[rest] <nil>",
		`echo 'no such flag' >&2; exit 2`:                                          "[] exit status 2:\nno such flag",
		`echo hello`:                                                               "[] sh gave no result:\nhello",
	} {
		findings, err := built.Program{Command: []string{"sh", "-c", script}}.Run(t.Context(), "case.toml", "rows.jsonl")
		var rules []string
		for _, f := range findings {
			rules = append(rules, f.Rule)
		}
		if got := fmt.Sprint(rules, err); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
