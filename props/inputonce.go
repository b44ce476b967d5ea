package props

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// inputOnceRule asks that `move` never goes back, and grows by `ran` plus the growth of `dropped`. Where the client's rows
// are there too, the server ran each move with the client's input and length. With all rules, a move also has the input
// that its player gave, in each control that the game declares or that a row has shown.
//
// Kinds: out of order, miscounted, run twice, lost, other length, other input, not as given.
var inputOnceRule = Rule{
	Name:  "input-once",
	Doc:   "each move runs once and in order, or is counted as dropped",
	Needs: sim.HasMove,
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.001, Max: maxTime, Doc: "the seconds by which the two sides may disagree on a move's length: a rounded dt"},
	},
	gain:  "would show moves that are lost, run twice or run with another input",
	watch: watchInputOnce,
}

type inputOnce struct {
	*ruleRun
	*track
	tolerance time.Duration
	// pressed has the buttons of the client's frames that made no move.
	pressed sim.Input
	// jumps, crouches, walks and pitches say that the game has that control: it declares so, or a row has shown it.
	jumps, crouches, walks, pitches bool
}

func watchInputOnce(rr *ruleRun, t *track) watcher {
	if t.isBody() || t.role == sim.Simulated {
		return nil
	}
	traits := &t.traits
	return (&inputOnce{
		ruleRun: rr, track: t, tolerance: rr.seconds("tolerance"),
		jumps: traits.JumpSpeed > 0, crouches: traits.Shape.CrouchHeight > 0, walks: traits.Handling.WalkFactor > 0,
		pitches: traits.FlySpeed+traits.SwimSpeed > 0 || traits.ShotInput != "",
	}).judge
}

func (w *inputOnce) judge() {
	for i := range w.pairs {
		w.compareSides(&w.pairs[i])
	}
	before, row := w.before, w.row
	if before == nil || !before.Has.All(sim.HasMove) {
		if w.pressed = (sim.Input{}); w.node.frame != nil && row.Has.All(sim.HasRan) && row.Ran == 0 {
			w.pressed = w.node.frame.Input
		}
		return
	}
	w.judged++
	passed, dropped := row.Move-before.Move, row.Dropped-before.Dropped
	if w.role == sim.Autonomous {
		dropped = 0 // a client runs even the moves that it later gives up on
	}
	counted := row.Has.All(sim.HasRan)
	switch {
	case passed < 0:
		w.miscount("out of order", "the count of moves went back", "move", "at least ", before.Move, row.Move)
	case dropped < 0 || dropped > passed:
		w.miscount("miscounted", "the count of dropped moves doesn't fit the moves that came", "dropped", "at most ", passed, dropped)
	case counted && row.Ran > passed-dropped:
		w.miscount("run twice", "more moves ran than came", "ran", "", passed-dropped, row.Ran)
	case counted && row.Ran < passed-dropped:
		w.miscount("lost", "a move neither ran nor was counted as dropped", "ran", "", passed-dropped, row.Ran)
	case w.role == sim.Autonomous && w.strict && w.node.frame != nil && row.Has.All(sim.HasInput):
		w.compareWithPlayer(passed > 0)
	}
}

func (w *inputOnce) miscount(kind, message, field, bound string, want, got int64) {
	w.fail(w.row, sim.Finding{
		Kind: kind, Message: message, Field: field, Want: fmt.Sprint(bound, want), Got: fmt.Sprint(got),
		Size: math.Abs(float64(got - want)), Unit: "moves",
	})
}

// compareSides checks that the moves which the server ran are the ones that the client made under those numbers.
func (w *inputOnce) compareSides(p *movePair) {
	c, s, last := &p.client, &p.server, w.entity.lastPair
	w.entity.lastPair = pairTotals{c.move, c.stretch, s.stretch, s.dropped + s.idles, c.dt, s.dt}
	both := c.has & s.has
	if last.client != c.stretch || last.server != s.stretch || last.unmade != s.dropped+s.idles || !s.has.All(sim.HasDropped) {
		return
	}
	made, ran := c.dt-last.made, s.dt-last.ran
	if allowed := w.tolerance * time.Duration(c.move-last.move); both.All(sim.HasDt) && (ran-made).Abs() > allowed {
		w.fail(p.serverRow(w.entity.name), sim.Finding{
			Kind: "other length", Message: "the server ran the moves for another time than the client did",
			Field: "dt", Want: fmt.Sprint(made.Seconds()), Got: fmt.Sprint(ran.Seconds()),
			Size: ((ran - made).Abs() - allowed).Seconds(), Unit: inSeconds,
		})
	}
	if f := w.inputDifference(&c.input, &s.input); f.Field != "" && both.All(sim.HasInput) {
		f.Kind, f.Message = "other input", fmt.Sprintf("the server ran move %d with another input than the client did", s.move)
		w.fail(p.serverRow(w.entity.name), f)
	}
}

// pairTotals is what both sides had counted at the last move that was compared.
type pairTotals struct {
	move int64
	// client and server are the stretches of their logs, and unmade counts the server's dropped moves and idle steps.
	client, server int
	unmade         int64
	made, ran      time.Duration
}

// compareWithPlayer checks that a move has the frame's input, with any press from the frames since the last move.
func (w *inputOnce) compareWithPlayer(moved bool) {
	want, earlier := w.node.frame.Input, &w.pressed
	want.Forward, want.Right = max(-1, min(1, want.Forward)), max(-1, min(1, want.Right))
	got := &w.row.Input
	// Only a jump is sure to be a press. What is held may be let go of in a frame that makes no move.
	want.Jump = want.Jump || earlier.Jump
	want.Crouch = want.Crouch || earlier.Crouch && (got.Crouch || !moved)
	want.Walk = want.Walk || earlier.Walk && (got.Walk || !moved)
	for i, field := range earlier.Extra {
		if i < len(want.Extra) && i < len(w.game.Inputs) && w.game.Inputs[i].Switch && field.Number > want.Extra[i].Number &&
			(!moved || got.Extra.On(field.Name)) {
			want.Extra = slices.Clone(want.Extra)
			want.Extra[i] = field
		}
	}
	if *earlier = want; !moved {
		return
	}
	*earlier = sim.Input{}
	w.keepOwnControls(&want, got)
	if f := w.inputDifference(&want, got); f.Field != "" {
		f.Kind, f.Message = "not as given", fmt.Sprintf("move %d has another input than the player gave", w.row.Move)
		w.fail(w.row, f)
	}
}

// keepOwnControls takes out of the player's input the controls that the game doesn't have, and so need not send.
func (w *inputOnce) keepOwnControls(want, got *sim.Input) {
	w.jumps, w.crouches, w.walks, w.pitches = w.jumps || got.Jump, w.crouches || got.Crouch, w.walks || got.Walk, w.pitches || got.Pitch != 0
	want.Jump, want.Crouch, want.Walk = want.Jump && w.jumps, want.Crouch && w.crouches, want.Walk && w.walks
	if !w.pitches {
		want.Pitch = 0
	}
}

// inputDifference names the first control that differs by more than eight bits on the wire would explain. Its size is
// the share of that control's range.
func (w *inputOnce) inputDifference(a, b *sim.Input) sim.Finding {
	const step = 1.0 / 254
	differs := func(name, want, got string, share float64) sim.Finding {
		return sim.Finding{Field: "input." + name, Want: want, Got: got, Size: share, Unit: "range"}
	}
	around := func(x, y float64) float64 { return math.Abs(geom.WrapAngle(x-y)) / 360 }
	switch {
	case a.Equal(*b):
		return sim.Finding{}
	case math.Abs(a.Forward-b.Forward)/2 > step:
		return differs("forward", number(a.Forward), number(b.Forward), math.Abs(a.Forward-b.Forward)/2)
	case math.Abs(a.Right-b.Right)/2 > step:
		return differs("right", number(a.Right), number(b.Right), math.Abs(a.Right-b.Right)/2)
	case around(a.Yaw, b.Yaw) > step:
		return differs("yaw", number(a.Yaw), number(b.Yaw), around(a.Yaw, b.Yaw))
	case a.Jump != b.Jump:
		return differs("jump", fmt.Sprint(a.Jump), fmt.Sprint(b.Jump), 1)
	case a.Crouch != b.Crouch:
		return differs("crouch", fmt.Sprint(a.Crouch), fmt.Sprint(b.Crouch), 1)
	case a.Walk != b.Walk:
		return differs("walk", fmt.Sprint(a.Walk), fmt.Sprint(b.Walk), 1)
	case !w.strict:
		return sim.Finding{}
	case around(a.Pitch, b.Pitch) > step:
		return differs("pitch", number(a.Pitch), number(b.Pitch), around(a.Pitch, b.Pitch))
	}
	for _, s := range w.game.Inputs {
		want, given := a.Extra.Get(s.Name)
		got, reported := b.Extra.Get(s.Name)
		if share := math.Abs(want.Number-got.Number) / max(s.Max-s.Min, 1); given && reported && share > step {
			return differs(s.Name, want.Value(), got.Value(), share)
		}
	}
	return sim.Finding{}
}
