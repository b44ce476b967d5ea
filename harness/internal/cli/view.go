package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/harness/internal/view"
	"github.com/retick/retick/replay"
)

// The values of view's --replay.
const (
	replayAsTested = "test"
	replayLinked   = "linked"
	replayIsolated = "isolated"
)

type viewFlags struct {
	checkFlags
	window      window
	out, replay string
	with        []string
}

type viewResult struct {
	outcome
	view.Summary
	File  string `json:"file"`
	Ghost string `json:"ghost,omitempty"`
}

func viewCommand(a *app) *cobra.Command {
	var flags viewFlags
	cmd := &cobra.Command{
		Use:   "view SOURCE [SOURCE] --out FILE",
		Short: "Write a match as one HTML page, to look at it in 3D",
		Long: `Judge the source, and write a page that opens from disk at the first finding: the level and every copy of each
entity, a timeline, plots, and the state and steps of each tick.

A second source, which may be a golden, is drawn as a ghost. Without one, the ghost is the case's own golden if that
differs. A recording is shown as it was recorded, unless --replay is given.`,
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
	cmd.Flags().Lookup("replay").NoOptDefVal = replayAsTested
	cmd.Flags().StringArrayVar(&flags.with, "with", nil, "read `ROWS` too, as another machine's log of the first source's match; repeatable")
	flags.window.addFlags(cmd)
	flags.addFlags(cmd)
	return cmd
}

func (f *viewFlags) check(names []string) error {
	if f.out == "" {
		return errors.New("name the page to write with --out, such as --out report.html")
	}
	if !slices.Contains([]string{"", replayAsTested, replayLinked, replayIsolated}, f.replay) {
		return fmt.Errorf("--replay is test, linked or isolated, not %q", f.replay)
	}
	for _, name := range names[1:] {
		if f.replay == replayAsTested && (name == replayLinked || name == replayIsolated) {
			return fmt.Errorf("write --replay=%s, with the equals sign", name)
		}
	}
	page, _ := os.Stat(f.out) // one that isn't there yet is the same as no file
	for _, name := range slices.Concat(names, f.with, []string{f.scenario, f.logs.file}) {
		if input, err := os.Stat(name); err == nil && os.SameFile(page, input) {
			return fmt.Errorf("--out would replace %s, which is to be read", name)
		}
	}
	if ext := strings.ToLower(filepath.Ext(f.out)); page != nil && page.Mode().IsRegular() && ext != ".html" && ext != ".htm" {
		return fmt.Errorf("--out would replace %s, which is not a page: end the name in .html", f.out)
	}
	return nil
}

func (a *app) view(ctx context.Context, names []string, flags *viewFlags) (*viewResult, error) {
	checks, err := flags.options()
	if err != nil {
		return nil, err
	}
	checks.Rules = a.Rules
	subject := view.Subject{Replay: flags.replay != "", Checks: checks}
	if subject.Source, subject.Ghost, err = a.openViewed(ctx, names, flags); err != nil {
		return nil, err
	}
	defer subject.Source.Close()
	if subject.Ghost != nil {
		defer subject.Ghost.Close()
	}
	if flags.replay == replayAsTested || subject.Source.Kind == source.Scenario {
		subject.Golden = suite.Case{Path: names[0]}.Golden()
	}
	subject.Command = a.command(flags.args(names)...)
	page, err := view.Inspect(ctx, a.Game, subject)
	if err != nil {
		return nil, err
	}
	if subject.Source.Kind == source.Recording && !subject.Replay && len(a.sets) > 0 {
		page.Notes = append(page.Notes, "The rows are as recorded, though judged by what --set says: it changes them only with --replay.")
	}
	page.Narrow(flags.window.From, flags.window.To)
	r := &viewResult{outcome: outcome{page.Findings}, File: flags.out}
	if len(page.Runs) > 1 {
		r.Ghost = page.Runs[1].Name
	}
	r.Summary, err = page.Save(ctx, flags.out)
	return r, err
}

func (f *viewFlags) args(names []string) []string {
	args := slices.Insert(f.viewArgs(slices.Concat(names[:1], f.with)), 2, names[1:]...)
	if f.replay != "" {
		args = append(args, "--replay="+f.replay)
	}
	return slices.Concat(args, f.window.args(), []string{"--out", f.out})
}

// openViewed opens the source, and the ghost if one is named. The flags for logs go to whichever of them are logs.
func (a *app) openViewed(ctx context.Context, names []string, flags *viewFlags) (src, ghost *source.Source, err error) {
	logs := &flags.logs
	if len(names) > 1 && !isLog(names[0]) && isLog(names[1]) {
		logs = &logFlags{}
	}
	if src, err = a.openFirst(ctx, names[0], logs, flags); err != nil || len(names) == 1 {
		return src, nil, err
	}
	if ghost, err = a.openGhost(names[1], &flags.logs, src); err != nil {
		return nil, nil, errors.Join(err, src.Close())
	}
	if src.Scenario == nil && src.Kind != source.Recording {
		src.PlayedIn(ghost)
	}
	return src, ghost, nil
}

func (a *app) openFirst(ctx context.Context, name string, logs *logFlags, flags *viewFlags) (*source.Source, error) {
	src, err := a.openRows(append([]string{name}, flags.with...), logs, flags.scenario)
	if err != nil || flags.replay == "" {
		return src, err
	}
	if src.Kind == source.Scenario && flags.replay != replayAsTested {
		recorded, err := a.opener().OpenRecorded(ctx, name)
		if crash := (*replay.Crash)(nil); errors.As(err, &crash) {
			return src, nil // there is nothing to replay, and the crash is what to look at
		}
		if src = recorded; err != nil {
			return nil, err
		}
	}
	src.Isolated = flags.replay == replayIsolated
	if err = src.Playable(); err == nil && flags.replay == replayLinked {
		err = src.Linkable()
	}
	if err != nil {
		return nil, errors.Join(err, src.Close())
	}
	return src, nil
}

func (a *app) openGhost(name string, logs *logFlags, first *source.Source) (*source.Source, error) {
	if !isLog(name) {
		return a.open(name)
	}
	options, err := logs.options(a.Game, first.Scenario)
	if err != nil {
		return nil, err
	}
	return a.opener().OpenLogs(options, name), nil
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
	for _, note := range r.Notes {
		fmt.Fprintf(w, "  note     %s\n", finding.Printable(note))
	}
}
