package props

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// convergenceRule starts to wait when the server's entity is still, its player idle, and the link past its last outage.
// The wait is `time`, the link's worst delay, a snapshot interval, and enough repeats to make its loss a one-in-10⁹
// chance. A client's own pawn gets two round trips of that. Then a proxy is within one `WireStep` on each axis, with the
// server's mode, height and heading; the client's own pawn is within `CorrectionDistance`; and no entity is missing or
// left over. A run that ends sooner leaves the rule not checked.
//
// A body is judged once it sleeps on the server, unless its strategy is `Unsynced`. Its wait starts again while a pawn, an
// unsynced body, or a body that is awake on the server moves beside it on that client. Each pawn beside a copy adds its
// width, and a moving box its travel in the link's delay.
//
// Kinds: position, mode, height, rotation, missing, ghost.
var convergenceRule = Rule{
	Name: "convergence",
	Doc:  "a stated time after the last input and network fault, every node shows the server's state",
	Settings: []sim.Setting{
		{Name: "time", Default: 0.5, Max: maxTime, Doc: "the seconds granted beyond the link's own delays, for a clock guard and smoothing"},
		{Name: "body_time", Default: 1, Max: maxTime, Doc: "the same for a body, beyond the time that the game declares for steering an error away"},
		{Name: "tolerance", Max: maxLength, Doc: "cm granted beyond one wire step, or beyond the correction distance for a client's own pawn"},
		allStrategies,
	},
	watch: watchConvergence,
}

// Reasons for which nodes can't be compared.
const (
	leftRecording = "the replay left its recording, so the nodes no longer answer each other"
	noServer      = "there are no rows of the server to compare with"
	silentLink    = "the link has been silent for longer than the server's rows go back"
)

// resting is since when the server has shown an entity unchanged.
type resting struct {
	since time.Duration
	// from is the row that the spell began with.
	from sim.Row
}

// stillness, in centimetres, is the noise in the position of something at rest.
const stillness = 1e-3

type convergence struct {
	*ruleRun
	*track
	time      time.Duration
	tolerance float64
	// pushed is what the present row is allowed for the things beside it.
	pushed float64
	// pawns and boxSpeed are of what has lately been beside it.
	pawns, boxSpeed fading

	// moved is when the player last asked for anything.
	moved time.Duration
	// settled is the start of the quiet spell for which the wait is known to be over, and asked when that was last asked.
	settled, asked time.Duration
	// suspect is a difference that waits for the server's rows to catch up: a client can hear of a tick before it ends.
	suspect *suspicion
}

type suspicion struct {
	sim.Finding
	row   sim.Row
	since time.Duration
}

func watchConvergence(rr *ruleRun, t *track) watcher {
	w := &convergence{ruleRun: rr, track: t, time: rr.seconds("time"), tolerance: rr.values["tolerance"] + 2*t.slack, settled: -1}
	if t.isBody() {
		w.time = rr.seconds("body_time") + t.traits.BodyPatience
	}
	switch {
	case t.entity.replica.Method == sim.Unsynced && !rr.judgesAllStrategies():
		return nil
	case t.role == sim.Authority:
		return w.followServer
	case t.role == sim.Simulated && w.wireStep()+w.tolerance == 0:
		return rr.passOverAll("the game declares no WireStep, and the rule has no tolerance")
	case t.role == sim.Autonomous && t.traits.WireStep+t.traits.CorrectionDistance+w.tolerance == 0:
		return rr.passOverAll("the game declares no CorrectionDistance, and the rule has no tolerance")
	}
	return w.judgeClient
}

func (w *convergence) wireStep() float64 {
	if w.isBody() {
		return w.traits.BodyWireStep
	}
	return w.traits.WireStep
}

func (w *convergence) followServer() {
	row, rest := w.row, &w.entity.rest
	from := &rest.from
	same := row.Pos.Dist(from.Pos) <= stillness && row.Vel.Dist(from.Vel) <= stillness &&
		row.Rot == from.Rot && row.Mode == from.Mode && row.Height == from.Height
	if !same || !w.travelled || w.any || row.Mode == sim.Awake || !w.asksNothing(&row.Input) || w.surroundings.Movers > 0 {
		rest.since = row.Time
		from.Pos, from.Vel, from.Rot, from.Mode, from.Height = row.Pos, row.Vel, row.Rot, row.Mode, row.Height
	}
	if w.tapped && !w.diverged && row.Time-w.asked >= longSilence {
		w.asked = row.Time
		w.judgePresence()
	}
}

// judgePresence looks for a client that has never heard of an entity at rest.
func (w *convergence) judgePresence() {
	for _, client := range w.clients {
		if client.player.Blind || len(client.tracks) == 0 || client.end < w.node.start {
			continue
		}
		if view := client.byName[w.entity.name]; view != nil && view.row.Time == client.end {
			continue
		}
		if since := max(w.entity.rest.since, client.player.Join); w.hasWaited(client, since, false) {
			missing := *w.row
			missing.Node, missing.Role = client.name, sim.Simulated
			w.fail(&missing, mismatch("missing", "the server has it, and the client doesn't"))
		}
	}
}

func (w *convergence) judgeClient() {
	server := w.entity.server
	w.boxSpeed.note(w.row.Time, w.surroundings.Speed)
	if !w.asksNothing(&w.row.Input) || !w.steady && w.role == sim.Autonomous && w.seesJumps || w.mayBeKicked() {
		w.moved = w.row.Time
	}
	switch {
	case w.diverged:
		w.passOver(leftRecording)
		return
	case server == nil || server.broken:
		if w.row.Time-w.node.player.Join > w.time {
			w.passOver(noServer)
		}
		return
	case w.reason == noServer: // a clip may start with a client's row
		w.reason = ""
	}
	gone := server.row.Time < server.node.start
	since := max(w.entity.rest.since, w.moved, w.node.player.Join)
	if gone {
		since = max(server.row.Time, w.node.player.Join)
	}
	if s := w.suspect; s != nil && (s.since != since || w.serverHasCaughtUp(s)) {
		if w.suspect = nil; s.since == since {
			w.fail(&s.row, s.Finding)
		}
	}
	if !w.isSettled(since) {
		w.skip("nothing was at rest on the server, over a healthy link, for long enough")
		return
	}
	if gone && !w.tapped {
		w.passOver("the log may have left out the server's rows")
		return
	}
	w.pushed = 0
	fault := w.difference(server.row)
	if gone {
		fault = mismatch("ghost", "it has left the server, and the client still shows it")
	} else if fault.Kind != "" {
		w.pushed = w.pushedAside()
		fault = w.difference(server.row)
	}
	if w.judged++; fault.Kind != "" && w.suspect == nil {
		fault.Message += fmt.Sprintf(", %.2f s after the last change", (w.row.Time - since).Seconds())
		w.suspect = &suspicion{fault, *w.row, since}
	}
}

// serverHasCaughtUp also waits for a client's moves to arrive, if its rows don't show whether it has made any.
func (w *convergence) serverHasCaughtUp(s *suspicion) bool {
	if w.role == sim.Autonomous && !s.row.Has.All(sim.HasInput) {
		return w.hasWaited(w.node, s.row.Time, true)
	}
	return w.entity.server.node.end >= s.row.Time
}

// pushedAside is how far the pawns and moving boxes beside it may hold a client's copy from the server's place, until
// the next snapshot or correction has come and been smoothed over.
func (w *convergence) pushedAside() float64 {
	now := w.row.Time
	w.pawns.note(now, float64(max(len(w.neighbours()), len(w.entity.server.neighbours()))))
	age := now - w.heardDown(w.node, w.node.start)
	since := now - age - w.entity.replica.Smoothing
	return w.pawns.since(since)*w.width() + w.boxSpeed.since(since)*age.Seconds()
}

// mismatch returns a finding of something that is either so or not, and whose size is therefore one.
func mismatch(kind, message string) sim.Finding {
	return sim.Finding{Kind: kind, Message: message, Size: 1, Unit: "times"}
}

func modeMismatch(kind, message string, want, got sim.Mode) sim.Finding {
	f := mismatch(kind, message)
	f.Field, f.Want, f.Got = "mode", string(want), string(got)
	return f
}

// isSettled asks about the link only now and then, and once it has been healthy for long enough, no more.
func (w *convergence) isSettled(since time.Duration) bool {
	const often = 50 * time.Millisecond
	if w.row.Time-w.entity.server.node.end > longSilence {
		return false
	}
	if w.settled != since && w.row.Time-since >= w.time && w.row.Time-w.asked >= often {
		if w.asked = w.row.Time; w.hasWaited(w.node, since, w.role == sim.Autonomous) {
			w.settled = since
		}
	}
	return w.settled == since
}

// hasWaited reports whether a client has had the time, and the link, to learn what the server has known since then.
// Its own pawn takes two round trips: moves made before one correction can earn another.
func (w *convergence) hasWaited(client *node, since time.Duration, own bool) bool {
	server := w.entity.server.node
	now := min(client.start, server.start)
	interval := time.Duration(float64(time.Second) / w.scenario.Server.SnapshotRate())
	interval = max(interval, server.end-server.start) + client.end - client.start
	link := &client.player.Link
	wait := w.time + delivery(&link.Down, now, interval)
	if own {
		wait = w.time + 2*(delivery(&link.Down, now, interval)+delivery(&link.Up, now, interval))
	}
	span := sim.Span{From: now - wait, To: now}
	return span.From >= max(since, client.troubled, server.troubled) &&
		!breaks(&link.Down, span) && (!own || !breaks(&link.Up, span))
}

// difference returns the first way in which the row is not the server's, if any.
func (w *convergence) difference(server *sim.Row) sim.Finding {
	row := w.row
	if f := w.apart("position", "pos", row.Pos, server.Pos); f.Kind != "" {
		return f
	}
	if f := w.apart("shown position", "shown", row.Seen(), server.Pos); f.Kind != "" {
		return f
	}
	both := row.Has & server.Has
	switch {
	case both.All(sim.HasMode) && row.Mode != server.Mode && !w.isBody() && (w.pushed == 0 || !onFoot(row) || !onFoot(server)):
		return modeMismatch("mode", "its mode is not the server's", server.Mode, row.Mode)
	case both.All(sim.HasHeight) && math.Abs(row.Height-server.Height) > w.allowed() && w.role == sim.Simulated:
		return sim.Finding{
			Kind: "height", Message: "its height is not the server's",
			Field: "height", Want: number(server.Height), Got: number(row.Height), Size: math.Abs(row.Height - server.Height), Unit: centimetres,
		}
	case both.All(sim.HasRot) && w.role == sim.Simulated:
		if _, degrees := row.Rot.Toward(server.Rot); degrees > w.allowedTurn() {
			return tooMuch("rotation", "it is not turned as on the server", "degrees", w.allowedTurn(), degrees, inDegrees)
		}
	}
	return sim.Finding{}
}

// allowedTurn lets each of three angles be half a step off, and a body that is pushed roll.
func (w *convergence) allowedTurn() float64 {
	if body := w.entity.body; body != nil {
		return 1.5*coarsestAngle + geom.Degrees(w.pushed/innerRadius(body))
	}
	return 1.5 * coarsestAngle
}

// allowed is the distance for a client's own pawn, whose claims are rounded too, and else the error on each axis.
func (w *convergence) allowed() float64 {
	if w.role == sim.Autonomous {
		return w.traits.CorrectionDistance + 2*w.traits.WireStep + w.tolerance + stillness
	}
	return w.wireStep() + w.tolerance + stillness
}

func (w *convergence) apart(kind, field string, got, want geom.Vec3) sim.Finding {
	off := got.Sub(want)
	distance := max(math.Abs(off.X), math.Abs(off.Y), math.Abs(off.Z))
	if w.role == sim.Autonomous {
		distance = off.Len()
	}
	if distance <= w.allowed()+w.pushed {
		return sim.Finding{}
	}
	return sim.Finding{
		Kind: kind, Message: fmt.Sprintf("its %s is %.3f cm from the server's", kind, off.Len()),
		Field: field, Want: exactPlace(want), Got: exactPlace(got), Size: distance - w.allowed() - w.pushed, Unit: centimetres,
	}
}

func exactPlace(p geom.Vec3) string { return fmt.Sprintf("(%.3f, %.3f, %.3f)", p.X, p.Y, p.Z) }
