package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/view"
	"github.com/retick/retick/harness/job"
)

type viewFlags struct {
	checkFlags
	window      window
	out, replay string
	with        []string
	against     againstFlags
}

type viewResult struct {
	outcome
	Bytes    int64    `json:"bytes"`
	Rows     int64    `json:"rows"`
	Kept     int64    `json:"kept"`
	Notes    []string `json:"notes"`
	Warnings []string `json:"warnings,omitempty"`
	File     string   `json:"file"`
	Ghost    string   `json:"ghost,omitempty"`
}

func viewCommand(a *app) *cobra.Command {
	var flags viewFlags
	cmd := &cobra.Command{
		Use:   "view SOURCE [SOURCE] --out FILE",
		Short: "Write a match as one HTML page, to look at it in 3D",
		Long: `Judge the source, and write a page that opens from disk at the first finding: the level and every copy of each
entity, a timeline, plots, every correction with its cause, and the state and steps of each tick.

A second source, which may be a golden, is drawn as a ghost, as is the match on another build with --against. Without
either, the ghost is the case's own golden if that differs. A recording is shown as it was recorded, unless --replay is
given.

The two are compared as by diff, and the first difference is a finding of the rule "diff". The exit status is 1 if the
page has findings. --from and --to keep a window, but the whole match is still judged.

--replay alone plays a recording as test does. With "isolated" or "linked" it plays as replay does, and what was recorded
is the ghost. Logs without --scenario are shown with no level, and no rule is checked.`,
		Example: a.examples("view corpus/stairs.toml --out report.html", "view monday --replay=linked --set tuning.max_step=20 --out fix.html",
			"view server.csv --with a.csv --scenario level.toml --engine unreal --out match.html"),
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, names []string) error {
			if err := errors.Join(flags.window.check(cmd), flags.check(names)); err != nil {
				return err
			}
			r, err := a.view(cmd.Context(), names, &flags)
			if err != nil {
				return err
			}
			return a.show(r, r.print)
		},
	}
	cmd.Flags().StringVar(&flags.out, "out", "", "write the page to `FILE`")
	cmd.Flags().StringVar(&flags.replay, "replay", "", "show a recording as today's code plays it; `HOW` is test, linked or isolated")
	cmd.Flags().Lookup("replay").NoOptDefVal = string(job.AsTested)
	cmd.Flags().StringArrayVar(&flags.with, "with", nil, "read `ROWS` too, as another machine's log of the first source's match; repeatable")
	flags.window.addFlags(cmd)
	flags.against.addFlags(cmd)
	flags.addFlags(cmd)
	return cmd
}

func (f *viewFlags) check(names []string) error {
	if f.out == "" {
		return errors.New("name the page to write with --out, such as --out report.html")
	}
	if len(names) > 1 && len(f.against.args()) > 0 {
		return errors.New("a page has one ghost: give a second source or another build, not both")
	}
	for _, name := range names[1:] {
		if how := job.Replay(name); job.Replay(f.replay) == job.AsTested && (how == job.Linked || how == job.Isolated) {
			return fmt.Errorf("write --replay=%s, with the equals sign", name)
		}
	}
	return nil
}

func (a *app) view(ctx context.Context, names []string, flags *viewFlags) (*viewResult, error) {
	src, ghost, err := a.openViewed(ctx, names, flags)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	defer ghost.Close()
	if err := output.Page.Check("--out", flags.out, slices.Concat(src.Files(), ghost.Files(), []string{flags.logs.file})...); err != nil {
		return nil, err
	}
	if other, err := a.otherBuild(ctx, &flags.against); err != nil {
		return nil, err
	} else if other != nil {
		defer other.Close()
		var release func()
		if ghost, release, err = explain.PlayedBy(ctx, src, other); err != nil {
			return nil, err
		}
		defer release()
	}
	page, err := view.Inspect(ctx, src, ghost, job.ViewOptions{
		Only: flags.rules, Tolerance: flags.tolerance, From: flags.window.From, To: flags.window.To, Command: a.command(flags.args(names)...),
	})
	if err != nil {
		return nil, err
	}
	saved, err := page.Save(ctx, flags.out)
	if err != nil {
		return nil, err
	}
	return &viewResult{
		outcome: outcome{page.Findings}, Bytes: saved.Bytes, Rows: saved.Rows, Kept: saved.Kept,
		Notes: append([]string{}, saved.Notes...), Warnings: saved.Warnings, File: flags.out, Ghost: saved.Ghost,
	}, nil
}

func (f *viewFlags) args(names []string) []string {
	args := slices.Insert(f.viewArgs(slices.Concat(names[:1], f.with)), 2, names[1:]...)
	if f.replay != "" {
		args = append(args, "--replay="+f.replay)
	}
	return slices.Concat(args, f.against.args(), f.window.args(), []string{"--out", f.out})
}

// openViewed opens the source, and the ghost if one is named.
func (a *app) openViewed(ctx context.Context, names []string, flags *viewFlags) (src, ghost *source.Source, err error) {
	first, options := append([]string{names[0]}, flags.with...), job.OpenOptions{Scenario: flags.scenario, Replay: job.Replay(flags.replay)}
	if len(names) == 1 {
		src, err = a.openRows(ctx, first, &flags.logs, options)
		return src, nil, err
	}
	pair, err := a.openPair(ctx, [2][]string{first, names[1:]}, &flags.logs, [2]job.OpenOptions{options})
	return pair[0], pair[1], err
}

func (r *viewResult) print(w io.Writer) {
	for _, f := range r.Findings {
		f.Command = "" // that is the command just given
		fmt.Fprint(w, f.Text())
	}
	ghost := ""
	if r.Ghost != "" {
		ghost = fmt.Sprintf(", with %q as the ghost", r.Ghost)
	}
	fmt.Fprintf(w, "wrote %s  %.1f MB; %s, %s%s\n", finding.Printable(r.File), max(0.1, float64(r.Bytes)/1e6),
		count(r.Kept, "row"), count(len(r.Findings), "finding"), ghost)
	remarks{r.Warnings, r.Notes}.printRemarks(w)
}
