package explain_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/scenario"
)

const runner = "seconds = 3\n[[player]]\nname = 'a'\nat = [0, 0, 0]\nscript = [{time = 0, forward = 1}]\n"

// gusty is the toy with a traced gust of wind, as strong as blow says for a node's world and a step.
func gusty(blow func(server bool, step int) float64) *sim.Game {
	mover, worlds := toy.Mover(), 0
	glide := mover.Step
	// Each run makes the server's world, then the client's. The client's has a speed that the test can tell.
	mover.NewWorld = func(*sim.Level, sim.Settings) (toy.World, error) {
		worlds++
		return toy.World{Speed: float64(worlds % 2)}, nil
	}
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		glide(toy.World{Speed: toy.Speed}, p, m)
		m.Trace.Note("glide", "moved", sim.Number("x", p.Pos.X))
		p.Pos.Y += blow(w.Speed == 1, p.Steps)
		m.Trace.Note("wind", "blew", sim.Number("y", p.Pos.Y))
	}
	return netcode.NewGame(mover)
}

func calm(bool, int) float64 { return 0 }

func optionsOf(t *testing.T, game *sim.Game, rule string) *explain.Options {
	t.Helper()
	sc, err := scenario.Parse("match.toml", []byte(runner), game)
	if err != nil {
		t.Fatal(err)
	}
	return &explain.Options{Source: (&source.Opener{Game: game}).FromScenario("match.toml", sc), Rule: rule}
}

func TestADifferenceIsTracedToItsStepAndToldFromItsDrift(t *testing.T) {
	before := optionsOf(t, gusty(calm), "")
	o := optionsOf(t, gusty(func(_ bool, step int) float64 { return map[int]float64{30: 1, 31: 1, 100: 1}[step] }), "difference")
	o.Other = &explain.Side{Name: "before", Rule: "difference", Source: before.Source}
	o.Other.Trace = func(ctx context.Context, at explain.Place) (explain.LeadUp, error) {
		return explain.Trace(ctx, before.Source, at)
	}
	r, err := explain.Finding(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	// Step n is the client's tick n − 1, and every tick from the first gust on is off.
	got := fmt.Sprint(r.Node, " ", r.Tick, " ", r.Finding.Field, " ", r.Blame.Step, " ", r.Blame.Certain, *r.Drift)
	if want := "a 29 pos.y wind true {151 3 [[29 30] [99 99]]}"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAFalseCorrectionIsTracedBackToWhereTheSidesPart(t *testing.T) {
	// From step 30 the server alone drifts by 0.1 cm a step, so the correction comes 17 steps later.
	o := optionsOf(t, gusty(func(server bool, step int) float64 {
		if server && step >= 30 {
			return 0.1
		}
		return 0
	}), "no-false-correction")
	r, err := explain.Finding(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	if line := r.Lines[r.Blame.Line]; r.Finding.Tick != 47 || line.Move != 30 || line.Step != "wind" || r.Blame.Side != "the client" {
		t.Errorf("the finding at tick %d is blamed on %+v", r.Finding.Tick, line)
	}
}

func TestEachReasonForACorrectionIsToldFromTheServersRows(t *testing.T) {
	var rows []sim.Row
	add := func(entity string, x float64, corrected bool, dropped int64, events ...sim.Notice) {
		row := sim.Row{Entity: entity, Role: sim.Authority, Has: sim.HasMove | sim.HasCorrection, Dropped: dropped, Events: events}
		if row.Pos.X, row.Time = x, time.Duration(len(rows))*300*time.Millisecond; corrected {
			row.Correction = &sim.Correction{Number: int64(len(rows) + 1)}
		}
		rows = append(rows, row)
	}
	add("a", 0, true, 0)
	add("a", 0, true, 0, sim.Notice{Kind: sim.Buff})
	add("a", 0, false, 2)
	add("a", 0, true, 2)
	add("b", 500, false, 0)
	add("a", 450, true, 2)
	add("a", 0, true, 2)
	for losesState, last := range map[bool]string{false: explain.DifferentCode, true: explain.NotRestored} {
		list, err := explain.History{
			Entity: "a", Reach: 100, LosesState: func(context.Context) (bool, error) { return losesState, nil },
			Rows: func(yield func(*sim.Row, error) bool) {
				for i := 0; i < len(rows) && yield(&rows[i], nil); i++ {
					continue
				}
			},
		}.Corrections(t.Context())
		want := []string{explain.DifferentCode, explain.ServerEvent, explain.MovesLost, explain.AnotherPawn, last}
		if err != nil || !slices.EqualFunc(list, want, func(c explain.Correction, reason string) bool { return c.Reason == reason }) {
			t.Errorf("got %+v, %v", list, err)
		}
	}
}

func TestTracingThatIsOffAllocatesNothing(t *testing.T) {
	var off *sim.Trace
	if n := testing.AllocsPerRun(10, func() {
		off.Note("step", "text", sim.Number("x", 1))
		off.NoteSweep("step", "text", sim.Sweep{})
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// A wind that always blows toward +Y comes from another side when the scene is turned.
func TestARulesTwinIsASecondSide(t *testing.T) {
	mover := toy.Mover()
	glide := mover.Step
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		glide(w, p, m)
		m.Trace.NoteVec("glide", "moved", "vel", p.Vel)
		if p.Steps > 30 {
			p.Vel.Y += 50
			p.Pos.Y += 50 * m.Dt.Seconds()
		}
		m.Trace.NoteVec("wind", "blew", "vel", p.Vel)
	}
	r, err := explain.Finding(t.Context(), optionsOf(t, netcode.NewGame(mover), "same-turned"))
	if err != nil || r == nil {
		t.Fatal(r, err)
	}
	if line := r.Lines[r.Blame.Line]; line.Step != "wind" || line.Move != 31 || !r.Blame.Certain || r.Tick >= r.Finding.Tick {
		t.Errorf("the finding at tick %d is blamed on %+v in tick %d", r.Finding.Tick, line, r.Tick)
	}
}

func TestARestoredNodeIsASecondSide(t *testing.T) {
	mover := toy.Mover()
	glide, newWorld, warmth := mover.Step, mover.NewWorld, map[float64]float64{}
	// Each world warms up in a place of its own, which no saved state holds.
	mover.NewWorld = func(level *sim.Level, settings sim.Settings) (toy.World, error) {
		w, err := newWorld(level, settings)
		w.Speed = float64(len(warmth))
		warmth[w.Speed] = 0
		return w, err
	}
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		glide(toy.World{Speed: toy.Speed}, p, m)
		m.Trace.Note("glide", "moved", sim.Number("x", p.Pos.X))
		warmth[w.Speed]++
		p.Pos.Y = warmth[w.Speed] / 1000
		m.Trace.Note("warm up", "drifted", sim.Number("y", p.Pos.Y))
	}
	r, err := explain.Finding(t.Context(), optionsOf(t, netcode.NewGame(mover), "restore"))
	if err != nil || r == nil || r.Blame.Step != "warm up" || r.Blame.Side != "a restored node" {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestAMoverThatWritesNoTraceIsNotTakenForTheNetcode(t *testing.T) {
	mover := toy.Mover()
	glide := mover.Step
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		if glide(w, p, m); p.Steps > 30 {
			p.Pos.X += 100
		}
	}
	r, err := explain.Finding(t.Context(), optionsOf(t, netcode.NewGame(mover), "speed-cap"))
	if err != nil || r == nil || r.Blame != nil || r.Tick != r.Finding.Tick || !strings.Contains(r.Finding.Cause, "Move.Trace") {
		t.Errorf("%+v, %v", r, err)
	}
}
