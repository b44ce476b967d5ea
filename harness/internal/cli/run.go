package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props"
)

// verdict is what the rules made of one match.
type verdict struct {
	outcome
	Case string `json:"case"`
	Rows int64  `json:"rows"`
	// Omitted counts the findings past the most that are kept.
	Omitted int           `json:"omitted,omitempty"`
	Rules   finding.Rules `json:"rules"`
	remarks
	// Warning has all the warnings in one line.
	Warning string `json:"warning,omitempty"`
}

type runResult struct {
	outcome
	Rows    int64     `json:"rows"`
	Results []verdict `json:"results"`
}

func runCommand(a *app) *cobra.Command {
	var dump string
	cmd := &cobra.Command{
		Use:   "run SCENARIO...",
		Short: "Simulate scenarios, and check invariants and expectations",
		Long: `Simulate each scenario, and check every invariant and the scenario's expectations. No golden is involved.
A recording may stand for a scenario: it is replayed, linked where it can be.

It lists each rule with the rows that it judged, in brackets, and those that it passed over and why. In JSON, each entry
of "rules" has "rows" and "passed_over". A known failure is reported like any other finding.`,
		Example: a.examples("run corpus/first.toml", "run stairs.toml --set tuning.max_step=20 --dump rows.csv"),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			if dump != "" && len(names) > 1 {
				return errors.New("--dump takes the rows of one scenario, since those of several could not be told apart")
			}
			var r runResult
			for _, name := range names {
				v, err := a.run(cmd.Context(), name, dump)
				if err != nil {
					return err
				}
				r.Findings, r.Rows, r.Results = append(r.Findings, v.Findings...), r.Rows+v.Rows, append(r.Results, v)
			}
			return a.show(r, r.print)
		},
	}
	cmd.Flags().StringVar(&dump, "dump", "", "write the rows to `FILE`: CSV if it ends in .csv, else JSON Lines")
	return cmd
}

func (a *app) run(ctx context.Context, name, dump string) (verdict, error) {
	src, err := a.open(ctx, name, job.AsTested)
	if err != nil {
		return verdict{}, err
	}
	defer src.Close()
	file, err := createRowsFile("--dump", dump, src)
	if err != nil {
		return verdict{}, err
	}
	defer file.Close()
	v, err := a.judge(ctx, src, job.JudgeOptions{Sinks: file.sinks()}, "run", name)
	if err != nil {
		return v, err
	}
	return v, file.Commit()
}

// judge shows progress while it judges. The arguments are those of a command that does so again, for see.
func (a *app) judge(ctx context.Context, src *source.Source, options job.JudgeOptions, again ...string) (verdict, error) {
	bar := a.matchBar(src)
	defer bar.Close()
	options.Sinks = append(options.Sinks, bar)
	judged, err := src.Judge(ctx, options)
	if err != nil {
		return verdict{}, err
	}
	return a.newVerdict(src.Name, judged, again...), nil
}

func (a *app) newVerdict(name string, v *job.Verdict, again ...string) verdict {
	return verdict{
		outcome: a.found(name, v.WorstFirst(), again...), remarks: remarks(v.Remarks), Warning: strings.Join(v.Warnings, "; "),
		Case: name, Rows: v.Rows, Omitted: v.Omitted, Rules: finding.RulesOf(&v.Report),
	}
}

func (v verdict) print(w io.Writer) {
	v.printBriefly(w)
	v.printRemarks(w)
	v.Rules.Print(w)
}

func (v verdict) printBriefly(w io.Writer) {
	v.Findings.Print(w)
	if v.Omitted > 0 {
		fmt.Fprintf(w, "and %s\n", count(v.Omitted, "more finding"))
	}
	word, held := "ok  ", count(len(v.Rules.With(props.Passed)), "rule")+" held"
	if v.failed() {
		word, held = "    ", fmt.Sprintf("%s, %d broken", held, len(v.Rules.With(props.Failed)))
	}
	if n := len(v.Warnings); n > 0 {
		held += "; " + count(n, "warning")
	}
	fmt.Fprintf(w, "%s %s  %s checked; %s\n", word, finding.Printable(v.Case), count(v.Rows, "row"), held)
}

func (r runResult) print(w io.Writer) {
	failed := 0
	for _, v := range r.Results {
		if v.print(w); v.failed() {
			failed++
		}
	}
	if len(r.Results) > 1 {
		fmt.Fprintf(w, "\n%s: %d passed, %d failed\n", count(len(r.Results), "scenario"), len(r.Results)-failed, failed)
	}
}
