package props

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var inputOnceRule = Rule{
	Name:  "input-once",
	Doc:   "each move runs once and in order, or is counted as dropped",
	Needs: sim.HasMove,
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.001, Max: maxTime, Doc: "the seconds by which the two sides may disagree on a move's length: a rounded dt"},
	},
	watch: watchInputOnce,
}

type inputOnce struct {
	*ruleRun
	*track
	tolerance time.Duration
}

func watchInputOnce(rr *ruleRun, t *track) watcher {
	if t.isBody() || t.role == sim.Simulated {
		return nil
	}
	return (&inputOnce{rr, t, rr.seconds("tolerance")}).judge
}

func (w *inputOnce) judge() {
	before, row := w.before, w.row
	if before == nil || !before.Has.All(sim.HasMove) {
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
	case w.role == sim.Authority && passed > 0 && dropped == 0 && row.Has.All(sim.HasDropped) && w.accounted() && !noticed(row, sim.Idle):
		w.compareWithClient()
	}
}

func (w *inputOnce) miscount(kind, message, field, bound string, want, got int64) {
	w.fail(w.row, sim.Finding{Kind: kind, Message: message, Field: field, Want: fmt.Sprint(bound, want), Got: fmt.Sprint(got)})
}

// compareWithClient checks that the moves which the server ran are the ones that the client made under those numbers.
func (w *inputOnce) compareWithClient() {
	row := w.row
	made := w.sent.dt - w.sentBefore.dt
	if (row.Has & w.entity.own.row.Has).All(sim.HasDt) && (row.Dt-made).Abs() > w.tolerance*time.Duration(row.Move-w.before.Move) {
		w.fail(row, sim.Finding{
			Kind: "other length", Message: "the server ran the moves for another time than the client did",
			Field: "dt", Want: fmt.Sprint(made.Seconds()), Got: fmt.Sprint(row.Dt.Seconds()),
		})
	}
	if name, want, got := inputDifference(&w.sent.input, &row.Input); name != "" {
		w.fail(row, sim.Finding{
			Kind: "other input", Message: fmt.Sprintf("the server ran move %d with another input than the client did", row.Move),
			Field: "input." + name, Want: want, Got: got,
		})
	}
}

// inputDifference names the first control that differs by more than eight bits on the wire would explain.
func inputDifference(a, b *sim.Input) (name, want, got string) {
	const axisStep = 1.0 / 127
	switch {
	case math.Abs(a.Forward-b.Forward) > axisStep:
		return "forward", number(a.Forward), number(b.Forward)
	case math.Abs(a.Right-b.Right) > axisStep:
		return "right", number(a.Right), number(b.Right)
	case a.Yaw != b.Yaw && math.Abs(geom.WrapAngle(a.Yaw-b.Yaw)) > coarsestAngle:
		return "yaw", number(a.Yaw), number(b.Yaw)
	case a.Jump != b.Jump:
		return "jump", fmt.Sprint(a.Jump), fmt.Sprint(b.Jump)
	case a.Crouch != b.Crouch:
		return "crouch", fmt.Sprint(a.Crouch), fmt.Sprint(b.Crouch)
	case a.Walk != b.Walk:
		return "walk", fmt.Sprint(a.Walk), fmt.Sprint(b.Walk)
	}
	return "", "", ""
}
