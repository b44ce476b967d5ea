package gen

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// crowd brings two pawns together: head on, one behind the other, or one on top, at either height.
func (m *match) crowd() {
	c := m.course
	apart, aside := c.width()+m.whole(30, 200), pick(m.dice, 0, 0, c.scaled(c.radius, -1.5, 1.5))
	way := m.count(1, 6)
	start, other := geom.Vec3{}, geom.V(apart, aside, 0)
	if way <= 2 {
		start, other = geom.V(0, 0, c.height+m.whole(20, 120)), geom.V(pick(m.dice, 0, c.scaled(c.radius, -0.5, 0.5)), 0, 0)
	}
	a, b := m.cast(start), m.cast(other)
	a.input.Crouch, b.input.Crouch = m.percent(35), m.percent(45)
	length := m.millis(1000, 1500)
	switch way {
	case 1, 2: // the one below then stays, stands up, jumps or walks away
		a.stand(length)
		b.stand(length - 200*time.Millisecond)
		pick(m.dice, (*actor).brake, (*actor).changeGait, (*actor).leap, (*actor).stride)(b)
		pick(m.dice, (*actor).brake, (*actor).leap, (*actor).stride)(a)
	case 3:
		b.face(c.heading + 180)
		a.run(length)
		b.run(length)
	case 4:
		b.input.Walk = m.percent(50)
		a.run(length)
		b.hold(length, func(in *sim.Input) { in.Forward = pick(m.dice, 0.5, 0.8, 0.3) })
	case 5:
		b.stand(length)
		a.run(max(c.walk(apart)-c.flight()/3, 50*time.Millisecond))
		a.press(length - a.now)
	default:
		a.run(length)
		b.stand(length / 2)
		if len(m.handled(sim.Teleport)) > 0 && m.percent(50) { // into the other
			a.teleport(other.Add(geom.V(c.scaled(c.radius, -1, 1), c.scaled(c.radius, -1, 1), 0)))
			a.stand(300 * time.Millisecond)
		}
		b.maybeHappen(40)
	}
}

// cheat runs with a fast clock, after a stretch in which long frames claimed less time than had passed.
func (m *match) cheat() {
	a := m.cast(geom.Vec3{})
	a.player.ClockRate, a.ownClock = pick(m.dice, 2.0, 3, 1.5), true
	var slow time.Duration
	for frame := m.millis(240, 200); len(a.player.Hitches) < 8 && m.percent(92); slow += frame {
		a.player.Hitches = append(a.player.Hitches, sim.Hitch{Time: slow, Duration: frame})
	}
	a.run(slow + m.millis(1200, 1600))
}

// blackout keeps a pawn on the move while a watcher hears nothing of it.
func (m *match) blackout() {
	a := m.cast(geom.Vec3{})
	a.face(m.whole(0, 359))
	from, length := m.millis(300, 600), m.millis(800, 300, 1200)
	a.run(from + m.moment(0, length))
	a.improvise(from+length+200*time.Millisecond, (*actor).stride, (*actor).brake, (*actor).swerve)
	watcher := m.cast(geom.V(-float64(10*m.course.width()), float64(10*m.course.width()), 0))
	watcher.player.Link.Down.Outages, watcher.ownLink = []sim.Span{{From: from, To: from + length}}, true
}

// shotKey returns the index, among the game's inputs, of the key that fires, or −1.
func (m *match) shotKey() int {
	return slices.IndexFunc(m.game.Inputs, func(s sim.Setting) bool { return s.Switch && s.Name == m.course.ShotInput })
}

// shots has two or three players strafe and fire.
func (m *match) shots() {
	length := m.millis(1500, 1000, 2500)
	for i := range m.count(2, 3) {
		a := m.cast(geom.V(float64(6*m.course.width()), 0, 0).Turn(float64(120 * i)))
		a.face(m.course.heading + float64(120*i) + 180)
		a.improvise(length, func(a *actor) {
			if m.percent(40) {
				a.input.Forward, a.input.Right, a.input.Jump = pick(m.dice, 0, 0, m.sign()), m.sign(), m.percent(15)
			}
			for range 2 {
				a.own(m.shotKey())
				a.wait(m.millis(60, 100, 150))
			}
		})
		a.maybeHappen(20)
	}
}
