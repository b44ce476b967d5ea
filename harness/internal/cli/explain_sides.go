package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// ruleDifference is the rule of a finding that two runs differ, where neither is approved.
const ruleDifference = "difference"

// playerOf plays a recording isolated, as replay does, unless it is to be linked where it can be.
func playerOf(src *source.Source, linked bool) explain.Player {
	if src.Kind != source.Recording || linked {
		return src.Play
	}
	return func(ctx context.Context, options replay.Options, sink recorder.Sink) error {
		return src.Replay(ctx, false, options, func(_, got *recorder.Entry) error { return sink.Write(got) })
	}
}

// findOtherSide gives the options the best other run of the match that there is.
func (a *app) findOtherSide(ctx context.Context, src *source.Source, flags *explainFlags, scratch string, o *explain.Options) (release func(), err error) {
	release = func() {}
	approved := golden.Path(suite.Case{Path: src.Name}.Golden())
	_, noGolden := os.Stat(approved)
	switch {
	case flags.alone || flags.correction != 0:
	case flags.against != "":
		o.Other, err = a.otherBuild(ctx, src, flags.against, scratch)
	case len(a.sets) > 0 || src.Kind == source.Recording && len(src.MovedDefaults()) > 0:
		before, err := a.openUnchanged(src)
		if err != nil {
			return nil, err
		}
		o.Other, release = otherSettings(ctx, before, playerOf(before, flags.linked)), func() { before.Close() }
	case src.Kind == source.Recording && !src.Recording.Header().Lean:
		o.Other = &explain.Side{
			Name: "the recording", Rule: sim.RuleReplay, Message: "differs from its recording",
			Rows: rowsOf(ctx, src), Entries: recordedEntries(src.Recording),
		}
	case src.Kind == source.Scenario && noGolden == nil:
		o.Other = &explain.Side{Name: "the golden", Rule: sim.RuleGolden, Message: "differs from its golden", Rows: golden.Read(approved)}
	}
	return release, err
}

// openUnchanged opens a source again without the overrides, and with the defaults of a recording's own day.
func (a *app) openUnchanged(src *source.Source) (*source.Source, error) {
	opener := a.opener()
	defer func(sets []string) { opener.Sets = sets }(opener.Sets)
	opener.Sets = nil
	if src.Kind == source.Recording {
		for _, moved := range replay.MovedDefaults(a.Game, src.Recording.Header()) {
			opener.Sets = append(opener.Sets, fmt.Sprintf("tuning.%s=%v", moved.Name, moved.Then))
		}
	}
	return opener.Open(src.Name)
}

func otherSettings(ctx context.Context, before *source.Source, play explain.Player) *explain.Side {
	side := &explain.Side{
		Name: "without --set", Rule: ruleDifference, Message: "differs from the match without --set",
		Rows: play.Rows(ctx), Entries: play, Trace: play.Trace,
	}
	if before.Kind == source.Recording {
		side.Name, side.Rule, side.Message = "as recorded", sim.RuleReplay, "differs from the match under its recorded settings"
	}
	return side
}

func recordedEntries(rec recorder.Recording) explain.Player {
	return func(ctx context.Context, options replay.Options, sink recorder.Sink) error {
		for entry, err := range replay.Entries(rec, options) {
			if err == nil {
				err = ctx.Err()
			}
			if err == nil {
				err = sink.Write(entry)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// otherBuild has another program play the source, and trace a tick when asked.
func (a *app) otherBuild(ctx context.Context, src *source.Source, path, scratch string) (*explain.Side, error) {
	file, err := sourceFile(src, scratch)
	if err != nil {
		return nil, err
	}
	program, rows := built.Program{Command: []string{path}}, filepath.Join(scratch, "rows.jsonl")
	if _, err := program.Run(ctx, file, rows, a.setFlags()...); err != nil {
		return nil, fmt.Errorf("--against %s: %w", path, err)
	}
	trace := func(ctx context.Context, at explain.Place) ([]explain.Line, error) {
		args := []string{"explain", file, "--alone", "--linked", "--node", at.Node, "--entity", at.Entity, "--tick", strconv.FormatInt(at.Tick, 10)}
		result, err := built.Ask[explainResult](ctx, program, append(args, a.setFlags()...)...)
		if err != nil {
			return nil, ctx.Err() // it has no such row, which the finding already says
		}
		return result.Trace, nil
	}
	return &explain.Side{Name: path, Rule: ruleDifference, Message: "differs from " + path, Rows: lineup.File(rows), Trace: trace}, nil
}

// sourceFile returns an absolute path by which another program can open a source. The store is locked, so a recording
// in it is exported.
func sourceFile(src *source.Source, scratch string) (string, error) {
	if src.Kind != source.Recording || strings.EqualFold(filepath.Ext(src.Name), ".rtk") {
		return filepath.Abs(src.Name)
	}
	path := filepath.Join(scratch, "source.rtk")
	return path, rtk.Export(path, src.Recording, rtk.Options{})
}
