package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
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
A scenario is first recorded as it is written, and then replayed with the overrides.

It goes on past a difference, and ends with a table of how far each entity strayed on each node, and whether it healed.
It names each default that has changed since the recording. With --from, an isolated replay starts at the keyframe
before that time.`,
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
	how := job.Isolated
	if flags.linked {
		how = job.Linked
	}
	src, err := a.open(ctx, name, how)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	file, err := createRowsFile("--dump", flags.dump, src)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	bar := a.matchBar(src)
	defer bar.Close()
	d, err := diff.Recording(ctx, src, replay.Options{Node: flags.node, From: flags.From, To: flags.To}, append(file.sinks(), bar)...)
	if err != nil {
		return nil, err
	}
	r := &replayResult{
		outcome: a.found(name, d.Findings, flags.args(name)...), Case: name, Mode: string(how), Rows: d.Compared.Rows,
		Roles: map[sim.Role]int64{}, MovedDefaults: []movedDefault{}, Change: finding.ChangeOf(d.Compared), Tracks: differingTracks(d.Compared),
		Notes: slices.Concat(d.Notes, d.Warnings),
	}
	for _, moved := range src.MovedDefaults() {
		r.MovedDefaults = append(r.MovedDefaults, movedDefault(moved))
	}
	for _, t := range d.Compared.Tracks {
		if t.Role != "" {
			r.Roles[t.Role] += t.Rows
		}
	}
	return r, file.Commit()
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
		fmt.Fprintln(w, "note", finding.Printable(note))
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
