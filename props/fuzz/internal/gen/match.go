// Package gen makes scenarios that aim at the thresholds of a game, as its traits declare them.
package gen

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/twin"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Quiet is how long every match goes on after its last input, event and fault.
const Quiet = 2 * time.Second

// match is a scenario in the making.
type match struct {
	*dice
	*sim.Scenario
	game   *sim.Game
	course *course
	// calm is when the quiet ending begins.
	calm time.Duration
	// online says that the network is under test. Other matches spend their time on movement alone.
	online bool
	// actors are the players of a drill. They get their clocks and links once its length is known.
	actors []*actor
}

// Match draws a whole scenario. The game must accept the tuning, which every match keeps.
func Match(t *rapid.T, game *sim.Game, tuning sim.Settings) *sim.Scenario {
	d := newDice(t)
	m := &match{dice: d, Scenario: &sim.Scenario{Seed: edit.DefaultSeed}, game: game}
	m.course = newCourse(d, newBuild(m.tune(tuning)))
	if d.percent(50) {
		m.runDrill()
	} else {
		m.runCourse()
	}
	m.course.floor(float64(m.course.speed * m.calm.Seconds()))
	m.Level, m.Duration = &m.course.level, m.calm+Quiet
	if len(m.Bodies) > 0 {
		m.Duration += Quiet
	}
	slices.SortStableFunc(m.Events, func(a, b sim.Event) int { return cmp.Compare(a.Time, b.Time) })
	if d.percent(12) {
		offset := m.farAway()
		edit.MapScene(m.Scenario, func(p geom.Vec3) geom.Vec3 { return edit.RoundVec(p.Add(offset), 0.001) })
	}
	m.dealTwin()
	return m.Scenario
}

// dealTwin has some matches run beside a twin, which takes two runs more, or six.
func (m *match) dealTwin() {
	if m.percent(10) {
		edit.Name(m.Scenario, pick(m.dice, twin.RecutRule, twin.RecutRule, twin.MovedRule, twin.MovedRule, twin.WrappedRule))
	}
}

// runCourse sets up to four players on a row of obstacles, with input and events at random times.
func (m *match) runCourse() {
	m.online, m.calm = m.percent(50), m.millis(1000, 600, 1500, 1500, 2000, 3000)
	m.course.lay(pick(m.dice, 1, 1, 1, 1, 2, 2, 3))
	if m.online {
		m.addServer()
	}
	m.addPlayer()
	for len(m.Players) < 4 && m.percent(m.company()) {
		m.addPlayer()
	}
	if len(m.game.Strategies) > 0 && m.percent(12) {
		m.addBodies()
	}
}

// tune sometimes changes a setting or two, and returns the traits that follow.
func (m *match) tune(fixed sim.Settings) sim.Traits {
	m.Tuning = maps.Clone(fixed)
	if len(m.game.Settings) > 0 && m.percent(20) {
		m.Tuning = sim.Settings{}
		for range m.count(1, 3) {
			s := pick(m.dice, m.game.Settings...)
			if value := m.setting(s); value != s.Default {
				m.Tuning[s.Name] = value
			}
		}
		maps.Copy(m.Tuning, fixed)
		if m.refused() {
			m.Tuning = maps.Clone(fixed)
		}
	}
	traits, _ := edit.Traits(m.game, m.Tuning) // the caller has checked the fixed tuning, and the game the rest
	return traits
}

// refused reports whether the game turns the tuning down, as it may when settings that are each in range don't agree.
// A crash is no refusal, but a finding.
func (m *match) refused() bool {
	empty := &sim.Scenario{Duration: time.Millisecond, Level: &sim.Level{}, Tuning: m.Tuning}
	err := replay.Run(context.Background(), m.game, empty, replay.Options{}, recorder.SinkFunc(func(*recorder.Entry) error { return nil }))
	_, crashed := errors.AsType[*replay.Crash](err)
	return err != nil && !crashed
}

// setting returns a value that a designer might try: a named one, or from a quarter to four times the default.
func (d *dice) setting(s sim.Setting) float64 {
	switch {
	case s.Switch:
		return 1 - s.Default
	case len(s.Names) > 0 && d.percent(70):
		return s.Names[pick(d, slices.Sorted(maps.Keys(s.Names))...)]
	case s.Default == 0 || s.Whole && s.Max-s.Min <= 32:
		return d.within(s, s.Min, s.Max)
	}
	other := float64(s.Default * pick(d, 2, 0.5, 4, 0.25))
	return d.within(s, min(s.Default, other), max(s.Default, other))
}

func (m *match) addServer() {
	m.Seed = uint64(m.count(0, 99))
	if m.course.TickHz == 0 {
		m.Server.Clock = m.clock(serverRates, m.calm)
	} else {
		m.Server.Clock = m.hitch(sim.Clock{}, m.calm)
	}
	if m.percent(30) {
		m.Server.SnapshotHz = pick(m.dice, 10.0, 5, 30, 60)
	}
	if m.percent(25) {
		m.CounterStart = m.nearWrap(m.calm)
	}
}

// company is the chance of one more player, in percent.
func (m *match) company() float64 {
	switch {
	case len(m.Players) > 1:
		return 20
	case m.online:
		return 55
	}
	return 15
}

func playerName(i int) string { return string(rune('a' + i)) }

func (m *match) addPlayer() {
	p := sim.Player{Name: playerName(len(m.Players))}
	during := sim.Span{To: m.calm}
	if len(m.Players) > 0 && m.percent(20) {
		p.Join = m.moment(0, m.calm/2)
	}
	if m.online && m.percent(8) {
		p.Leave = m.moment(p.Join+200*time.Millisecond, m.calm)
		during.To = p.Leave - 10*time.Millisecond
	}
	during.From = p.Join
	p.At = m.startingPlace(p.Join)
	m.equip(&p)
	m.addOptions(&p)
	flies := m.addEvents(&p, during)

	pilot := newPilot(m.dice, m.game, bearing(p.At, m.target(p.At)))
	pilot.afloat = flies || m.course.wet
	during.From += pick(m.dice, 0, 0, 0, m.moment(0, (during.To-during.From)/2))
	// Input that ends before the faults do leaves its last update to be lost.
	during.To -= pick(m.dice, 0, 0, m.moment(0, (during.To-during.From)/2))
	if stillness := pick(m.dice, 4.0, 30); len(m.Players) == 0 && !m.percent(4) || len(m.Players) > 0 && !m.percent(stillness) {
		p.Script = pilot.play(during)
	}
	m.Players = append(m.Players, p)
}

// startingPlace is before the obstacles, or on or over one, and now and then a little way into the floor.
func (m *match) startingPlace(join time.Duration) geom.Vec3 {
	c := m.course
	at := geom.V(0, 0, c.hover())
	switch {
	case len(c.rides) > 0 && join == 0 && m.percent(60):
		at = pick(m.dice, c.rides...)
	case len(c.spots) > 0 && m.percent(35):
		at = pick(m.dice, c.spots...)
	case m.percent(3):
		at.Z = -pick(m.dice, 1, 0.01, 5)
	case m.percent(10):
		at.Z += m.whole(0, 100)
	}
	taken := func(p sim.Player) bool { return p.At.Sub(at).Flat().Len() < 1.5*c.width() }
	for slices.ContainsFunc(m.Players, taken) {
		back := geom.V(-c.up(c.width()*float64(2*len(m.Players))), m.scaled(c.width(), -2, 2), c.hover())
		at = c.turned(pick(m.dice, geom.V(back.X, 0, back.Z), back).Add(geom.V(-m.whole(0, 100), 0, 0)))
	}
	return at
}

// target is an obstacle, or another pawn.
func (m *match) target(from geom.Vec3) geom.Vec3 {
	if len(m.Players) > 0 && m.percent(40) {
		return pick(m.dice, m.Players...).At
	}
	aim := pick(m.dice, m.course.aims[0], pick(m.dice, m.course.aims...))
	if aim.Sub(from).Flat().Len() < m.course.radius {
		return from.Add(geom.V(100, 0, 0).Turn(m.course.heading + pick(m.dice, 0, 180, m.whole(0, 359))))
	}
	return aim
}

// equip gives a player its clock, link and weapon.
func (m *match) equip(p *sim.Player) {
	p.Clock = m.clock(clientRates, m.calm)
	if m.online && m.percent(80) {
		p.Link = m.link(m.calm)
	}
	if m.online && m.percent(8) {
		p.ClockRate = pick(m.dice, 2, 1.001, 1.05, 1.3, 0.9, 0.5)
	}
	if slices.Contains(m.game.Events, sim.WeaponPenalty) && m.percent(12) {
		p.WeaponPenalty = pick(m.dice, 0.2, 0.5, 0.9)
	}
}

// addOptions now and then makes a player blind, static or a ghost.
func (m *match) addOptions(p *sim.Player) {
	p.Blind = m.percent(3)
	if m.course.Accepts.Has(sim.ActorOptions) && m.percent(10) {
		p.Static, p.PassesWorld, p.PassesActors = m.percent(25), m.percent(25), m.percent(50)
		if m.percent(50) {
			p.Attachments = []sim.Attachment{{Name: "hand", Offset: geom.V(m.whole(0, 50), m.whole(-30, 30), 100)}}
		}
	}
}

// farAway returns an offset from a few metres to most of the game's world.
func (m *match) farAway() geom.Vec3 {
	most := cmp.Or(m.course.Extent, 10000) / pick(m.dice, 2.0, 2, 20, 200)
	step := cmp.Or(m.course.Grid, edit.Round(most/50, 100), 1)
	along := func(share float64) float64 {
		if m.percent(30) {
			return 0
		}
		return m.between(-float64(most*share), float64(most*share), step)
	}
	return geom.V(along(1), along(1), along(0.1))
}
