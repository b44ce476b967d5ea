package explain

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// againstTwin serves the rules that compare a match with a changed copy of it, which is a second side to trace.
func (o *Options) againstTwin(ctx context.Context, f *sim.Finding, this LeadUp) (verdict, error) {
	const side = "its twin"
	game := o.Source.Game()
	twin, back := props.Twin(game, o.Source.Scenario, *f)
	if twin == nil {
		return verdict{}, nil
	}
	other, err := Trace(ctx, o.Source.Playing(twin), this.last().Place)
	if err != nil {
		return verdict{}, err
	}
	if o.Source.Scenario.Level == twin.Level { // the scene is the same, so every bit should be
		return origin(game, this, other, side), nil
	}
	this, other = this.own(), other.own()
	for i := range min(len(this), len(other)) {
		a, b := this[i].row, other[i].row
		if a != nil && b != nil && (!near(a.Pos, back(b.Pos)) || !nearVelocity(a.Vel, b.Vel, back)) {
			return verdict{partBy(sameMotion(back), this[i].Lines, other[i].Lines, side), &this[i]}, nil
		}
	}
	return verdict{}, nil
}

// near allows for the rounding of a game that works in float32, in centimetres or centimetres a second.
func near(a, b geom.Vec3) bool { return a.Dist(b) < 0.05 }

func nearVelocity(a, b geom.Vec3, back func(geom.Vec3) geom.Vec3) bool {
	return near(a, back(b).Sub(back(geom.Vec3{})))
}

// sameMotion compares a line with its twin's by what can be brought back into this scene: velocities and sweeps.
func sameMotion(back func(geom.Vec3) geom.Vec3) func(a, b Line) bool {
	return func(a, b Line) bool {
		v, _ := velocity(a)
		w, _ := velocity(b)
		return sameBranch(a, b) && nearVelocity(v, w, back) && (a.Sweep == nil || b.Sweep == nil || near(vec(a.Sweep.End), back(vec(b.Sweep.End))))
	}
}

// againstRestored plays a tick on a new node that was given the saved state, and compares it with the real one.
func (o *Options) againstRestored(ctx context.Context, this *Traced) (verdict, error) {
	solo, err := replay.NewSolo(o.Source.Game(), o.Source.Scenario, this.Node)
	if err != nil {
		return verdict{}, err
	}
	defer solo.Close()
	var trace sim.Trace
	const everyTick = time.Nanosecond
	options := replay.Options{Node: this.Node, From: this.Time, Keyframes: everyTick}
	err = o.Source.Entries(ctx, options, recorder.SinkFunc(func(e *recorder.Entry) error {
		if e.Frame.Tick == this.Tick && e.Keyframe != nil && solo.Restore(e) == nil {
			_, _ = solo.PlayTraced(e, &trace) // a tick that fails has traced how far it got
		}
		return errDone
	}))
	if !errors.Is(err, errDone) || len(trace.Lines) == 0 {
		return verdict{}, ctx.Err()
	}
	return verdict{part(o.Source.Game(), this.Lines, linesOf(trace.Lines, this.Entity), "a restored node"), this}, nil
}

// firstMotion moves the place of a same-rate finding, which is about another match, to where this one does the like.
func (o *Options) firstMotion(ctx context.Context, f *sim.Finding) Place {
	for row, err := range o.Source.Rows(ctx) {
		if err != nil {
			break
		}
		moves := row.Vel.Flat() != geom.Vec3{}
		if f.Kind == "jump height" {
			moves = row.Vel.Z > 0
		}
		if moves && row.Node == f.Node && row.Entity == f.Entity && !slices.ContainsFunc(row.Events, isServerEvent) {
			return Place{row.Node, row.Entity, row.Tick, row.Time}
		}
	}
	return placeOf(f)
}

func isServerEvent(n sim.Notice) bool { return slices.Contains(serverEvents, n.Kind) }
