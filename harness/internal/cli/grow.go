package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
)

type growResult struct {
	outcome
	Added      []addition `json:"added"`
	Candidates int        `json:"candidates"`
	// Before and After count the features that the corpus reaches.
	Before   int            `json:"before"`
	After    int            `json:"after"`
	Rejected map[string]int `json:"rejected"`
	More     bool           `json:"more"`
	Error    string         `json:"error,omitempty"`

	// fuzz is the command that reports what the rejected cases break.
	fuzz string
}

type addition struct {
	File     string   `json:"file"`
	Adds     []string `json:"adds"`
	Features int      `json:"features"`
	search.Size
}

func growCommand(a *app) *cobra.Command {
	var o job.GrowOptions
	cmd := &cobra.Command{
		Use:   "grow [DIR]",
		Short: "Add the fewest generated cases that reach what a corpus doesn't",
		Long: `Generate cases as fuzz does, and see which reach modes, contacts, inputs and events that no scenario in DIR reaches.
Shrink the fewest of those to what they add, and save them with their goldens. A case that breaks a rule is never added.

The goldens approve what the game does today. DIR is "corpus" unless it is given, and is made if need be.`,
		Example: a.examples("grow", "grow corpus --cases 300 --mover 'node walker.js'", "grow corpus --seed 2 --most 20"),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if given := cmd.Flags().Changed; o.Most <= 0 || given("cases") && o.Cases <= 0 || given("for") && o.For <= 0 {
				return errors.New("--cases, --for and --most must be above zero")
			}
			if err := checkWorkers(o.Workers); err != nil {
				return err
			}
			bar := a.progress("growing", -1)
			o.Dir, o.Progress = append(args, defaultCorpus)[0], func(p fuzz.Progress) {
				if p.Shrinking {
					bar.Describe("chosen " + count(p.Found, "case"))
				} else if p.Cases%50 == 0 {
					bar.Describe("tried " + count(p.Cases, "case"))
				}
			}
			grown, err := search.Grow(cmd.Context(), a.opener(), o)
			if _ = bar.Finish(); grown == nil {
				return err
			}
			r := a.growResult(o.Seed, grown)
			r.Error = messageOf(cmp.Or(err, search.WhyNoGrowth(grown)))
			return failure(r.Error, a.show(r, r.print))
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&o.Cases, "cases", 0, "choose among `N` generated cases (default 1500)")
	flags.Var((*seconds)(&o.For), "for", "generate cases for this `TIME` at most")
	flags.Uint64Var(&o.Seed, "seed", 1, "pick the cases by `N`")
	flags.IntVar(&o.Most, "most", 150, "add at most `N` cases")
	flags.IntVar(&o.Workers, "workers", 0, "run `N` cases at once (default one for each core)")
	return cmd
}

func (a *app) growResult(seed uint64, g *job.Grown) *growResult {
	r := &growResult{
		Added: []addition{}, Candidates: g.Candidates, Before: g.Before, After: g.After, Rejected: g.Rejected, More: g.More,
		fuzz: a.command("fuzz", "--seed", strconv.FormatUint(seed, 10), "--cases", strconv.Itoa(g.Candidates)),
	}
	for i, added := range g.Added {
		r.Added = append(r.Added, addition{filepath.ToSlash(g.Files[i]), added.Adds, added.Features, search.SizeOf(added.Scenario)})
	}
	return r
}

func (r *growResult) print(w io.Writer) {
	for _, a := range r.Added {
		fmt.Fprintf(w, "added %s  %v\n", finding.Printable(a.File), a.Size)
		fmt.Fprintf(w, "  reaches %s (%s)\n", finding.Printable(strings.Join(a.Adds, "; ")), count(a.Features, "new feature"))
	}
	fmt.Fprintf(w, "%s added, of %s generated; the corpus reaches %s, up from %s\n", count(len(r.Added), "case"),
		finding.Grouped(int64(r.Candidates)), count(r.After, "feature"), finding.Grouped(int64(r.Before)))
	if r.More {
		fmt.Fprintf(w, "  %-12s there is more to add: run it again, or raise --most\n", "note")
	}
	for _, family := range slices.Sorted(maps.Keys(r.Rejected)) {
		fmt.Fprintf(w, "  %-12s %s, for %s\n", "left out", count(r.Rejected[family], "case"), finding.Printable(family))
	}
	if len(r.Rejected) > 0 {
		fmt.Fprintf(w, "  %-12s %s\n", "see them", finding.Printable(r.fuzz))
	}
}
