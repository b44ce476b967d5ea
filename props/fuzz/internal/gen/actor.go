package gen

import (
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// actor is a player of a drill, whose input and events are written one after another, each timed by the one before.
type actor struct {
	*pilot
	match  *match
	player sim.Player
	// now is how far the script has got.
	now time.Duration
	// ownClock says that the drill has chosen the player's frames, and ownLink its link.
	ownClock, ownLink bool
}

// cast adds an actor who stands at a place in the course's space, and faces along the course.
func (m *match) cast(at geom.Vec3) *actor {
	c := m.course
	at.Z += c.hover()
	a := &actor{pilot: newPilot(m.dice, m.game, c.heading), match: m, player: sim.Player{Name: playerName(len(m.actors)), At: c.turned(at)}}
	a.face(c.heading)
	m.actors = append(m.actors, a)
	return a
}

// wait keeps the input as it is.
func (a *actor) wait(length time.Duration) {
	if length > 0 {
		a.cue(a.now)
		a.now += length
	}
}

// hold changes the input, and keeps it so.
func (a *actor) hold(length time.Duration, change func(*sim.Input)) {
	change(&a.input)
	a.wait(length)
}

func (a *actor) run(length time.Duration) {
	a.hold(length, func(in *sim.Input) { in.Forward, in.Right = 1, 0 })
}

func (a *actor) stand(length time.Duration) {
	a.hold(length, func(in *sim.Input) { in.Forward, in.Right = 0, 0 })
}

// press holds the jump key for long enough that a frame sees it, and lets the rest of a length of time pass.
func (a *actor) press(length time.Duration) {
	down := a.millis(60, 110, 150)
	if a.player.Hz > 0 {
		down = max(down, inHundredths(1/a.player.Hz+0.01))
	}
	a.hold(down, func(in *sim.Input) { in.Jump = true })
	a.hold(max(length-down, 20*time.Millisecond), func(in *sim.Input) { in.Jump = false })
}

// tryRate sometimes gives the player a very low or very high frame rate.
func (a *actor) tryRate(percent float64) {
	if a.percent(percent) {
		a.player.Hz, a.ownClock = pick(a.dice, 10.0, 10, 15, 20, 30, 144, 240), true
	}
}

// send has an event happen to the player now.
func (a *actor) send(e sim.Event) {
	e.Time, e.Entity = a.now, a.player.Name
	a.match.Events = append(a.match.Events, e)
}

// teleport sends the player to a place in the course's space.
func (a *actor) teleport(to geom.Vec3) {
	to.Z += a.match.course.hover()
	a.send(sim.Event{Kind: sim.Teleport, Vector: a.match.course.turned(to)})
}

// happen sends a mild event of a kind that the game handles, and waits until most of its effect has shown.
func (a *actor) happen() {
	c, kinds := a.match.course, a.match.handled(sim.Impulse, sim.Buff, sim.Teleport, sim.WeaponPenalty)
	if len(kinds) == 0 {
		return
	}
	length := a.millis(400, 200, 700)
	switch kind := pick(a.dice, kinds...); kind {
	case sim.Impulse:
		push := geom.V(float64(c.speed*pick(a.dice, 1.5, 0, 0.4, 2.5)), 0, pick(a.dice, 300.0, 0, 150, 500, -300))
		a.send(sim.Event{Kind: kind, Vector: edit.RoundVec(push.Turn(a.input.Yaw+pick(a.dice, 0, 180, a.whole(0, 359))), 10)})
	case sim.Teleport:
		a.teleport(geom.V(-a.whole(300, 600), a.whole(-300, 300), pick(a.dice, 0, 0, a.whole(10, 200))))
	case sim.WeaponPenalty:
		a.send(sim.Event{Kind: kind, Value: pick(a.dice, 0.5, 0.2, 0.9)})
		if a.percent(40) {
			a.wait(length)
			a.send(sim.Event{Kind: kind})
		}
	case sim.Buff:
		// A second buff may come while the first still holds.
		for range pick(a.dice, 1, 1, 2) {
			a.send(sim.Event{Kind: kind, Buff: sim.Boost{Acceleration: pick(a.dice, 2, 1, 0.5), Speed: pick(a.dice, 1.5, 1, 0.5, 2), Duration: length}})
			a.wait(length / 2)
		}
	}
	a.wait(length)
}

// maybeHappen is happen, some of the time.
func (a *actor) maybeHappen(percent float64) {
	if a.percent(percent) {
		a.happen()
	}
}

// improvise strings moves together, until about a time.
func (a *actor) improvise(until time.Duration, moves ...func(*actor)) {
	for a.now < until {
		before := a.now
		pick(a.dice, moves...)(a)
		a.wait(before + 100*time.Millisecond - a.now)
	}
}

// groundMoves are for a pawn on foot, and fluidMoves for one that swims or flies.
var (
	groundMoves = []func(*actor){
		(*actor).stride, (*actor).stride, (*actor).brake, (*actor).swerve, (*actor).changeGait, (*actor).leap, (*actor).leap,
		(*actor).happen, (*actor).happen,
	}
	fluidMoves = []func(*actor){
		(*actor).dive, (*actor).dive, (*actor).dive, (*actor).brake, (*actor).swerve, (*actor).changeGait, (*actor).happen,
		(*actor).happen, func(a *actor) { a.press(a.millis(400, 200)) },
	}
)

// stride pushes the stick forward, back, aside, on a diagonal, or part of the way.
func (a *actor) stride() {
	stick := pick(a.dice, [2]float64{1, 0}, [2]float64{1, 0}, [2]float64{-1, 0}, [2]float64{0, a.sign()}, [2]float64{a.sign(), a.sign()},
		[2]float64{a.between(-1, 1, 0.1), a.between(-1, 1, 0.1)})
	a.hold(a.millis(500, 300, 800), func(in *sim.Input) { in.Forward, in.Right = stick[0], stick[1] })
}

func (a *actor) brake() { a.stand(a.millis(500, 150, 900)) }

func (a *actor) swerve() {
	a.turnAbout()
	a.wait(a.millis(400, 150, 600))
}

func (a *actor) changeGait() {
	switch {
	case len(a.inputs) > 0 && a.percent(50):
		a.own(a.count(0, len(a.inputs)-1))
	case a.percent(40):
		a.input.Walk = !a.input.Walk
	default:
		a.input.Crouch = !a.input.Crouch
	}
	a.wait(a.millis(500, 300))
}

// leap jumps, and may do something more in the air.
func (a *actor) leap() {
	flight := a.match.course.flight()
	landing := a.now + flight
	a.press(a.moment(flight/5, flight/2))
	if a.percent(60) {
		pick(a.dice, (*actor).stride, (*actor).brake, (*actor).swerve, (*actor).changeGait, (*actor).happen, func(a *actor) { a.press(0) })(a)
	}
	a.wait(landing + a.millis(200, 50, 400) - a.now)
}

// dive looks up or down, and sets off.
func (a *actor) dive() {
	a.input.Pitch = pick(a.dice, 0, a.whole(-80, 80), a.whole(-80, 80), float64(a.sign()*a.whole(20, 45)), float64(a.sign()*90))
	a.stride()
}

// finish lets go of everything, and returns the player.
func (a *actor) finish() sim.Player {
	idle := Idle(a.match.game)
	if idle.Yaw = a.input.Yaw; len(a.script) > 0 {
		a.input = idle
		a.cue(a.now)
	}
	a.player.Script = a.script
	return a.player
}
