package gen

import (
	"cmp"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Mutate draws a variation of a match that [Match] made. It keeps what leads up to a moment at which an entity did
// something of interest, changes what happens then, and ends soon after. With no entity, the moment is drawn too.
func Mutate(t *rapid.T, game *sim.Game, parent *sim.Scenario, entity string, at time.Duration) *sim.Scenario {
	d := newDice(t)
	m := &match{dice: d, Scenario: edit.Clone(parent), game: game, online: true}
	traits, _ := edit.Traits(game, m.Tuning) // the parent has been played
	m.course, m.Rules = newCourse(d, newBuild(traits)), nil
	if entity == "" {
		at = d.moment(0, m.Duration)
	}
	m.calm = min(at+aftermath, longestAction).Truncate(10 * time.Millisecond)
	if edit.End(m.Scenario, m.calm); len(m.Players) == 0 {
		return Match(t, game, parent.Tuning)
	}
	p := cmp.Or(m.Player(entity), &m.Players[d.count(0, len(m.Players)-1)])
	// The server sees a move only once it has crossed the link.
	at = max(p.Join, (min(at, m.calm) - p.Link.Up.Delay + d.millis(0, -20, -50, -100, -200, 20, 50)).Truncate(10*time.Millisecond))
	for range pick(d, 1, 1, 2) {
		pick(d, mutations...)(m, p, at)
	}
	m.Duration = m.calm + aftermath
	slices.SortStableFunc(m.Events, func(a, b sim.Event) int { return cmp.Compare(a.Time, b.Time) })
	if len(m.Players) == 1 && d.percent(15) {
		aside := float64(10 * m.course.width())
		m.Players = append(m.Players, sim.Player{Name: p.Name + "-watcher", At: p.At.Add(geom.V(-aside, aside, 0)), Link: d.link(m.calm)})
	}
	return m.Scenario
}

// longestAction keeps matches from growing with each generation.
const longestAction = 6 * time.Second

var mutations = []func(m *match, p *sim.Player, at time.Duration){
	(*match).goOnOtherwise, (*match).goOnOtherwise, (*match).goOnOtherwise, (*match).interrupt, (*match).interrupt,
	(*match).veer, (*match).veer, (*match).stretch, (*match).stretch, (*match).letGo,
	func(m *match, p *sim.Player, _ time.Duration) {
		p.Clock = m.hitch(sim.Clock{Hz: pick(m.dice, clientRates[:13]...)}, m.calm)
	},
	func(m *match, p *sim.Player, _ time.Duration) { p.Link = m.link(m.calm) },
}

// resume returns an actor who has played a player's script up to a time.
func (m *match) resume(p *sim.Player, at time.Duration) *actor {
	a := &actor{pilot: newPilot(m.dice, m.game, 0), match: m, player: *p, now: at}
	for _, cue := range p.Script {
		if cue.Time < at {
			a.script, a.input = append(a.script, cue), cue.Input
		}
	}
	a.bearing = a.input.Yaw
	return a
}

// goOnOtherwise replaces the rest of a player's script.
func (m *match) goOnOtherwise(p *sim.Player, at time.Duration) {
	a, before := m.resume(p, at), len(m.Events)
	a.improvise(at+m.millis(400, 100, 800), slices.Concat(groundMoves, fluidMoves[:1], []func(*actor){func(a *actor) { a.press(0) }})...)
	p.Script, p.Leave = a.finish().Script, 0
	m.settle(p, before, a.now)
}

// letGo leaves a player where it is, for long enough to see whether it comes to rest.
func (m *match) letGo(p *sim.Player, at time.Duration) {
	p.Script, m.calm = m.resume(p, at).finish().Script, max(m.calm, at+Quiet)
}

// stretch makes the whole scene a little taller, which takes its steps and slopes across their limits.
func (m *match) stretch(p *sim.Player, at time.Duration) {
	if m.course.Grid > 0 {
		m.veer(p, at)
		return
	}
	feet, factor := p.At.Z, pick(m.dice, 1.02, 1.1, 1.25, 1.5)
	edit.MapScene(m.Scenario, func(v geom.Vec3) geom.Vec3 {
		return geom.V(v.X, v.Y, edit.Round(feet+float64(factor*(v.Z-feet)), 0.001))
	})
}

// interrupt has an event happen to a player, whose input goes on.
func (m *match) interrupt(p *sim.Player, at time.Duration) {
	a, before := m.resume(p, at+p.Link.Up.Delay), len(m.Events)
	a.happen()
	p.Leave = 0
	m.settle(p, before, a.now)
}

// settle makes room for what was added. The level may have been moved, so new teleports go to where the player began.
func (m *match) settle(p *sim.Player, oldEvents int, until time.Duration) {
	m.calm = max(m.calm, until)
	for i := oldEvents; i < len(m.Events); i++ {
		if m.Events[i].Kind == sim.Teleport {
			m.Events[i].Vector = p.At
		}
	}
}

// veer turns a player's whole run a little, or slows it, so that it meets the same things another way.
func (m *match) veer(p *sim.Player, _ time.Duration) {
	turn, stick := float64(m.sign()*pick(m.dice, 1, 0.1, 3, m.whole(4, 25))), pick(m.dice, 1, 1, 1, 0.5, 0.2)
	for i := range p.Script {
		in := &p.Script[i].Input
		in.Yaw, in.Forward = edit.Round(geom.WrapAngle(in.Yaw+turn), 0.1), edit.Round(float64(in.Forward*stick), 0.01)
	}
}
