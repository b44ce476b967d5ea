package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/explain"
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
	p := &Page{
		Title: src.Name, Game: src.Game(), Scenario: src.Scenario, Runs: []Run{mainRun(src)}, From: o.From, To: o.To,
		expected: map[place]*expected{},
	}
	if p.Scenario == nil && src.Kind == source.Recording {
		recorded := src.Recording.Header().Scenario
		p.Scenario = &sim.Scenario{Level: recorded.Level, Players: recorded.Players, Bodies: recorded.Bodies}
	}
	var approved *source.Source
	if ghost == nil && (src.Kind != source.Recording || src.How() == job.AsTested) {
		approved = src.Approved()
	}
	judged, d, err := p.judge(ctx, src, approved, o)
	if err != nil {
		return nil, err
	}
	other := "its golden"
	switch {
	case ghost != nil:
		options := diff.Options{DiffOptions: job.DiffOptions{Tolerance: o.Tolerance, Tolerances: o.Tolerances, From: o.From, To: o.To}}
		other = ghost.Name
		d, err = diff.Between(ctx, ghost, src, options, ruleDiff, "differs from "+other)
		p.Runs = append(p.Runs, Run{Name: other, Part: Ghost, Play: ghost.PlayedIn(src).Entries})
	case approved == nil && src.Kind == source.Recording && src.Played():
		other = "its recording"
		if d, err = diff.Recording(ctx, src, replay.Options{}); err == nil && d.Compared.First != nil {
			p.addGhost("recorded", src.As(job.AsRecorded))
		}
	}
	if err != nil {
		return nil, err
	}
	remarks := source.Remarks(src, ghost)
	p.Warnings, p.Notes = source.AppendNew(remarks.Warnings, p.Warnings), append(remarks.Notes, p.Notes...)
	var findings []sim.Finding
	if judged != nil {
		findings = judged.Findings
	}
	if d != nil {
		if slices.ContainsFunc(findings, diff.IsCrash) {
			d.Findings = slices.DeleteFunc(d.Findings, diff.IsCrash)
		}
		// The first difference comes no later than whatever it broke, so it leads.
		findings, p.Warnings = slices.Concat(d.Findings, findings), source.AppendNew(p.Warnings, d.Warnings)
	}
	p.Findings, p.verdict = finding.Of(src.Name, o.Command, findings...), verdictOf(len(findings) > 0, judged, d, other)
	p.Narrow(o.From, o.To)
	return p, nil
}

// judge returns the verdict, if there can be one, and the comparison with the approved rows, if there are any. It
// gives the page what else the rules and explain have to say.
func (p *Page) judge(ctx context.Context, src, approved *source.Source, o job.ViewOptions) (*job.Verdict, *job.Difference, error) {
	everyone := explain.NewEveryone(ctx, src)
	if src.Scenario == nil && len(o.Only) == 0 {
		return nil, nil, p.showUnjudged(ctx, src, everyone)
	}
	passedOver := &skips{byKey: map[skippedKey]*skipped{}}
	options := job.JudgeOptions{Only: o.Only, Tolerance: o.Tolerance, Sinks: []recorder.Sink{everyone}, Observe: passedOver.observe}
	var check *diff.Golden
	if approved != nil {
		var err error
		if check, err = diff.NewGolden(src, false); err != nil {
			return nil, nil, err
		}
		defer check.Close()
		options.Sinks = append(options.Sinks, check)
	}
	verdict, err := src.Judge(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	if p.Warnings, p.skipped = verdict.Warnings, passedOver.list; passedOver.stretches > maxStretches {
		p.Notes = append(p.Notes, "Only the first "+finding.Grouped(maxStretches)+" stretches of rows that were passed over are marked.")
	}
	if verdict.Omitted > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("Left out: %s.", finding.Count(verdict.Omitted, "more finding")))
	}
	if err := cmp.Or(p.setCorrections(ctx, everyone), p.expect(ctx, src, verdict.Findings, o.Tolerance)); err != nil || check == nil {
		return verdict, nil, err
	}
	result, err := check.Result(verdict)
	if err != nil {
		return nil, nil, err
	}
	d := &job.Difference{Compared: result.Difference}
	if result.Finding != nil {
		d.Findings = []sim.Finding{*result.Finding}
		p.addGhost("golden", approved)
	}
	return verdict, d, nil
}

// showUnjudged says why no rule can judge the rows. Their corrections can still be listed.
func (p *Page) showUnjudged(ctx context.Context, src *source.Source, everyone *explain.Everyone) error {
	if p.Scenario == nil {
		p.Notes = append(p.Notes, "No rule was checked and there is no level: give --scenario for both.")
	} else {
		p.Notes = append(p.Notes, "No rule was checked, and shapes may be wrong: "+src.Playable().Error()+".")
	}
	if err := survive(src.Entries(ctx, replay.Options{}, everyone)); err != nil {
		return err
	}
	return p.setCorrections(ctx, everyone)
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
