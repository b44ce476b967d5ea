package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/otherbuild"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Source explains what the options ask for. A recording is played isolated, as replay does, unless it was opened to be
// played otherwise. Bare rows are traced by playing the scenario that they came from.
func Source(ctx context.Context, src *source.Source, o job.ExplainOptions) (*job.Explanation, error) {
	if o.Against == "" {
		return Against(ctx, src, o, nil)
	}
	other, err := otherbuild.Find(ctx, otherbuild.Options{Name: o.Against})
	if err != nil {
		return nil, err
	}
	defer other.Close()
	return Against(ctx, src, o, other)
}

// Against is [Source] with the other build, if any, already found. It takes the place of the options' own.
func Against(ctx context.Context, src *source.Source, o job.ExplainOptions, other *otherbuild.Program) (*job.Explanation, error) {
	if other != nil {
		o.Against, o.Rule = other.Name, diff.RuleNamed(o.Rule)
	}
	switch {
	case o.Tick != nil && (*o.Tick < 0 || o.Correction != 0):
		return nil, errors.New("--tick counts from 0, and can't go with --correction")
	case o.Alone && o.Against != "":
		return nil, errors.New("--alone and --against ask for different things")
	case o.Correction != 0 && o.Rule+o.Against != "":
		return nil, errors.New("--correction compares the server with the client, so it takes no --rule or --against")
	case o.Corrections:
		return listCorrections(ctx, src, o.Entity)
	}
	played, err := src.Match()
	if err != nil {
		return nil, fmt.Errorf("%w, or give --scenario", err)
	}
	if o.Against != "" {
		played = played.As(job.AsTested) // as the other build's run does
	} else if !played.Played() {
		played = played.As(job.Isolated)
	}
	options := &Options{Source: played, Rule: o.Rule, Node: o.Node, Entity: o.Entity}
	if !o.Alone && o.Correction == 0 {
		release, err := options.findOtherSide(ctx, src, other)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	found, err := options.choose(ctx, src, o)
	if err != nil {
		return nil, err
	}
	e := &job.Explanation{Remarks: source.Remarks(src, played)}
	if found != nil {
		e.Finding, e.Role, e.Trace, e.Blame, e.Drift = found.Finding, found.Role, found.Lines, found.Blame, found.Drift
		e.Node, e.Entity, e.Tick, e.Time = found.Node, found.Entity, found.Tick, found.Time
	}
	if e.Finding != nil && e.Blame != nil {
		e.Finding.Cause = strings.TrimSpace(Cause(e.Blame, e.Trace) + "\n" + e.Finding.Cause)
	}
	return e, nil
}

func (o *Options) choose(ctx context.Context, src *source.Source, asked job.ExplainOptions) (_ *Result, err error) {
	if nodes := o.Source.Nodes(); o.Node != "" && !slices.Contains(nodes, o.Node) {
		return nil, fmt.Errorf("%s has no node %q, only %q", src.Name, o.Node, nodes)
	}
	if asked.Tick == nil && asked.Correction == 0 {
		return o.firstFinding(ctx, src)
	}
	if o.Entity, err = o.soleEntity(ctx); err != nil {
		return nil, err
	}
	if asked.Tick != nil && o.Rule != "" && !o.wantsDifference() {
		return nil, errors.New("--tick traces that tick whatever its findings, so it takes no --rule")
	}
	if asked.Tick != nil {
		o.Node = cmp.Or(o.Node, o.Source.Nodes()[0])
		return Tick(ctx, o, *asked.Tick)
	}
	list, err := historyOf(ctx, o.Source, o.Entity).Corrections(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(list, func(c Correction) bool { return c.Number == asked.Correction })
	if i < 0 {
		return nil, fmt.Errorf("%q has no correction %d; it has %d", o.Entity, asked.Correction, len(list))
	}
	return serverAndClient(ctx, o, o.Entity, list[i])
}

// firstFinding is [Finding], but gives nil only if the source's other jobs have nothing to report either.
func (o *Options) firstFinding(ctx context.Context, src *source.Source) (*Result, error) {
	if src.Bare() && o.Rule != diff.Rule {
		found, err := src.Findings(ctx, o.Rule, o.Node, o.Entity)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			return o.traceLogged(ctx, earliest(found))
		}
	}
	r, err := Finding(ctx, o)
	switch {
	case r != nil || err != nil:
		return r, err
	case o.Entity != "":
		return nil, o.checkEntity(ctx)
	case o.wantsDifference() && o.Other.Source.Kind == source.Recording && !o.Other.Source.Played() || o.isLeanReplay():
		// Packets and hashes differ in no row, so there is nothing to trace.
		d, err := diff.Recording(ctx, o.Source, replay.Options{Node: o.Node})
		if err != nil || len(d.Findings) == 0 {
			return nil, err
		}
		return &Result{Finding: &d.Findings[0]}, nil
	}
	return nil, nil
}

func (o *Options) isLeanReplay() bool {
	return o.Other == nil && o.Rule == "" && o.Source.Kind == source.Recording && o.Source.Recording.Header().Lean
}

// traceLogged explains a rule that a log breaks: where today's code breaks it too, or else where that leaves the log.
func (o *Options) traceLogged(ctx context.Context, logged *sim.Finding) (*Result, error) {
	r, err := Finding(ctx, &Options{Source: o.Source, Rule: logged.Rule, Entity: logged.Entity})
	if r == nil && (err == nil || errors.Is(err, job.ErrNothingChecked)) {
		logged.Cause = strings.TrimSpace(logged.Cause + "\nthe scenario, played on today's code, doesn't break this rule")
		r, err = &Result{}, nil
		if o.Other != nil {
			if d, _ := Finding(ctx, &Options{Source: o.Source, Other: o.Other, Rule: o.Other.Rule, Entity: logged.Entity}); d != nil {
				r, logged.Cause = d, logged.Cause+"; the tick traced is the first in which it differs from the log"
			}
		}
	}
	if err != nil {
		return nil, err
	}
	r.Finding = logged
	return r, ctx.Err()
}

// checkEntity reads the rows, since a live match doesn't list its players.
func (o *Options) checkEntity(ctx context.Context) error {
	for row, err := range o.Source.Rows(ctx) {
		if err != nil || row.Entity == o.Entity && (o.Node == "" || row.Node == o.Node) {
			return err
		}
	}
	return fmt.Errorf("%s has no row of an entity %q on %s", o.Source.Name, o.Entity, cmp.Or(o.Node, "any node"))
}

// soleEntity returns the entity named, or else the only one that can be meant.
func (o *Options) soleEntity(ctx context.Context) (string, error) {
	if o.Entity != "" || o.Node != "" && o.Node != sim.ServerName {
		return cmp.Or(o.Entity, o.Node), nil
	}
	sole := ""
	for row, err := range o.Source.Rows(ctx) {
		if err != nil {
			break // explaining the tick will meet it again, or end before it
		}
		if sole = cmp.Or(sole, row.Entity); row.Entity != sole {
			return "", fmt.Errorf("say which entity, with --entity: there are %q, %q and perhaps more", sole, row.Entity)
		}
	}
	return sole, nil
}

func listCorrections(ctx context.Context, src *source.Source, entity string) (*job.Explanation, error) {
	list, err := historyOf(ctx, src, entity).Corrections(ctx)
	if err != nil {
		return nil, err
	}
	e := &job.Explanation{Entity: entity, Corrections: []job.Correction{}, Remarks: source.Remarks(src)}
	for _, c := range list {
		e.Corrections = append(e.Corrections, c.Correction)
	}
	return e, nil
}

func historyOf(ctx context.Context, src *source.Source, entity string) History {
	h := History{Entity: entity, Rows: src.Rows(ctx)}
	if traits, err := source.Traits(src.Game(), src.Scenario); err == nil && traits.Accepts.Has(sim.SolidPawns) {
		// A client sees another pawn where it was some tenths of a second ago.
		const lag = 0.3
		h.Reach = max(2*traits.Shape.Radius, traits.Shape.Height) + lag*traits.MaxSpeed
	}
	if src.Playable() == nil {
		h.LosesState = func(ctx context.Context) (bool, error) {
			found, err := src.As(job.AsTested).Findings(ctx, "restore", "", "")
			if errors.Is(err, job.ErrNothingChecked) {
				err = nil
			}
			return len(found) > 0, err
		}
	}
	return h
}
