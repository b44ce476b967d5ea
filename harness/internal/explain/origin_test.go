package explain

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
)

// ticksOf reads ticks 0.1 s apart, with "|" between them. Each word is a line, as STEP or STEP=VALUE.
func ticksOf(text string) (l LeadUp) {
	for i, tick := range strings.Split(text, "|") {
		t := Traced{Place: Place{sim.ServerName, "a", int64(i), time.Duration(i+1) * 100 * time.Millisecond}}
		for word := range strings.FieldsSeq(tick) {
			step, value, _ := strings.Cut(word, "=")
			t.Lines = append(t.Lines, Line{Step: step, Values: []job.TraceValue{{Name: "x", Value: value}}})
		}
		l = append(l, t)
	}
	return l
}

func TestWhereTwoRunsPart(t *testing.T) {
	for name, c := range map[string]struct{ this, other, want string }{
		"in a value":                  {"run=1 fall=1|run=1 fall=2", "run=1 fall=1|run=1 fall=3", "fall in tick 1, line 1"},
		"in a step of this side":      {"run fall|run jump fall=5", "run fall|run fall", "jump in tick 1, line 1"},
		"in a step of the other side": {"run fall|run run fall", "run fall|run jump run fall=5", "jump in tick 1, line 1"},
		"in a step that ends a round": {"run fall|run fall run fall", "run fall|run fall splash swim", "splash in tick 1, line 2"},
		"in state that no row shows":  {"fuel=9 run|fuel=8 run|run=0", "fuel=9 run|fuel=9 run|run=1", "fuel in tick 1, line 0"},
		"not in what has healed":      {"aim=1 run|aim=2 run|aim=2 run=0", "aim=5 run|aim=2 run|aim=2 run=1", "run in tick 2, line 1"},
		"not in what is only traced":  {"log run|log run|log run=0", "run|run|run=1", "run in tick 2, line 1"},
		"in that, if in nothing else": {"log run|log run", "run|run", "log in tick 1, line 0"},
	} {
		v := origin(&sim.Game{}, ticksOf(c.this), ticksOf(c.other), "before")
		if got := fmt.Sprintf("%s in tick %d, line %d", v.Step, v.in.Tick, v.Line); got != c.want || !v.Certain {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAnOlderBuildsSingleTickIsEnough(t *testing.T) {
	this := ticksOf("netcode=1 log run|netcode=2 log run=0")
	if v := origin(&sim.Game{}, this, ticksOf("run|run=1")[1:], "the release"); v.Step != "run" || v.Line != 2 {
		t.Errorf("%+v", v.Blame)
	}
}

func TestASweepFromElsewhereBlamesTheStepThatMoved(t *testing.T) {
	trace := func(stop float64) []Line {
		return []Line{
			{Step: "move", Sweep: &job.TraceSweep{To: point{10}, End: point{5}}}, {Step: "brake"},
			{Step: "floor", Sweep: &job.TraceSweep{From: point{stop}}},
		}
	}
	if b := part(&sim.Game{}, trace(6), trace(5), "before"); b.Step != "move" {
		t.Errorf("%+v", b)
	}
}

// The names of these steps are none of the reference game's.
func TestCluesNeedOnlyTheUsualWords(t *testing.T) {
	velocityLine := func(step string, x, z float64) Line {
		return Line{Step: step, Values: []job.TraceValue{{Name: "velocity.x", Value: fmt.Sprint(x)}, {Name: "velocity.z", Value: fmt.Sprint(z)}}}
	}
	lead := ticksOf("CheckJumpButton OnTriggerEnter|")
	lead[0].row = &sim.Row{Vel: geom.V(100, 0, 0)}
	lead[1].Lines = []Line{velocityLine("Accelerate", 130, 0), velocityLine("Friction", 40, 0), velocityLine("AddGravity", 40, -50)}
	o := Options{Source: (&source.Opener{Game: netcode.NewGame(toy.Mover())}).FromScenario("match.toml", &sim.Scenario{Level: &sim.Level{}})}
	for want, f := range map[string]sim.Finding{
		"Accelerate":      {Rule: "response", Kind: "too fast", Field: "speed", Want: "at most 30.000"},
		"Friction":        {Rule: "response", Kind: "too slow", Field: "speed", Want: "at least 110.000"},
		"AddGravity":      {Rule: "flight", Kind: "gravity", Field: "vertical speed", Want: "at least -16.300"},
		"CheckJumpButton": {Rule: "jump", Kind: "unasked"},
		"OnTriggerEnter":  {Rule: "notices", Kind: "begun twice"},
	} {
		if v := o.suspect(&f, lead); v.Step != want || v.Certain || v.in.Lines[v.Line].Step != want {
			t.Errorf("%s/%s: got %+v, want %s", f.Rule, f.Kind, v.Blame, want)
		}
	}
}
