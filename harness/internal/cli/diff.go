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
	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/internal/rowfield"
)

type diffFlags struct {
	window
	node, entity, by, scenario string
	nodes, tolerances          []string
	logs                       logFlags
}

type diffResult struct {
	outcome
	A    string `json:"a"`
	B    string `json:"b"`
	By   string `json:"by"`
	Rows int64  `json:"rows"`
	// Unpaired counts the rows that were left out because the other side has none to match.
	Unpaired int64           `json:"unpaired"`
	Change   *finding.Change `json:"change,omitempty"`
	Tracks   []track         `json:"tracks,omitempty"`
	Growth   []diff.Sample   `json:"growth,omitempty"`
}

func diffCommand(a *app) *cobra.Command {
	var flags diffFlags
	cmd := &cobra.Command{
		Use:   "diff A [B]",
		Short: "Compare two sources, or two nodes' views of a pawn",
		Long: `Compare the rows of two sources: the first difference, how it grows, and whether it heals. A is what is wanted.

With --nodes, compare two nodes' views of the same pawns, from one source or two. Rows are then lined up by move, so
latency is not taken for error; a proxy is compared at its snapshots. One source with --set is compared with itself
without. A log is compared in the fields that both sides have.`,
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
	if len(names) == 1 && len(flags.nodes) == 0 && len(a.sets) == 0 {
		return nil, errors.New("give a second source, two --nodes, or a --set to compare with")
	}
	var sides [2]*source.Source
	order := []int{1, 0}
	if len(names) == 2 && isLog(names[1]) { // a log is read in the light of the match that it is compared with
		order = []int{0, 1}
	}
	for _, i := range order {
		if i == 0 && len(names) == 1 && len(flags.nodes) == 0 {
			sides[0], err = a.openUnchanged(sides[1])
		} else {
			sides[i], err = a.openDiffSide(names[min(i, len(names)-1)], flags, i)
		}
		if err != nil {
			return nil, err
		}
		defer sides[i].Close()
		flags.logs.defaultMatch = sides[i].Scenario
		options.Loose = options.Loose || sides[i].Kind == source.Log
	}
	left, right := rowsOf(ctx, sides[0]), rowsOf(ctx, sides[1])
	if len(names) == 1 && len(a.sets) > 0 && sides[1].Kind == source.Recording {
		left, right = playerOf(sides[0], true).Rows(ctx), playerOf(sides[1], true).Rows(ctx)
	}
	found, err := diff.Run(left, right, options)
	if err != nil {
		return nil, err
	}
	return a.newDiffResult(names, flags, options, found), nil
}

// openDiffSide gives the log flags to logs only. A log that names no node is the one that --nodes names for its side.
func (a *app) openDiffSide(name string, flags *diffFlags, side int) (*source.Source, error) {
	if !isLog(name) {
		return a.open(name)
	}
	logs := flags.logs
	if len(flags.nodes) == 2 {
		logs.defaultNode = flags.nodes[side]
	}
	return a.openRows([]string{name}, &logs, flags.scenario)
}

func (f *diffFlags) options() (diff.Options, error) {
	o := diff.Options{Nodes: [2]string{f.node, f.node}, Entity: f.entity, From: f.From, To: f.To, Tolerances: map[string]float64{}}
	switch {
	case len(f.nodes) == 2 && f.node == "":
		o.Nodes, o.ByMove = [2]string(f.nodes), f.by != "time"
	case len(f.nodes) > 0:
		return o, errors.New("--nodes takes two names, as in --nodes server,alice, and can't go with --node")
	default:
		o.ByMove = f.by == "move"
	}
	if !slices.Contains([]string{"", "time", "move"}, f.by) {
		return o, fmt.Errorf("--by must be time or move, not %q", f.by)
	}
	for _, given := range f.tolerances {
		field, number, named := strings.Cut(given, "=")
		fields := []string{field}
		if !named {
			number, fields = given, []string{"pos", "vel", "rot", "shown", "spin", "height", "cap", "extra"}
		}
		tolerance, err := strconv.ParseFloat(number, 64)
		if err != nil || !(tolerance >= 0) {
			return o, fmt.Errorf("--tolerance %s: give a number that isn't negative, or FIELD=NUMBER", given)
		}
		if named && !isRowField(field) {
			return o, fmt.Errorf("--tolerance %s: a row has no field %q; the nearest is %q", given, field, nearest.Name(field, rowfield.Names()))
		}
		for _, field := range fields {
			o.Tolerances[field] = tolerance
		}
	}
	return o, nil
}

// isRowField reports whether a name is that of a field, or of a group of them.
func isRowField(name string) bool {
	name += "."
	return strings.HasPrefix(name, rowfield.ExtraPrefix) || strings.HasPrefix(name, rowfield.InputPrefix) ||
		slices.ContainsFunc(rowfield.Names(), func(field string) bool { return strings.HasPrefix(field+".", name) })
}

func (a *app) newDiffResult(names []string, flags *diffFlags, options diff.Options, found *diff.Result) *diffResult {
	r := &diffResult{
		A: names[0], B: names[len(names)-1], By: "time", Rows: found.Rows, Unpaired: found.Unpaired,
		Change: finding.ChangeOf(found.Difference), Tracks: differingTracks(found.Difference), Growth: found.Growth,
	}
	if options.ByMove {
		r.By = "move"
	}
	if len(flags.nodes) == 2 {
		r.A, r.B = r.A+" on "+flags.nodes[0], r.B+" on "+flags.nodes[1]
	}
	if len(names) == 1 {
		r.A = "the match without --set"
		if len(flags.nodes) == 2 {
			r.A = "its view on " + flags.nodes[0]
		}
	}
	if f, differs := found.Finding(ruleDifference, "differs from "+r.A); differs {
		if options.ByMove {
			f.Message += fmt.Sprintf(", after move %d", found.First.Move)
		}
		r.Findings = finding.Of(r.B, a.command(slices.Concat([]string{"diff"}, names, flags.args())...), f)
	}
	return r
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
}
