// Package explain goes from a finding to the step that caused it, by playing its tick again with tracing on.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Options are a match, and what to explain in it.
type Options struct {
	Game     *sim.Game
	Scenario *sim.Scenario
	Play     Player
	// Judge applies the named rules, or all.
	Judge func(ctx context.Context, only ...string) (*props.Report, error)
	// Other, if set, is another run of the same match.
	Other *Side
	// Rule, Node and Entity choose among the findings.
	Rule, Node, Entity string
}

// Side is another run of the match: its recording, its golden, other settings or another build.
type Side struct {
	// Name reads well before a colon, as "the recording". Rule and Message are those of a difference from it.
	Name, Rule, Message string
	Rows                lineup.Rows
	// Entries gives its calls and packets, and Trace its trace. Either may be nil, and Trace may give nil.
	Entries Player
	Trace   func(context.Context, Place) ([]Line, error)
}

// Result is one tick, explained.
type Result struct {
	// Finding is nil for a tick that was asked for and has none.
	Finding *sim.Finding
	Place
	Role  sim.Role
	Lines []Line
	Blame *Blame
	Drift *Drift
}

// Finding explains the earliest finding that the options allow, and returns nil if there is none.
func Finding(ctx context.Context, o *Options) (*Result, error) {
	broken, err := o.brokenRule(ctx)
	if err != nil {
		return nil, err
	}
	differs, track, err := o.difference(ctx, func(*sim.Row) bool { return true })
	switch {
	case err != nil:
		return nil, err
	case differs != nil && (broken == nil || differs.Time <= broken.Time):
		r, err := o.explain(ctx, placeOf(differs), differs)
		if err != nil {
			return nil, err
		}
		if r.Drift, err = measureDrift(ctx, o, r.Place); r.Drift != nil {
			r.Drift.Differing = track.Differing
		}
		return r, err
	case broken == nil:
		return nil, nil
	case broken.Rule == "no-false-correction" || broken.Rule == "correction-rate":
		return o.explainCorrectionFinding(ctx, broken)
	}
	return o.explain(ctx, placeOf(broken), broken)
}

// Tick explains one tick of the options' node and entity, whether or not it has a finding.
func Tick(ctx context.Context, o *Options, number int64) (*Result, error) {
	at := Place{Node: o.Node, Entity: o.Entity, Tick: number}
	differs, _, err := o.difference(ctx, func(r *sim.Row) bool { return r.Tick == number })
	if err != nil {
		return nil, err
	}
	if differs != nil {
		differs.Then = ""
	}
	return o.explain(ctx, at, differs)
}

func placeOf(f *sim.Finding) Place { return Place{f.Node, f.Entity, f.Tick, f.Time} }

func (o *Options) takes(node, entity string) bool {
	return (o.Node == "" || o.Node == node) && (o.Entity == "" || o.Entity == entity)
}

func (o *Options) wantsDifference() bool {
	return o.Other != nil && (o.Rule == "" || o.Rule == o.Other.Rule)
}

func (o *Options) brokenRule(ctx context.Context) (*sim.Finding, error) {
	var only []string
	if o.Rule != "" {
		if only = append(only, o.Rule); o.wantsDifference() {
			return nil, nil
		}
	}
	report, err := o.Judge(ctx, only...)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(report.Findings, func(f sim.Finding) bool { return !o.takes(f.Node, f.Entity) })
	if len(found) == 0 {
		return nil, nil
	}
	first := slices.MinFunc(found, func(a, b sim.Finding) int { return cmp.Compare(a.Time, b.Time) })
	return &first, nil
}

// difference compares today's rows with the other side's, and returns the first difference and its track.
func (o *Options) difference(ctx context.Context, keep func(*sim.Row) bool) (*sim.Finding, replay.Track, error) {
	if !o.wantsDifference() {
		return nil, replay.Track{}, nil
	}
	comparer := replay.Comparer{Tolerances: o.Scenario.Tolerances}
	err := lineup.ByTime(o.Other.Rows, o.Play.Rows(ctx), func(want, got *sim.Row) bool {
		if row := cmp.Or(want, got); o.takes(row.Node, row.Entity) && keep(row) {
			comparer.Add(want, got)
		}
		return true
	})
	if _, crashed := errors.AsType[*replay.Crash](err); err != nil && !crashed {
		return nil, replay.Track{}, err
	}
	d := comparer.Result()
	f, differs := d.Finding(o.Other.Rule, o.Other.Message)
	if !differs {
		return nil, replay.Track{}, nil
	}
	return &f, d.Tracks[slices.IndexFunc(d.Tracks, func(t replay.Track) bool { return t.Node == f.Node && t.Entity == f.Entity })], nil
}

// Rows streams the rows of the whole match.
func (play Player) Rows(ctx context.Context) lineup.Rows {
	return lineup.Visited(func(visit func(*sim.Row) error) error {
		return play(ctx, replay.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
			for i := range e.Rows {
				if err := visit(&e.Rows[i]); err != nil {
					return err
				}
			}
			return nil
		}))
	})
}

func (o *Options) explain(ctx context.Context, at Place, f *sim.Finding) (*Result, error) {
	if at.Node == "" {
		return &Result{Finding: f}, nil
	}
	t, err := o.Play.trace(ctx, at)
	if crash, _ := errors.AsType[*replay.Crash](err); crash != nil && f != nil {
		return &Result{Finding: f, Place: at}, nil
	} else if err != nil {
		return nil, err
	}
	r := &Result{Finding: f, Place: at, Lines: t.lines}
	if r.Time, t.depth = t.time, depthGauge(o, t.row); t.row != nil {
		r.Role = t.row.Role
	} else if f == nil && len(t.lines) == 0 {
		return nil, fmt.Errorf("node %q has no row for %q in tick %d", at.Node, at.Entity, at.Tick)
	}
	if f == nil {
		return r, nil
	}
	if o.Other != nil && f.Rule == o.Other.Rule && o.Other.Trace != nil {
		other, err := o.Other.Trace(ctx, r.Place)
		if err != nil {
			return nil, err
		}
		if other != nil {
			r.Blame = part(o.Game, t.lines, other, o.Other.Name)
		}
	}
	if r.Blame == nil {
		r.Blame = suspect(*f, t)
	}
	return r, nil
}
