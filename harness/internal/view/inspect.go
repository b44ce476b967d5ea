package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// ruleDiff is the rule of a difference from a second source.
const ruleDiff = "diff"

// Inspect judges a source, compares it with its ghost, and returns a page that shows the results. Without a ghost, that
// is its golden if it is played and has one, or else a recording that is replayed; and those only if they differ. The
// sources must stay open until the page is written.
func Inspect(ctx context.Context, src, ghost *source.Source, o job.ViewOptions) (*Page, error) {
	src = src.PlayedIn(ghost)
	p := &Page{Title: src.Name, Game: src.Game(), Scenario: src.Scenario, Runs: []Run{mainRun(src)}}
	if p.Scenario == nil && src.Kind == source.Recording {
		recorded := src.Recording.Header().Scenario
		p.Scenario = &sim.Scenario{Level: recorded.Level, Players: recorded.Players, Bodies: recorded.Bodies}
	}
	var approved *source.Source
	if ghost == nil && (src.Kind != source.Recording || src.How() == job.AsTested) {
		approved = src.Approved()
	}
	findings, err := p.judge(ctx, src, approved, o)
	if err != nil {
		return nil, err
	}
	d := new(job.Difference)
	switch {
	case ghost != nil:
		options := diff.Options{DiffOptions: job.DiffOptions{Tolerance: o.Tolerance, From: o.From, To: o.To}}
		d, err = diff.Between(ctx, ghost, src, options, ruleDiff, "differs from "+ghost.Name)
		p.Runs = append(p.Runs, Run{Name: ghost.Name, Part: Ghost, Play: ghost.PlayedIn(src).Entries})
	case approved == nil && src.Kind == source.Recording && src.Played():
		if d, err = diff.Recording(ctx, src, replay.Options{}); err == nil && d.Compared.First != nil {
			p.addGhost("recorded", src.As(job.AsRecorded))
		}
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(findings, diff.IsCrash) {
		d.Findings = slices.DeleteFunc(d.Findings, diff.IsCrash)
	}
	remarks := source.Remarks(src, ghost)
	p.Warnings, p.Notes = source.AppendNew(remarks.Warnings, d.Warnings), append(remarks.Notes, p.Notes...)
	// The first difference comes no later than whatever it broke, so it leads.
	p.Findings = finding.Of(src.Name, o.Command, slices.Concat(d.Findings, findings)...)
	p.Narrow(o.From, o.To)
	return p, nil
}

// judge returns the difference from the approved rows, which may be nil, and the broken rules.
func (p *Page) judge(ctx context.Context, src, approved *source.Source, o job.ViewOptions) ([]sim.Finding, error) {
	switch {
	case src.Scenario != nil || len(o.Only) > 0:
	case p.Scenario == nil:
		p.Notes = append(p.Notes, "No rule was checked and there is no level: give --scenario for both.")
		return nil, nil
	default:
		p.Notes = append(p.Notes, "No rule was checked, and shapes may be wrong: "+src.Playable().Error()+".")
		return nil, nil
	}
	options := job.JudgeOptions{Only: o.Only, Tolerance: o.Tolerance}
	var check *diff.Golden
	if approved != nil {
		var err error
		if check, err = diff.NewGolden(src, false); err != nil {
			return nil, err
		}
		defer check.Close()
		options.Sinks = []recorder.Sink{check}
	}
	verdict, err := src.Judge(ctx, options)
	if err != nil {
		return nil, err
	}
	if verdict.Omitted > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("Left out: %s.", finding.Count(verdict.Omitted, "more finding")))
	}
	if check == nil {
		return verdict.Findings, nil
	}
	result, err := check.Result(verdict)
	if err != nil || result.Finding == nil {
		return verdict.Findings, err
	}
	p.addGhost("golden", approved)
	return slices.Insert(verdict.Findings, 0, *result.Finding), nil
}

func mainRun(src *source.Source) Run {
	run := Run{Name: src.Name, Part: Main, Play: src.Entries}
	switch {
	case src.Playable() != nil:
	case src.Played():
		run.Explain = func(ctx context.Context, options replay.Options, _ func(string, int64)) error {
			return src.Entries(ctx, fromTheStart(options), source.FanOut{})
		}
		if src.Mode() == string(job.Isolated) {
			run.Play = playFromTheStart(src)
		}
	default:
		run.Explain = func(ctx context.Context, options replay.Options, void func(string, int64)) error {
			return src.Replay(ctx, options, func(recorded, got *recorder.Entry) error {
				if !source.Agree(recorded, got) {
					void(got.Node, got.Frame.Tick)
				}
				return nil
			})
		}
	}
	return run
}

// fromTheStart keeps an isolated replay from starting at a keyframe, which would undo the differences before it.
func fromTheStart(options replay.Options) replay.Options {
	options.From = 0
	return options
}

func playFromTheStart(src *source.Source) func(context.Context, replay.Options, recorder.Sink) error {
	return func(ctx context.Context, options replay.Options, sink recorder.Sink) error {
		return src.Entries(ctx, fromTheStart(options), recorder.SinkFunc(func(e *recorder.Entry) error {
			if e.Frame.End < options.From {
				return nil
			}
			return sink.Write(e)
		}))
	}
}

// addGhost adds a run that goes as far as it can be read: the difference tells of a damaged golden, and a lean
// recording has no rows past it.
func (p *Page) addGhost(name string, src *source.Source) {
	p.Runs = append(p.Runs, Run{Name: name, Part: Ghost, Play: func(ctx context.Context, options replay.Options, sink recorder.Sink) (refused error) {
		_ = src.Entries(ctx, options, recorder.SinkFunc(func(e *recorder.Entry) error {
			refused = sink.Write(e)
			return refused
		}))
		return cmp.Or(refused, ctx.Err())
	}})
}
