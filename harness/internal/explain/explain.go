// Package explain goes from a finding to the step that caused it, by playing the ticks that lead to it with tracing on.
//
// Where there is a second side, it names the step at which the two traces part. That side may be another build, other
// settings, the client for the server, a rule's twin of the match, or a node restored from its saved state. With only one
// side it follows the clues that suit the broken rule, and says "probably".
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Options are a match, and what to explain in it.
type Options struct {
	// Source is played on today's code.
	Source *source.Source
	// Other, if set, is another run of the same match.
	Other *Side
	// Rule, Node and Entity choose among the findings.
	Rule, Node, Entity string
}

// Side is another run of the match: its recording, its golden, its log, other settings or another build.
type Side struct {
	// Name reads well before a colon, as "the recording". Rule and Message are those of a difference from it.
	Name, Rule, Message string
	Source              *source.Source
	// Trace may be nil, and may give nil.
	Trace func(context.Context, Place) (LeadUp, error)
}

// Result is one tick, explained.
type Result struct {
	// Finding is nil for a tick that was asked for and has none.
	Finding *sim.Finding
	Place
	Role  sim.Role
	Lines []Line
	Blame *Blame
	Drift *job.Drift
}

// Finding explains the earliest finding that the options allow, and returns nil if there is none.
func Finding(ctx context.Context, o *Options) (*Result, error) {
	broken, err := o.brokenRule(ctx)
	if err != nil {
		return nil, err
	}
	differs, differing, err := o.difference(ctx, nil)
	switch {
	case err != nil:
		return nil, err
	case differs != nil && (broken == nil || differs.Time <= broken.Time):
		r, err := o.explain(ctx, placeOf(differs), differs)
		// A log's rounded rows can't set a node's state.
		if err != nil || o.Other.Source.Foreign() {
			return r, err
		}
		if r.Drift, err = measureDrift(ctx, o, placeOf(differs)); r.Drift != nil {
			r.Drift.Differing = differing
		}
		return r, err
	case broken == nil:
		return nil, nil
	case broken.Rule == "no-false-correction" || broken.Rule == "correction-rate":
		return o.explainCorrectionFinding(ctx, broken)
	case broken.Rule == "prediction" && broken.Kind == "mispredicted":
		return o.explainMisprediction(ctx, broken)
	case broken.Rule == "same-rate":
		return o.explain(ctx, o.firstMotion(ctx, broken), broken)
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

func (o *Options) wantsDifference() bool {
	return o.Other != nil && (o.Rule == "" || o.Rule == o.Other.Rule)
}

func (o *Options) brokenRule(ctx context.Context) (*sim.Finding, error) {
	if o.Rule != "" && o.wantsDifference() {
		return nil, nil
	}
	found, err := o.Source.As(job.AsTested).Findings(ctx, o.Rule, o.Node, o.Entity)
	return earliest(found), err
}

func earliest(findings []sim.Finding) *sim.Finding {
	if len(findings) == 0 {
		return nil
	}
	return new(slices.MinFunc(findings, func(a, b sim.Finding) int { return cmp.Compare(a.Time, b.Time) }))
}

// difference compares today's rows with the other side's, and returns the first difference and how many rows of its
// entity differ.
func (o *Options) difference(ctx context.Context, keep func(*sim.Row) bool) (*sim.Finding, int64, error) {
	if !o.wantsDifference() {
		return nil, 0, nil
	}
	options := diff.Options{DiffOptions: job.DiffOptions{WantNode: o.Node, GotNode: o.Node, Entity: o.Entity}, Keep: keep}
	d, err := diff.Between(ctx, o.Other.Source, o.Source, options, o.Other.Rule, o.Other.Message)
	if errors.Is(err, diff.ErrNoPairs) && (keep != nil || o.Node+o.Entity != "") {
		return nil, 0, nil // the caller says what is wrong with the choice
	} else if err != nil || d.Compared.First == nil {
		return nil, 0, err
	}
	f, tracks := &d.Findings[0], d.Compared.Tracks
	return f, tracks[slices.IndexFunc(tracks, func(t replay.Track) bool { return t.Node == f.Node && t.Entity == f.Entity })].Differing, nil
}

func (o *Options) explain(ctx context.Context, at Place, f *sim.Finding) (*Result, error) {
	if at.Node == "" {
		return &Result{Finding: f}, nil
	}
	lead, err := Trace(ctx, o.Source, at)
	if crash, _ := errors.AsType[*replay.Crash](err); crash != nil && f != nil {
		return &Result{Finding: f, Place: at}, nil
	} else if err != nil {
		return nil, err
	}
	var v verdict
	if f != nil {
		v, err = o.blame(ctx, f, lead)
	} else if t := lead.last(); t.row == nil && len(t.Lines) == 0 {
		err = fmt.Errorf("node %q has no row for %q in tick %d", at.Node, at.Entity, at.Tick)
	}
	if err != nil {
		return nil, err
	}
	if f != nil && !tracesItsStep(lead) && (v.Blame == nil || followsTheStep(v)) {
		v.Blame, f.Cause = nil, strings.TrimSpace(f.Cause+"\n"+untraced)
	}
	if v.Blame == nil {
		v.in = lead.last()
	}
	r := &Result{Finding: f, Place: v.in.Place, Lines: v.in.Lines, Blame: v.Blame}
	if v.in.row != nil {
		r.Role = v.in.row.Role
	} else if v.in != lead.last() {
		r.Role = v.in.role()
	}
	return r, nil
}

const untraced = `probably in the mover's own code, which has written no trace so far
(to have the step named, add lines to Move.Trace in Go, or to "trace" in the reply to a step)`

func tracesItsStep(lead LeadUp) bool {
	return slices.ContainsFunc(lead, func(t Traced) bool { return slices.ContainsFunc(t.Lines, isGames) })
}

// followsTheStep reports whether a blame is on the server's verdict on a move, which only tells where the mover ended.
func followsTheStep(v verdict) bool { return strings.Contains(v.Step, "judge") }

// blame compares with a second side where the finding has one, and else infers.
func (o *Options) blame(ctx context.Context, f *sim.Finding, lead LeadUp) (v verdict, err error) {
	switch {
	case o.Other != nil && f.Rule == o.Other.Rule && o.Other.Trace != nil:
		var other LeadUp
		if other, err = o.Other.Trace(ctx, lead.last().Place); len(other) > 0 {
			if v = origin(o.Source.Game(), lead, other, o.Other.Name); v.Blame == nil {
				return o.suspectUntraced(f, lead), nil
			}
		}
	case f.Rule == "restore":
		v, err = o.againstRestored(ctx, lead.last())
	case o.Source.Kind == source.Scenario:
		v, err = o.againstTwin(ctx, f, lead)
	}
	if err == nil && v.Blame == nil {
		v = o.suspect(f, lead)
	}
	return v, err
}
