package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/internal/tools/apilist"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim/reference"
)

// TestAPIIsAsListed compares all that programs can depend on with api.txt. An update only ever adds lines: a line
// that has gone is a broken promise, and is removed by hand or not at all.
func TestAPIIsAsListed(t *testing.T) {
	const root, listing = "../../..", "../../../api.txt"
	now, err := apilist.Of(root)
	if err != nil {
		t.Fatal(err)
	}
	now = slices.Concat(now, flagLines((&app{}).root()), nameLines())
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '\r' })
	for _, line := range listed {
		if !slices.Contains(now, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
	added := slices.DeleteFunc(now, func(line string) bool { return slices.Contains(listed, line) })
	if golden.Updating() {
		all := slices.Compact(slices.Sorted(slices.Values(append(listed, added...))))
		if err := os.WriteFile(listing, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(added) > 0 {
		t.Errorf("new, and a promise for good once listed by GOLDIE_UPDATE=1:\n%s", strings.Join(added, "\n"))
	}
}

func flagLines(cmd *cobra.Command) []string {
	lines := []string{"command: " + cmd.Name()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("command: %s --%s", cmd.Name(), f.Name))
	})
	for _, sub := range cmd.Commands() {
		lines = append(lines, flagLines(sub)...)
	}
	return lines
}

func nameLines() (lines []string) {
	for _, s := range reference.Game().Settings {
		lines = append(lines, "setting: tuning."+s.Name)
	}
	for _, rule := range props.Rules() {
		lines = append(lines, "rule: "+rule.Name)
		for _, s := range rule.Settings {
			lines = append(lines, "rule: "+rule.Name+"."+s.Name)
		}
	}
	return lines
}
