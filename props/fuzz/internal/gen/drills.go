package gen

import (
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// drill is a short scene that is timed to reach states which random input seldom does, such as a press just after a
// landing. It builds what it needs of a level, and casts the actors.
type drill struct {
	name   string
	weight int
	// online is the chance, in percent, that the network is under test too.
	online float64
	// suits, if set, says whether the game has what the drill needs.
	suits func(*match) bool
	stage func(*match)
}

func accepts(features sim.Features) func(*match) bool {
	return func(m *match) bool { return m.course.Accepts.Has(features) }
}

func hasBodies(m *match) bool { return len(m.game.Strategies) > 0 }

// isMeasured is true of a game that declares no law to predict each tick by. Its rules need long, clean stretches.
func isMeasured(m *match) bool { return m.course.Handling.Acceleration == 0 }

var drills = []drill{
	{"open ground", 9, 50, nil, (*match).openGround},
	{"hops", 6, 25, nil, (*match).hops},
	{"drop", 6, 25, nil, (*match).drop},
	{"duck", 4, 20, nil, (*match).duck},
	{"scramble", 3, 20, accepts(sim.Triangles), (*match).scramble},
	{"glance", 5, 25, isMeasured, (*match).glance},
	{"knock", 4, 25, func(m *match) bool { return isMeasured(m) && len(m.handled(sim.Impulse)) > 0 }, (*match).knock},
	{"swim", 9, 35, accepts(sim.Water), (*match).swim},
	{"fly", 5, 35, func(m *match) bool { return len(m.handled(sim.Fly)) > 0 }, (*match).fly},
	{"ride", 7, 50, accepts(sim.MovingBoxes), (*match).ride},
	{"crowd", 7, 35, accepts(sim.SolidPawns), (*match).crowd},
	{"triggers", 7, 75, accepts(sim.Triggers), (*match).triggers},
	// Only a game with moving boxes is sure to mean to push pawns out of things.
	{"squeeze", 6, 20, accepts(sim.MovingBoxes), (*match).squeeze},
	{"cheat", 2, 100, func(m *match) bool { return m.course.ClockAllowance > 0 }, (*match).cheat},
	{"blackout", 2, 100, func(m *match) bool { return !m.course.AuthorityOnly }, (*match).blackout},
	{"shots", 30, 90, func(m *match) bool { return m.shotKey() >= 0 }, (*match).shots},
	{"collision", 3, 50, hasBodies, (*match).collision},
	{"loose body", 4, 60, hasBodies, (*match).loose},
	{"stack", 2, 50, hasBodies, (*match).stack},
	{"cargo", 1, 50, func(m *match) bool { return hasBodies(m) && accepts(sim.MovingBoxes)(m) }, (*match).cargo},
	{"kick", 1, 50, hasBodies, (*match).kick},
}

// runDrill stages one of the drills that suit the game, and then gives its actors clocks and links.
func (m *match) runDrill() {
	var choices []*drill
	for i := range drills {
		if d := &drills[i]; d.suits == nil || d.suits(m) {
			choices = append(choices, slices.Repeat([]*drill{d}, d.weight)...)
		}
	}
	d := pick(m.dice, choices...)
	m.online = m.percent(d.online)
	d.stage(m)
	for _, a := range m.actors {
		m.calm = max(m.calm, a.now)
	}
	if m.online && len(m.actors) == 1 && len(m.Bodies) == 0 && m.percent(60) {
		m.addWatcher()
	}
	if m.online {
		m.addServer()
	}
	for _, a := range m.actors {
		m.Players = append(m.Players, m.connect(a))
	}
}

// addWatcher casts a player who stands well aside, and has a proxy of the other.
func (m *match) addWatcher() {
	a := m.cast(geom.V(-float64(10*m.course.width()), float64(10*m.course.width()), 0))
	if m.percent(15) {
		a.player.Join = m.moment(0, m.calm/2)
	}
	if first := m.actors[0]; m.percent(8) && !slices.ContainsFunc(m.Events, func(e sim.Event) bool { return e.Time >= m.calm/2 }) {
		first.player.Leave = m.calm
	}
}

func (m *match) connect(a *actor) sim.Player {
	const highestRate = 240 // a drill is longer than a course, and a frame costs the same
	p := a.finish()
	m.equip(&p)
	if p.Hz = min(p.Hz, highestRate); a.ownClock {
		p.Clock, p.ClockRate = a.player.Clock, a.player.ClockRate
	}
	if m.online && m.percent(45) { // on a steady link the rules have least to allow for
		steady := sim.Channel{Delay: m.millis(50, 20, 80, 150)}
		p.Link = sim.Link{Up: steady, Down: steady}
	}
	if a.ownLink {
		p.Link = a.player.Link
	}
	return p
}

// openGround has nothing in the way, so that every change of speed is the input's or an event's.
func (m *match) openGround() {
	a := m.cast(geom.Vec3{})
	a.face(pick(m.dice, float64(45*m.count(0, 7)), m.whole(0, 359)))
	a.tryRate(25)
	if m.percent(12) {
		a.stand(longRest)
	}
	a.stride()
	a.improvise(a.now+m.millis(1000, 600, 1600), groundMoves...)
}

// longRest is long enough for a timer or a sum that runs on while a pawn stands to show.
const longRest = 4200 * time.Millisecond

// hops is jumps in a row, each pressed just after the landing, just before it, or held through it.
func (m *match) hops() {
	c, a := m.course, m.cast(geom.Vec3{})
	a.face(m.whole(0, 359))
	a.tryRate(50)
	flight := c.flight()
	if m.percent(20) { // a ceiling ends each rise early
		room := c.size(c.height + c.FloorGap + c.scaled(c.jump, 0.2, 0.8))
		c.block(around(c.up(1500)), around(c.up(1500)), span{room, room + c.up(20)})
		flight = flight * 2 / 3
	}
	a.hold(m.millis(300, 100), func(in *sim.Input) { in.Forward = pick(m.dice, 0.0, 1) })
	for range m.count(1, 2) {
		if m.percent(12) {
			a.hold(flight+300*time.Millisecond, func(in *sim.Input) { in.Jump = true })
			a.hold(120*time.Millisecond, func(in *sim.Input) { in.Jump = false })
		} else {
			a.press(flight + m.millis(100, 30, 60, 120, 150, -80))
		}
	}
	a.press(flight / 2)
}

// glance runs into a long wall at a shallow angle, and on along it.
func (m *match) glance() {
	c, a := m.course, m.cast(geom.Vec3{})
	side, length := m.sign(), m.millis(1200, 800, 1800)
	near := c.up(c.radius + m.whole(5, 150))
	far := near + c.up(20)
	c.block(span{-c.up(c.width()), c.up(float64(2 * c.speed * length.Seconds()))}, span{float64(side * near), float64(side * far)}, span{0, c.up(c.tall())})
	a.face(c.heading + float64(side*m.whole(15, 45)))
	a.tryRate(25)
	a.run(length)
}

// knock throws a pawn up or down while it is high in the air, with no key held.
func (m *match) knock() {
	c := m.course
	a := m.cast(geom.V(0, 0, c.up(m.whole(500, 900))))
	a.tryRate(25)
	a.hold(m.millis(250, 150, 350), func(in *sim.Input) { in.Forward = pick(m.dice, 0.0, 1) })
	push := geom.V(float64(c.speed*pick(m.dice, 0, 1.5)), 0, pick(m.dice, 600.0, 1000, -500))
	a.send(sim.Event{Kind: sim.Impulse, Vector: edit.RoundVec(push.Turn(m.whole(0, 359)), 10)})
	a.wait(500 * time.Millisecond)
}

// drop walks off a tower, often after a rest, and may press jump just too late or about the landing.
func (m *match) drop() {
	c := m.course
	height := c.size(pick(m.dice, 200, 500, 100, c.step+c.radius+m.whole(5, 30), 1000))
	back := c.radius + m.whole(5, 100)
	c.block(span{-c.up(back + c.width()), 0}, c.lane(), span{0, height})
	a := m.cast(geom.V(-back, 0, height))
	a.tryRate(30)
	m.addLanding(height)
	a.stand(pick(m.dice, 300*time.Millisecond, time.Second, longRest))
	a.input.Crouch = m.percent(10)
	a.run(c.walk(back + c.radius))
	landing := a.now + c.fall(height)
	switch m.count(1, 6) {
	case 2:
		a.wait(m.millis(50, 10, 100, 200))
		a.press(0)
	case 3:
		a.stand(100 * time.Millisecond)
	case 4:
		a.wait(100 * time.Millisecond)
		a.happen()
	case 5:
		if len(m.handled(sim.Impulse)) > 0 { // past the fastest fall, which takes too long to reach by itself
			a.wait(100 * time.Millisecond)
			a.send(sim.Event{Kind: sim.Impulse, Vector: geom.V(0, 0, -edit.Round(float64(c.TerminalSpeed*pick(m.dice, 0.97, 1.2))+10, 10))})
		}
	}
	if a.wait(landing + m.millis(100, -100, 30, 200) - a.now); m.percent(50) {
		a.press(0)
	}
	a.wait(m.millis(300, 100))
}

// addLanding sometimes puts a ramp, a pool or a wall at the foot of a tower.
func (m *match) addLanding(height float64) {
	c := m.course
	reach := c.up(float64(c.speed*c.fall(height).Seconds()) + 300)
	switch choice := m.count(1, 8); {
	case choice == 5 && c.Accepts.Has(sim.Water):
		c.box(span{0, reach}, c.lane(), span{0, c.size(min(height, float64(2*c.height)))}).Kind = sim.WaterBox
	case choice == 6:
		x := c.up(c.width() + c.scaled(reach, 0.1, 0.4))
		c.block(span{x, x + c.up(20)}, c.lane(), span{0, c.up(height + c.tall())})
	case choice > 6 && c.Accepts.Has(sim.Triangles):
		z := min(c.scaled(height, 0.3, 0.8), float64(reach/2))
		c.ramp(span{0, reach}, pick(m.dice, span{z, 0}, span{0, z}))
	}
}
