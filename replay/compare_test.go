package replay_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func TestWhatCountsAsADifference(t *testing.T) {
	at := func(x, z float64) *sim.Row { return &sim.Row{Pos: geom.V(x, 0, z)} }
	extra := func(fields ...sim.Field) *sim.Row { return &sim.Row{Extra: fields} }
	a, b := sim.Number("a", 1), sim.Number("b", 2)
	for _, c := range []struct {
		want, got  *sim.Row
		tolerances map[string]float64
		fields     string
	}{
		{at(0, 1), at(math.Copysign(0, -1), math.Nextafter(1, 2)), nil, "[{pos.x 0 -0} {pos.z 1 1.0000000000000002}]"},
		{at(math.NaN(), 0), at(-math.NaN(), 0), nil, "[]"},
		{at(1, 0), at(math.NaN(), 0), map[string]float64{"pos": 1e9}, "[{pos.x 1 NaN}]"},
		{at(1, 1), at(1.5, 1.5), map[string]float64{"pos": 0.5, "pos.z": 0.4}, "[{pos.z 1 1.5}]"},
		{at(0, 0), &sim.Row{Has: sim.HasMode, Mode: sim.Falling}, nil, "[{mode (none) falling}]"},
		{extra(a, b), extra(b, a), nil, "[]"},
		{extra(a), extra(b), nil, "[{extra.a 1 (none)} {extra.b (none) 2}]"},
		{at(0, 0), nil, nil, "[{row a row (none)}]"},
	} {
		comparer := replay.Comparer{Tolerances: c.tolerances}
		if got := fmt.Sprint(comparer.Differences(c.want, c.got)); got != c.fields {
			t.Errorf("got %s, want %s", got, c.fields)
		}
	}
}

func TestOtherPacketsAreADifferenceThoughTheRowsAgree(t *testing.T) {
	var c replay.Comparer
	entry := func(data string) *recorder.Entry {
		return &recorder.Entry{Node: "a", Rows: []sim.Row{{}}, Sent: []sim.Packet{{Peer: "server", Data: []byte(data)}}}
	}
	c.AddEntries(entry("x"), entry("y"))
	if f, differs := c.Result().Finding(sim.RuleReplay, ""); !differs || f.Field != "sent.0" || f.Node != "a" {
		t.Errorf("got %v", f)
	}
}

func ExampleComparer() {
	var c replay.Comparer
	for tick, z := range []float64{0, 3, 20, 0} {
		want := sim.Row{Node: "server", Tick: int64(tick), Time: time.Duration(tick+1) * time.Second, Entity: "a", Role: sim.Authority}
		got := want
		got.Pos.Z = z
		c.Add(&want, &got)
	}
	finding, _ := c.Result().Finding(sim.RuleGolden, "differs")
	fmt.Println(finding)
	fmt.Println(finding.Then)
	// Output:
	// golden: differs, at tick 1 (2.000 s) on server, authority "a": pos.z want 0 got 3
	// 2 of 4 rows differ, by up to 20 cm; it heals after 3.000 s
}
