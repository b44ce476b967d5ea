package view

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// ruleDiff is the rule of a difference from a second source.
const ruleDiff = "diff"

// Subject is a source to look at.
type Subject struct {
	Source *source.Source
	// Replay shows a recording as today's code plays it, and not as it was recorded.
	Replay bool
	// Ghost is a second source. Without one, the ghost is the Golden at this path if there is one, or else a recording
	// that is replayed; and those only if they differ.
	Ghost  *source.Source
	Golden string
	Checks props.Options
	// Command is the one that shows the findings.
	Command string
}

// Inspect judges the subject, and returns a page that shows it. The sources must stay open until that is written.
func Inspect(ctx context.Context, game *sim.Game, s Subject) (*Page, error) {
	p := &Page{Title: s.Source.Name, Game: game, Scenario: s.Source.Scenario, Runs: []Run{s.run()}}
	if p.Scenario == nil && s.Source.Kind == source.Recording {
		p.Scenario = s.Source.Recording.Header().Scenario
		p.Scenario = &sim.Scenario{Level: p.Scenario.Level, Players: p.Scenario.Players, Bodies: p.Scenario.Bodies}
	}
	var findings []sim.Finding
	switch {
	case s.Source.Scenario != nil:
		report, err := s.Source.Judge(ctx, source.Trial{Checks: s.Checks, AsRecorded: !s.Replay})
		if err != nil {
			return nil, err
		}
		if findings = report.Findings; report.Omitted > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("Left out: %s.", finding.Count(report.Omitted, "more finding")))
		}
	case p.Scenario == nil:
		p.Notes = append(p.Notes, "No rule was checked and there is no level: give --scenario for both.")
	default:
		p.Notes = append(p.Notes, "No rule was checked, and shapes may be wrong: "+s.Source.Playable().Error()+".")
	}
	ghost, difference, err := s.ghost(ctx)
	if err != nil {
		return nil, err
	}
	if ghost != nil {
		p.Runs = append(p.Runs, *ghost)
	}
	// The first difference comes no later than whatever it broke, so it leads.
	p.Findings = finding.Of(s.Source.Name, s.Command, slices.Concat(difference, findings)...)
	return p, nil
}

func (s *Subject) run() Run {
	src := s.Source
	run := Run{Name: src.Name, Part: Main, Play: src.Entries}
	switch {
	case src.Playable() != nil:
	case src.Kind == source.Scenario || s.Replay:
		run.Play = src.Play
		run.Explain = func(ctx context.Context, options replay.Options, _ func(string, int64)) error {
			return src.Play(ctx, fromTheStart(options), source.FanOut{})
		}
		if src.Mode() == "isolated" {
			run.Play = s.playFromTheStart
		}
	default:
		run.Explain = func(ctx context.Context, options replay.Options, void func(string, int64)) error {
			return src.Replay(ctx, false, options, func(recorded, got *recorder.Entry) error {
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

func (s *Subject) playFromTheStart(ctx context.Context, options replay.Options, sink recorder.Sink) error {
	return s.Source.Play(ctx, fromTheStart(options), recorder.SinkFunc(func(e *recorder.Entry) error {
		if e.Frame.End < options.From {
			return nil
		}
		return sink.Write(e)
	}))
}

// ghost returns the run to compare with, if any, and the first difference from it, if any.
func (s *Subject) ghost(ctx context.Context) (*Run, []sim.Finding, error) {
	_, noGolden := os.Stat(golden.Path(s.Golden))
	switch {
	case s.Ghost != nil:
		difference, err := s.diff(ctx)
		return &Run{Name: s.Ghost.Name, Part: Ghost, Play: s.Ghost.Entries}, difference, err
	case s.Golden != "" && noGolden == nil:
		difference, err := s.diffGolden(ctx)
		return ghostIf(difference, "golden", &source.Source{Name: s.Golden, Kind: source.Golden}), difference, err
	case s.Replay && s.Source.Kind == source.Recording:
		difference, err := s.diffRecording(ctx)
		return ghostIf(difference, "recorded", s.Source), difference, err
	}
	return nil, nil, nil
}

// ghostIf returns a ghost that goes as far as it can be read: the difference tells of a damaged golden, and a lean
// recording has no rows past it.
func ghostIf(difference []sim.Finding, name string, src *source.Source) *Run {
	if len(difference) == 0 {
		return nil
	}
	return &Run{Name: name, Part: Ghost, Play: func(ctx context.Context, options replay.Options, sink recorder.Sink) (refused error) {
		_ = src.Entries(ctx, options, recorder.SinkFunc(func(e *recorder.Entry) error {
			refused = sink.Write(e)
			return refused
		}))
		return cmp.Or(refused, ctx.Err())
	}}
}

func (s *Subject) tolerances() map[string]float64 {
	if s.Source.Scenario == nil {
		return nil
	}
	return s.Source.Scenario.Tolerances
}

func (s *Subject) diff(ctx context.Context) ([]sim.Finding, error) {
	rowsOf := func(play func(context.Context, replay.Options, recorder.Sink) error) lineup.Rows {
		return lineup.Visited(func(visit func(*sim.Row) error) error {
			return survive(play(ctx, replay.Options{}, source.EachRow(visit)))
		})
	}
	comparer := replay.Comparer{Tolerances: s.tolerances()}
	err := lineup.ByTime(rowsOf(s.Ghost.Entries), rowsOf(s.run().Play), func(want, got *sim.Row) bool {
		comparer.Add(want, got)
		return true
	})
	return s.firstOf(comparer.Result(), ruleDiff, "differs from "+s.Ghost.Name), err
}

func (s *Subject) diffGolden(ctx context.Context) ([]sim.Finding, error) {
	check, err := golden.NewCheck(s.Golden, golden.Options{Tolerances: s.tolerances()})
	if err != nil {
		return nil, err
	}
	defer check.Close()
	if err := s.run().Play(ctx, replay.Options{}, check); err != nil {
		return nil, survive(err) // the rows after a crash are missing, of course
	}
	verdict, err := check.Finish()
	if err != nil || verdict.Finding == nil {
		return nil, err
	}
	verdict.Finding.Cause = cmp.Or(verdict.Finding.Cause, s.Source.Changes())
	return []sim.Finding{*verdict.Finding}, nil
}

func (s *Subject) diffRecording(ctx context.Context) ([]sim.Finding, error) {
	var comparer replay.Comparer
	err := s.Source.Replay(ctx, s.Source.Mode() == "linked", replay.Options{}, func(recorded, got *recorder.Entry) error {
		comparer.AddEntries(recorded, got)
		return nil
	})
	return s.firstOf(comparer.Result(), sim.RuleReplay, "differs from its recording"), survive(err)
}

func (s *Subject) firstOf(d replay.Difference, rule, message string) []sim.Finding {
	f, differs := d.Finding(rule, message)
	if !differs {
		return nil
	}
	if s.Source.Kind == source.Scenario || s.Replay {
		f.Cause = s.Source.Changes()
	}
	return []sim.Finding{f}
}
