package fuzz

import (
	"context"
	"errors"
	"fmt"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// Build is another build of the game, to compare with. [GameBuild] makes one of a game in this process, and
// harness.OpenBuild of a program or a revision. It must be safe for concurrent use.
type Build interface {
	// Play plays a scenario. It may return nil if its rows have the request's digest.
	Play(context.Context, PlayRequest) (*Played, error)
}

// PlayRequest asks a build for its side of a case.
type PlayRequest struct {
	// Scenario names no rule and no waiver, which an older build might not know.
	Scenario *sim.Scenario
	// Digest is a hash of this side's rows. Only [GameBuild] need know how it is made.
	Digest uint64
	// Judge asks for the findings of the build's rules too.
	Judge bool
}

// Played is one build's side of a case.
type Played struct {
	Rows []sim.Row
	// Checked names the rules that judged them, and Findings are what those found. A crash is always a finding.
	Checked  []string
	Findings []sim.Finding
}

// ErrRefused is wrapped by a build that can't play a scenario, such as one with a setting that it doesn't have.
var ErrRefused = errors.New("the other build refuses the scenario")

// GameBuild returns a game as a build, whose rows are judged with the options.
func GameBuild(game *sim.Game, checks props.Options) Build { return gameBuild{game, checks} }

type gameBuild struct {
	game   *sim.Game
	checks props.Options
}

func (b gameBuild) Play(ctx context.Context, request PlayRequest) (*Played, error) {
	if err := scenario.Validate(request.Scenario, b.game); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	r, err := play(ctx, b.game, request.Scenario)
	if err != nil || uint64(r.digest) == request.Digest {
		return nil, err
	}
	checks := b.checks
	if !request.Judge {
		if r.crash == nil {
			return &Played{Rows: r.rows}, nil
		}
		checks.Only = []string{finiteRule}
	}
	report, err := r.judge(b.game, request.Scenario, checks)
	if err != nil {
		return nil, err
	}
	return &Played{Rows: r.rows, Checked: checked(report), Findings: report.Findings}, nil
}

const finiteRule = "finite"

func checked(report *props.Report) (rules []string) {
	for _, o := range report.Outcomes {
		if o.Status == props.Passed || o.Status == props.Failed {
			rules = append(rules, o.Rule)
		}
	}
	return rules
}

// run is a match that has been played, with no rules. Most cases agree on both builds, and never need any.
type run struct {
	rows   []sim.Row
	digest chance.Source
	crash  *replay.Crash
}

func play(ctx context.Context, game *sim.Game, sc *sim.Scenario, also ...recorder.Sink) (*run, error) {
	const usualRows = 1024
	r := &run{rows: make([]sim.Row, 0, usualRows)}
	var err error
	r.crash, err = stream(ctx, game, sc, recorder.SinkFunc(func(e *recorder.Entry) error {
		d := recorder.DigestOf(e)
		r.rows, r.digest = append(r.rows, e.Rows...), r.digest.With(uint64(d.Rows)<<32|uint64(d.Extra^d.Names))
		for _, sink := range also {
			if err := sink.Write(e); err != nil {
				return err
			}
		}
		return nil
	}))
	return r, err
}

// stream plays a scenario into a sink, and tells a crash of the game from any other error.
func stream(ctx context.Context, game *sim.Game, sc *sim.Scenario, sink recorder.Sink) (*replay.Crash, error) {
	err := replay.Run(ctx, game, sc, replay.Options{}, sink)
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		return crash, nil
	}
	return nil, err
}

func (r *run) judge(game *sim.Game, sc *sim.Scenario, checks props.Options) (*props.Report, error) {
	checker, err := props.NewChecker(game, sc, checks)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(r.rows) && err == nil; i++ {
		err = checker.WriteRow(&r.rows[i])
	}
	if err == nil && r.crash != nil {
		err = r.crash
	}
	return checker.Finish(err)
}
