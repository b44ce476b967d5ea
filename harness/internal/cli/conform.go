package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/conform"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/starter"
)

type conformResult struct {
	outcome
	remarks
	Checks []conformCheck `json:"checks"`
}

type conformCheck struct {
	Name string `json:"name"`
	// Status is "passed", "failed" or "not checked".
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

func conformCommand(a *app) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "conform",
		Short: "Check the glue between retick and a mover",
		Long: `Check that units, axes and shapes mean the same to retick and to the game, that its saved state is whole, and that
all that it accepts reaches it: triangles, moving boxes, water, triggers and solid pawns. Run it before you trust a
finding on a new mover. It doesn't judge the movement itself.`,
		Example: a.examples("conform --mover 'node mover.mjs'", "conform --mover ./mover --out glue"),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(a.sets) > 0 {
				return fmt.Errorf("conform runs the game at its default settings, so --set %s would have no effect", a.sets[0])
			}
			results, err := conform.Run(cmd.Context(), a.Game)
			if err != nil {
				return err
			}
			r, err := a.newConformResult(results, out)
			if err != nil {
				return err
			}
			return a.show(r, r.print)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "save the scenarios of the checks that fail in `DIR`")
	return cmd
}

func (a *app) newConformResult(results []conform.Result, out string) (*conformResult, error) {
	r := new(conformResult)
	for _, result := range results {
		check := conformCheck{Name: result.Name, Status: "passed", Reason: result.Skipped}
		if result.Skipped != "" {
			check.Status = "not checked"
		} else if result.Finding != nil {
			see := a.command("conform", "--out", "glue")
			if out != "" {
				file := filepath.Join(out, result.Name+".toml")
				if err := saveNew(file, result.Scenario); err != nil {
					return nil, err
				}
				see = a.command("view", filepath.ToSlash(file), "--out", "report.html")
			}
			check.Status, r.Findings = "failed", slices.Concat(r.Findings, finding.Of(result.Name, see, *result.Finding))
		}
		r.Checks = append(r.Checks, check)
	}
	if a.Game.Warnings != nil {
		r.Warnings = a.Game.Warnings()
	}
	return r, nil
}

// saveNew writes a file, unless it has that text already. It replaces none that has another.
func saveNew(path, text string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	}
	return starter.File{Path: path, Text: []byte(text)}.Write()
}

func (r *conformResult) print(w io.Writer) {
	r.Findings.Print(w)
	for _, c := range r.Checks {
		if c.Reason != "" {
			c.Name += ": " + c.Reason
		}
		fmt.Fprintf(w, "  %-12s %s\n", c.Status, c.Name)
	}
	r.printRemarks(w)
}
