package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/starter"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

type demoResult struct {
	// The findings are those that the demo did not mean to cause.
	outcome
	Rows int64 `json:"rows"`
	// Set is the setting that was broken, and Planted what came of it.
	Set     string       `json:"set,omitempty"`
	Planted finding.List `json:"planted"`
}

// demo is a tour in a folder of its own, by way of the same code as the commands that it shows.
type demo struct {
	*app
	result demoResult
	text   strings.Builder
	match  suite.Case
	// hidden is the temporary folder, which the tour leaves out of what it prints.
	hidden string
}

func demoCommand(a *app) *cobra.Command {
	var keep string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Record a built-in match, replay it, then break it",
		Long: `Record a built-in match, replay it, approve a golden, then break a setting and show the finding.
It needs no files and leaves none, unless it is given --keep. The exit status is 0, since the finding is meant.`,
		Example: a.examples("demo", "demo --keep tour"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			d, err := a.newDemo(keep)
			if err != nil {
				return err
			}
			defer d.close()
			if err := d.tour(cmd.Context()); err != nil {
				return err
			}
			return a.show(d.result, func(w io.Writer) { fmt.Fprint(w, d.tidy(d.text.String())) })
		},
	}
	cmd.Flags().StringVar(&keep, "keep", "", "work in the new folder `DIR` and leave it, to try the commands yourself")
	return cmd
}

func (a *app) newDemo(dir string) (d *demo, err error) {
	d = &demo{app: &app{Config: a.Config, sets: a.sets, mover: a.mover}}
	if dir == "" {
		if d.hidden, err = os.MkdirTemp("", "retick-demo-"); err != nil {
			return nil, err
		}
		dir = filepath.Join(d.hidden, "demo")
	}
	d.store, d.match.Path = filepath.Join(dir, ".retick"), filepath.Join(dir, "stairs.toml")
	if !d.hasStairs() {
		d.match.Path = filepath.Join(dir, "first.toml")
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *demo) close() {
	_ = d.opener().Close() // the recording was committed, and read back
	_ = os.RemoveAll(d.hidden)
}

// hasStairs reports whether the game can play the match on the stairs. Any game can play the one that init writes.
func (d *demo) hasStairs() bool {
	_, err := scenario.Parse("stairs.toml", starter.Stairs, d.Game, stairsFault)
	return err == nil
}

const stairsFault = "tuning.max_step=20"

func (d *demo) tidy(text string) string {
	if d.hidden == "" {
		return text
	}
	slashed := filepath.ToSlash(d.hidden)
	store := finding.Command("", "--store", d.store)
	return strings.NewReplacer(store, "", d.hidden+string(filepath.Separator), "", slashed+"/", "").Replace(text)
}

func (d *demo) say(heading string, args ...string) {
	if heading != "" {
		fmt.Fprintf(&d.text, "\n%s\n", heading)
	}
	fmt.Fprintf(&d.text, "\n$ %s\n", d.command(args...))
}

func (d *demo) tour(ctx context.Context) error {
	fmt.Fprintf(&d.text, "A server and two clients of the game %q play a match over links that delay and lose packets.\n", d.Game.Name)
	for _, step := range []func(context.Context) error{d.recordMatch, d.replayMatch, d.approve, d.breakSetting} {
		if err := step(ctx); err != nil || d.result.failed() {
			return err
		}
	}
	fmt.Fprintf(&d.text, "\nTo write a first scenario and a Go test of your own: %s\n", finding.Command(d.Program, append([]string{"init"}, d.mover.args()...)...))
	if d.hidden != "" {
		fmt.Fprintf(&d.text, "Nothing was left on disk. To keep these files:       %s demo --keep demo\n", d.Program)
	}
	return nil
}

func (d *demo) writeMatch() error {
	if d.hasStairs() {
		return starter.File{Path: d.match.Path, Text: starter.Stairs}.Write()
	}
	traits, err := source.Traits(d.Game, nil)
	if err != nil {
		return err
	}
	return d.writeScenario(new(initResult), filepath.Dir(d.match.Path), traits)
}

func (d *demo) recordMatch(ctx context.Context) error {
	if err := d.writeMatch(); err != nil {
		return err
	}
	d.say("1. Record every input and packet, and check the invariants.", "record", d.match.Path, "--name", "match")
	r, err := d.record(ctx, d.match.Path, recordFlags{name: "match", keyframes: source.Keyframes})
	if err != nil {
		return err
	}
	d.result.Findings, d.result.Rows = r.Findings, r.Rows
	r.printBriefly(&d.text)
	return nil
}

func (d *demo) replayMatch(ctx context.Context) error {
	d.say("2. Replay each machine alone, from its own log.", "replay", "match")
	r, err := d.replay(ctx, "match", replayFlags{})
	if err != nil {
		return err
	}
	d.result.Findings = r.Findings
	r.print(&d.text)
	return nil
}

func (d *demo) approve(ctx context.Context) error {
	dir := filepath.Dir(d.match.Path)
	d.say("3. Approve the rows as a golden, then run against it.", "test", dir, "--update")
	for _, update := range []bool{true, false} {
		if !update {
			d.say("", "test", dir)
		}
		r := d.runner(dir, update).Run(ctx, d.match)
		fmt.Fprint(&d.text, r.Text())
		if d.result.Findings = r.Findings; r.Status == suite.Broken || r.Status == suite.Failed {
			return failure(r.Error, nil)
		}
	}
	return nil
}

// breakSetting shows the first fault that changes the match.
func (d *demo) breakSetting(ctx context.Context) error {
	dir := filepath.Dir(d.match.Path)
	for _, set := range d.faults() {
		broken := app{Config: d.Config, store: d.store, sets: append(slices.Clone(d.sets), set)}
		r := broken.runner(dir, false).Run(ctx, d.match)
		if r.Change == nil {
			continue
		}
		f := r.Findings[0]
		f.Case, f.Command, f.Accept = d.tidy(f.Case), d.tidy(f.Command), d.tidy(f.Accept)
		d.result.Set, d.result.Planted = set, finding.List{f}
		d.say("4. Break a setting, as a bad commit would.", "test", dir, "--set", set)
		fmt.Fprint(&d.text, f.Text())
		fmt.Fprint(&d.text, "\nThat failure was the point: it names the tick, the machine, the entity and the field.\n")
		return nil
	}
	fmt.Fprint(&d.text, "\n4. None of this game's settings changes the match, so there is nothing to break.\n")
	return ctx.Err()
}

func (d *demo) faults() []string {
	var sets []string
	if d.hasStairs() {
		sets = append(sets, stairsFault)
	}
	for _, s := range d.Game.Settings {
		if value := math.Floor(s.Default*80) / 100; value != s.Default && s.Check(value) == nil {
			sets = append(sets, "tuning."+s.Name+"="+sim.Number("", value).Value())
		}
	}
	return sets
}
