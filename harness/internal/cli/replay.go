package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

type replayFlags struct {
	window
	linked     bool
	node, dump string
}

type replayResult struct {
	outcome
	Case string `json:"case"`
	Mode string `json:"mode"`
	Rows int64  `json:"rows"`
	// Roles counts the rows compared in each role.
	Roles         map[sim.Role]int64 `json:"roles"`
	MovedDefaults []movedDefault     `json:"moved_defaults"`
	Change        *finding.Change    `json:"change,omitempty"`
	// Tracks are those that differ.
	Tracks []track  `json:"tracks,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

type movedDefault struct {
	Name string  `json:"name"`
	Then float64 `json:"then"`
	Now  float64 `json:"now"`
}

func replayCommand(a *app) *cobra.Command {
	var flags replayFlags
	cmd := &cobra.Command{
		Use:   "replay SOURCE",
		Short: "Run a recording again, and compare with the states recorded",
		Long: `Run a recording again on today's code, and compare every bit with what was recorded.

By default each node is replayed alone, on the packets that it recorded, so a difference belongs to that node.
With --linked, packets are made anew, which shows what a change would have done to the whole match.
A scenario is first recorded as it is written, and then replayed with the overrides.`,
		Example: a.examples("replay monday", "replay match.rtk --node server --from 40 --to 45", "replay monday --linked --set tuning.max_step=20"),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.check(cmd); err != nil {
				return err
			}
			r, err := a.replay(cmd.Context(), args[0], flags)
			if err != nil {
				return err
			}
			return a.show(r, r.print)
		},
	}
	cmd.Flags().BoolVar(&flags.linked, "linked", false, "keep input, events and links, and make the packets anew")
	cmd.Flags().StringVar(&flags.node, "node", "", "compare only the node `N`: server, or a player's name")
	cmd.Flags().StringVar(&flags.dump, "dump", "", "write the replay's rows to `FILE`: CSV if it ends in .csv, else JSON Lines")
	flags.addFlags(cmd)
	return cmd
}

// args returns the command that replays the same part in the same way.
func (f replayFlags) args(name string) []string {
	args := []string{"replay", name}
	if f.linked {
		args = append(args, "--linked")
	}
	if f.node != "" {
		args = append(args, "--node", f.node)
	}
	return append(args, f.window.args()...)
}

func (a *app) replay(ctx context.Context, name string, flags replayFlags) (*replayResult, error) {
	src, err := a.opener().OpenRecorded(ctx, name)
	if crash := (*replay.Crash)(nil); errors.As(err, &crash) {
		found, err := a.crashFindings(crash)
		return &replayResult{outcome: outcome{finding.Of(name, a.command("run", name), found...)}, Case: name}, err
	}
	if err != nil {
		return nil, err
	}
	defer src.Close()
	file, err := createRowsFile(flags.dump, src)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	bar := a.matchBar(src)
	defer bar.Close()
	// Tolerances are for goldens: a replay is exact.
	var comparer replay.Comparer
	others := source.FanOut(append(file.sinks(), bar))
	err = src.Replay(ctx, flags.linked, replay.Options{Node: flags.node, From: flags.From, To: flags.To},
		func(recorded, got *recorder.Entry) error {
			comparer.AddEntries(recorded, got)
			return others.Write(got)
		})
	findings, err := a.replayFindings(src, comparer.Result(), err)
	if err != nil {
		return nil, err
	}
	r := newReplayResult(src, flags.linked, comparer.Result())
	for _, f := range findings {
		r.Findings = append(r.Findings, finding.Of(name, a.see(f, flags.args(name)...), f)...)
	}
	return r, file.Commit()
}

// replayFindings gives the first difference, and the crash if the replay ended in one.
func (a *app) replayFindings(src *source.Source, d replay.Difference, ended error) ([]sim.Finding, error) {
	var findings []sim.Finding
	if f, differs := d.Finding(sim.RuleReplay, "differs from its recording"); differs {
		f.Cause = src.Changes()
		findings = append(findings, f)
	}
	if crash := (*replay.Crash)(nil); errors.As(ended, &crash) {
		crashed, err := a.crashFindings(crash)
		return append(findings, crashed...), err
	}
	if span := src.Summary.Total(); ended == nil && d.Rows == 0 && len(findings) == 0 {
		ended = fmt.Errorf("no row to compare: %s runs from %.3f s to %.3f s", src.Name, span.From.Seconds(), span.To.Seconds())
	}
	return findings, ended
}

// crashFindings words a crash as run and test would.
func (a *app) crashFindings(crash *replay.Crash) ([]sim.Finding, error) {
	checker, err := props.NewChecker(a.Game, &sim.Scenario{Level: &sim.Level{}}, props.Options{Only: []string{"finite"}})
	if err != nil {
		return nil, err
	}
	report, err := checker.Finish(crash)
	if err != nil {
		return nil, err
	}
	return report.Findings, nil
}

func newReplayResult(src *source.Source, linked bool, d replay.Difference) *replayResult {
	r := &replayResult{
		Case: src.Name, Mode: "isolated", Rows: d.Rows, Roles: map[sim.Role]int64{},
		MovedDefaults: []movedDefault{}, Change: finding.ChangeOf(d), Tracks: differingTracks(d),
	}
	if linked {
		r.Mode = "linked"
	}
	for _, moved := range src.MovedDefaults() {
		r.MovedDefaults = append(r.MovedDefaults, movedDefault(moved))
	}
	for _, t := range d.Tracks {
		if t.Role != "" {
			r.Roles[t.Role] += t.Rows
		}
	}
	if src.Recording.Header().Lean {
		r.Notes = append(r.Notes, "the recording is lean, so hashes were compared, which name the tick but not the field")
	}
	r.Notes = append(r.Notes, losses(src.Summary)...)
	return r
}

// losses says what a recording lacks, and so what a pass on it doesn't cover.
func losses(summary recorder.Summary) (notes []string) {
	total := summary.Total()
	if total.Gaps > 0 {
		notes = append(notes, fmt.Sprintf("the recording has %s; it goes on from the next keyframe", count(total.Gaps, "gap")))
	}
	if summary.Unfinished {
		first := slices.MinFunc(summary.Nodes, func(a, b recorder.NodeSummary) int { return cmp.Compare(a.To, b.To) })
		notes = append(notes, fmt.Sprintf("the recording is unfinished: what came after %.3f s on %s is missing",
			first.To.Seconds(), finding.Printable(first.Name)))
	}
	return notes
}

func (r *replayResult) print(w io.Writer) {
	if r.failed() {
		r.Findings.Print(w)
		printTracks(w, r.Tracks)
	} else {
		fmt.Fprintf(w, "ok   %s  replayed %s; %s compared, every bit equal%s\n",
			finding.Printable(r.Case), r.Mode, count(r.Rows, "row"), r.byRole())
		for _, moved := range r.MovedDefaults {
			fmt.Fprintf(w, "note the default of %s has moved from %v to %v, which made no difference here\n", moved.Name, moved.Then, moved.Now)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, "note", note)
	}
}

func (r *replayResult) byRole() string {
	var parts []string
	for _, role := range []sim.Role{sim.Authority, sim.Autonomous, sim.Simulated} {
		if n := r.Roles[role]; n > 0 {
			parts = append(parts, fmt.Sprintf("%s %s", finding.Grouped(n), role))
		}
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
