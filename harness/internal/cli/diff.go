package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
)

type diffFlags struct {
	window
	node, entity, by, scenario string
	nodes, tolerances          []string
	logs                       logFlags
}

type diffResult struct {
	outcome
	remarks
	A    string `json:"a"`
	B    string `json:"b"`
	By   string `json:"by"`
	Rows int64  `json:"rows"`
	// Unpaired counts the rows that were left out because the other side has none to match.
	Unpaired int64           `json:"unpaired"`
	Change   *finding.Change `json:"change,omitempty"`
	Tracks   []track         `json:"tracks,omitempty"`
	Largest  *job.Gap        `json:"largest,omitempty"`
	Growth   []job.Sample    `json:"growth,omitempty"`
}

func diffCommand(a *app) *cobra.Command {
	var flags diffFlags
	cmd := &cobra.Command{
		Use:   "diff A [B]",
		Short: "Compare two sources, or two nodes' views of a pawn",
		Long: `Compare the rows of two sources: the first difference, the largest, how it grows, and whether it heals.
A is what is wanted.

With --nodes, compare two nodes' views of the same pawns, from one source or two. Rows are then lined up by move, so
latency is not taken for error; a proxy is compared at its snapshots. One source with --set is compared with itself
without. A log is compared in the fields and at the times that both sides have, and must not end early.

Between nodes only position, velocity, rotation, mode, height and the game's own fields count. A log may have its times
rounded to a millisecond, and may end two of its intervals before the other side. Against a log or a golden, the
scenario's tolerances apply unless --tolerance is given; otherwise every bit counts. If no two rows line up, the exit
status is 2.`,
		Example: a.examples("diff monday.rtk tuesday.rtk", "diff match.rtk --nodes server,alice", "diff stairs.toml --set tuning.max_step=20",
			"diff server.csv client.csv --engine unreal --nodes server,client --tolerance 0.01"),
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, names []string) error {
			if err := flags.check(cmd); err != nil {
				return err
			}
			r, err := a.diff(cmd.Context(), names, &flags)
			if err != nil {
				return err
			}
			return a.show(r, r.print)
		},
	}
	f := cmd.Flags()
	f.StringVar(&flags.node, "node", "", "compare only the node `N`")
	f.StringVar(&flags.entity, "entity", "", "compare only the entity `E`")
	f.StringSliceVar(&flags.nodes, "nodes", nil, "compare the views of two nodes, as `A,B`")
	f.StringVar(&flags.by, "by", "", "line rows up by `KEY`: time, or move; move is the default with --nodes")
	f.StringArrayVar(&flags.tolerances, "tolerance", nil, "let every number differ by `N`, or a field by FIELD=N; repeatable")
	f.StringVar(&flags.scenario, "scenario", "", "the scenario `FILE` that a log was played in")
	flags.addFlags(cmd)
	flags.logs.addFlags(cmd)
	return cmd
}

func (a *app) diff(ctx context.Context, names []string, flags *diffFlags) (*diffResult, error) {
	options, err := flags.options()
	if err != nil {
		return nil, err
	}
	want, got, err := a.openDiffSides(ctx, names, flags)
	if err != nil {
		return nil, err
	}
	defer want.Close()
	defer got.Close()
	d, err := diff.Sources(ctx, want, got, options)
	if err != nil {
		return nil, err
	}
	r := &diffResult{
		remarks: remarks(d.Remarks), A: diff.WantedName(want, options), B: got.Name, By: "time", Rows: d.Compared.Rows, Unpaired: d.Unpaired,
		Change: finding.ChangeOf(d.Compared), Tracks: differingTracks(d.Compared), Largest: d.Largest, Growth: d.Growth,
	}
	if options.ByMove {
		r.By = "move"
	}
	if len(flags.nodes) == 2 {
		r.B += " on " + flags.nodes[1]
	}
	r.Findings = finding.Of(r.B, a.command(slices.Concat([]string{"diff"}, names, flags.args())...), d.Findings...)
	return r, nil
}

// openDiffSides gives no wanted side for one name.
func (a *app) openDiffSides(ctx context.Context, names []string, flags *diffFlags) (want, got *source.Source, err error) {
	if flags.scenario != "" && !slices.ContainsFunc(names, isLog) {
		return nil, nil, errors.New("--scenario is for a log, and none is given")
	}
	var options [2]job.OpenOptions
	for i, name := range names {
		if isLog(name) {
			options[i].Scenario = flags.scenario
		}
	}
	if len(names) == 1 {
		got, err = a.openRows(ctx, names, &flags.logs, options[0])
		return nil, got, err
	}
	pair, err := a.openPair(ctx, [2][]string{names[:1], names[1:]}, &flags.logs, options)
	return pair[0], pair[1], err
}

func (f *diffFlags) options() (job.DiffOptions, error) {
	o := job.DiffOptions{WantNode: f.node, GotNode: f.node, Entity: f.entity, From: f.From, To: f.To}
	switch {
	case len(f.nodes) == 2 && f.node == "":
		o.WantNode, o.GotNode, o.ByMove = f.nodes[0], f.nodes[1], f.by != "time"
	case len(f.nodes) > 0:
		return o, errors.New("--nodes takes two names, as in --nodes server,alice, and can't go with --node")
	default:
		o.ByMove = f.by == "move"
	}
	if !slices.Contains([]string{"", "time", "move"}, f.by) {
		return o, fmt.Errorf("--by must be time or move, not %q", f.by)
	}
	return withTolerances(o, f.tolerances)
}

// withTolerances reads the values of --tolerance into the options.
func withTolerances(o job.DiffOptions, values []string) (job.DiffOptions, error) {
	o.Tolerances = map[string]float64{}
	for _, given := range values {
		field, number, named := strings.Cut(given, "=")
		var err error
		if named {
			o.Tolerances[field], err = strconv.ParseFloat(number, 64)
		} else {
			o.Tolerance, err = strconv.ParseFloat(given, 64)
		}
		if err != nil {
			return o, fmt.Errorf("--tolerance %s: give a number that isn't negative, or FIELD=NUMBER", given)
		}
	}
	return o, nil
}

func (f *diffFlags) args() []string {
	args := append(f.window.args(), f.logs.args()...)
	for _, flag := range [][2]string{{"node", f.node}, {"entity", f.entity}, {"nodes", strings.Join(f.nodes, ",")}, {"by", f.by}, {"scenario", f.scenario}} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0], flag[1])
		}
	}
	for _, tolerance := range f.tolerances {
		args = append(args, "--tolerance", tolerance)
	}
	return args
}

func (r *diffResult) print(w io.Writer) {
	if r.Findings.Print(w); !r.failed() {
		fmt.Fprint(w, finding.Printable(fmt.Sprintf("ok   %s agrees with %s; %s compared by %s\n", r.B, r.A, count(r.Rows, "row"), r.By)))
	}
	if g := r.Largest; g != nil {
		fmt.Fprint(w, finding.Printable(fmt.Sprintf("  %-8s %s at tick %d (%.3f s) on %s, %s %q: want %.3f, got %.3f\n",
			"largest", finding.Distance(g.Distance), g.Tick, g.Time, g.Node, g.Role, g.Entity, g.Want, g.Got)))
	}
	var growth []string
	for _, s := range r.Growth {
		growth = append(growth, fmt.Sprintf("%s at %.3f s", finding.Distance(s.Distance), s.Time))
	}
	if growth != nil {
		fmt.Fprintf(w, "  %-8s %s\n", "growth", strings.Join(growth, ", "))
	}
	printTracks(w, r.Tracks)
	if r.Unpaired > 0 {
		fmt.Fprintf(w, "note %s had none on the other side to be compared with\n", count(r.Unpaired, "row"))
	}
	r.printRemarks(w)
}
