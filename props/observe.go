package props

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Observation is what one rule made of one row, for those who draw it. One of PassedOver, Band and Arc is set.
type Observation struct {
	Rule string
	// Row must not be kept or changed.
	Row *sim.Row
	// PassedOver is why the rule could not judge the row.
	PassedOver string
	// Band is what the rule allowed of a value. A later one for the same rule, row and field replaces it.
	Band *Band
	// Arc is the flight that the game's gravity and jump height would have given, with no steering, until it meets the
	// level. It comes with the first row of each fault of flight or jump.
	Arc []ArcPoint
}

// Band is the range to which a rule held a value. A side with no limit is infinite.
type Band struct {
	// Field names the value, as a finding about it would.
	Field          string
	Low, High, Got float64
}

// ArcPoint is where a pawn's feet should have been at a time.
type ArcPoint struct {
	Time time.Duration
	Pos  geom.Vec3
}

// observer passes on what the rules make of each row. A match that has none pays only for comparing it with nil.
type observer struct {
	observe func(Observation)
	// track has the row that is being judged, and banded the rules and fields that have had a band for it.
	track  *track
	banded [][2]string
	// strides has the recent movement of each track, from which an arc starts.
	strides map[*track]*strides
}

// stride is where a pawn was, and its mean velocity in a step next to that moment.
type stride struct {
	ArcPoint
	vel geom.Vec3
	dt  float64
	// grounded says that it was on its feet.
	grounded bool
}

type strides struct{ previous, latest, takeOff stride }

func newObserver(observe func(Observation)) *observer {
	if observe == nil {
		return nil
	}
	return &observer{observe: observe, strides: map[*track]*strides{}}
}

// begin is called before the rules judge a track's newest row.
func (o *observer) begin(t *track) {
	o.track, o.banded = t, o.banded[:0]
	if t.motion == nil || t.broken || t.before == nil || t.dt <= 0 {
		return
	}
	s := o.strides[t]
	if s == nil {
		s = new(strides)
		o.strides[t] = s
	}
	dt := t.dt.Seconds()
	next := stride{ArcPoint{t.row.Time, t.row.Pos}, t.row.Pos.Sub(t.before.Pos).Scale(1 / dt), dt, t.row.Mode != sim.Falling}
	if !t.row.Has.All(sim.HasMode) {
		next.grounded = t.solid && t.stance().holds
	}
	if s.latest.grounded {
		s.takeOff = stride{ArcPoint: s.latest.ArcPoint, vel: next.vel, dt: dt, grounded: true}
	}
	s.previous, s.latest = s.latest, next
}

func (o *observer) passOver(rule, reason string) {
	if o.track != nil {
		o.observe(Observation{Rule: rule, Row: o.track.row, PassedOver: reason})
	}
}

func (o *observer) band(rule string, row *sim.Row, b Band) {
	o.banded = append(o.banded, [2]string{rule, b.Field})
	o.observe(Observation{Rule: rule, Row: row, Band: &b})
}

// expectation gives the ranges that hold for each row of its window, even after one has missed them.
func (o *observer) expectation(e *sim.Expect, row *sim.Row) {
	give := func(field string, want *sim.Range, got float64) {
		if want != nil {
			o.band(sim.RuleExpect, row, Band{field, want.Min, want.Max, got})
		}
	}
	give("x", e.X, row.Pos.X)
	give("y", e.Y, row.Pos.Y)
	give("z", e.Z, row.Pos.Z)
	give("speed", e.Speed, row.Vel.Flat().Len())
	give("peak_z", e.PeakZ, row.Pos.Z)
}

// fault gives a row at fault the limit that its finding names, unless the rule has given a band of its own.
func (o *observer) fault(row *sim.Row, f sim.Finding) {
	b := Band{Field: f.Field, Low: math.Inf(-1), High: math.Inf(1)}
	scan := func(text, format string, values ...any) bool {
		_, err := fmt.Sscanf(text, format, values...)
		return err == nil
	}
	if !slices.Contains(o.banded, [2]string{f.Rule, f.Field}) && scan(f.Got, "%g", &b.Got) &&
		(scan(f.Want, "at most %g", &b.High) || scan(f.Want, "at least %g", &b.Low) || scan(f.Want, "%g to %g", &b.Low, &b.High)) {
		o.band(f.Rule, row, b)
	}
}

// arc follows a fault of flight from the row before it, and one of a jump from its take-off.
func (o *observer) arc(t *track, rule string, jumps bool) {
	s := o.strides[t]
	if s == nil {
		return
	}
	gravity, rise := t.traits.Gravity, t.traits.JumpSpeed
	if !t.motion.declared {
		figures := t.figures()
		gravity, rise = figures.Gravity, math.Sqrt(2*figures.Gravity*figures.JumpPeak)
	}
	from := s.previous
	switch {
	case jumps:
		from = s.takeOff
		from.vel.Z = rise
	case from.grounded:
		from.vel.Z = 0
	default:
		from.vel.Z -= gravity * from.dt / 2 // the mean of a step is the velocity halfway through it
	}
	if gravity > 0 && from.dt > 0 {
		o.observe(Observation{Rule: rule, Row: t.row, Arc: t.fly(from, gravity)})
	}
}

func (t *track) fly(from stride, gravity float64) (arc []ArcPoint) {
	const step, longest, sunk = 10 * time.Millisecond, 2 * time.Second, 1 // cm
	for elapsed := time.Duration(0); elapsed <= longest; elapsed += step {
		s := elapsed.Seconds()
		pos := from.Pos.AddScaled(from.vel, s).Sub(geom.V(0, 0, gravity*s*s/2))
		arc = append(arc, ArcPoint{from.Time + elapsed, pos})
		if elapsed > 0 && t.solid && oracle.Nearest(t.site.AppendContacts(nil, t.hullAt(pos), 0)).Gap < -sunk {
			break
		}
	}
	return arc
}
