package shrink

import (
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const ms = time.Millisecond

func TestAdvancedPathKeepsTheBoxWhereItWas(t *testing.T) {
	box := sim.Box{Path: []sim.Waypoint{{}, {Time: 1000 * ms, Offset: geom.V(0, 0, 400)}, {Time: 1500 * ms, Offset: geom.V(80, 0, 400)}, {Time: 3000 * ms}}}
	for _, by := range []time.Duration{250 * ms, 1000 * ms, 2900 * ms, 3000 * ms, 7200 * ms} {
		advanced := box
		advancePath(&advanced, by)
		for at := time.Duration(0); at < 7000*ms; at += 130 * ms {
			if got, want := advanced.At(at).Offset, box.At(at+by).Offset; got.Dist(want) > 1e-9 {
				t.Fatalf("advanced by %v, at %v: %v, want %v", by, at, got, want)
			}
		}
	}
}

func TestTraceBecomesItsDelayAndOutages(t *testing.T) {
	c := sim.Channel{Delay: 5 * ms, Trace: &sim.LinkTrace{Period: 4000 * ms, Probes: []sim.Probe{
		{RoundTrip: 60 * ms}, {Time: 2000 * ms, Lost: true}, {Time: 2300 * ms, RoundTrip: 60 * ms},
	}}}
	dropTrace(&c, sim.Span{From: 1000 * ms, To: 3000 * ms})
	if want := []sim.Span{{From: 2000 * ms, To: 2300 * ms}}; c.Trace != nil || c.Delay != 35*ms || !slices.Equal(c.Outages, want) {
		t.Errorf("got %+v, want half the round trip more delay, and the outage %v", c, want)
	}
}

func TestRestartKeepsWhatEventsLeftBehind(t *testing.T) {
	sc := &sim.Scenario{Duration: 9000 * ms, Level: &sim.Level{}, Players: []sim.Player{{Name: "a"}}, Events: []sim.Event{
		{Time: 1000 * ms, Entity: "a", Kind: sim.WeaponPenalty, Value: 0.5},
		{Time: 1000 * ms, Entity: "a", Kind: sim.Fly, Value: 1},
		{Time: 2000 * ms, Entity: "a", Kind: sim.Fly},
		{Time: 3000 * ms, Entity: "a", Kind: sim.Teleport},
		{Time: 4000 * ms, Entity: "a", Kind: sim.Buff, Buff: sim.Boost{Speed: 2, Duration: 3000 * ms}},
		{Time: 6000 * ms, Entity: "a", Kind: sim.Impulse},
	}}
	restart{at: 5000 * ms}.apply(sc)
	want := []sim.Event{
		{Entity: "a", Kind: sim.Buff, Buff: sim.Boost{Speed: 2, Duration: 2000 * ms}},
		{Time: 1000 * ms, Entity: "a", Kind: sim.Impulse},
	}
	if !slices.Equal(sc.Events, want) || sc.Players[0].WeaponPenalty != 0.5 || sc.Duration != 4000*ms {
		t.Errorf("got %+v", sc)
	}
}
