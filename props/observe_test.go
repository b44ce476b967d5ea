package props_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// A pawn is thrown at 300 cm/s from 5 m up, and after half a second gravity doubles.
func TestObservationsTellWhatWasExpected(t *testing.T) {
	const gravity, doubles = 980.0, 0.5
	log := madeLog{scenario: field(0.8) + playerAt("a", 0, 0, 500, stand), a: func(r *sim.Row) {
		s := r.Time.Seconds()
		late := max(0, s-doubles)
		r.Mode, r.Pos, r.Vel = sim.Falling, geom.V(300*s, 0, 500-gravity*(s*s+late*late)/2), geom.V(300, 0, -gravity*(s+late))
		if r.Tick == 3 {
			r.Mode = "gliding"
		}
	}}
	var arc []props.ArcPoint
	var passedOver []int64
	bands := map[int64]props.Band{}
	options := props.Options{Only: []string{"flight"}}
	plain := log.judge(t, options)
	options.Observe = func(o props.Observation) {
		switch {
		case o.PassedOver != "":
			passedOver = append(passedOver, o.Row.Tick)
		case o.Band != nil && o.Band.Field == "vertical speed":
			bands[o.Row.Tick] = *o.Band
		case arc == nil:
			arc = o.Arc
		}
	}
	if observed := log.judge(t, options); !reflect.DeepEqual(observed, plain) || plain.Passed() {
		t.Fatalf("observed, the report is %+v, and otherwise %+v", observed, plain)
	}
	if !reflect.DeepEqual(passedOver, []int64{3, 4}) {
		t.Errorf("the rows %v were passed over; the mode is the game's own at the end of 3 and the start of 4", passedOver)
	}
	if b := bands[25]; b.Low > b.Got || b.Got > b.High || b.High-b.Low > 100 {
		t.Errorf("in free fall, the band is %+v", b)
	}
	if b := bands[plain.Findings[0].Tick]; b.Got >= b.Low {
		t.Errorf("at the finding, the band is %+v", b)
	}
	if len(arc) < 2 || math.Abs(arc[len(arc)-1].Pos.Z) > 12 {
		t.Fatalf("the arc doesn't end at the floor: %v", arc)
	}
	// It starts a row before the fault shows, by when the pawn may be a little off its true flight.
	for _, p := range arc {
		if s := p.Time.Seconds(); p.Pos.Dist(geom.V(300*s, 0, 500-gravity*s*s/2)) > 15 {
			t.Fatalf("at %.2f s the arc is at %v", s, p.Pos)
		}
	}
}
