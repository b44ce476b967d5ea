package reach

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// Meter follows one match, as a [recorder.Sink]. It reads movement from the server's rows, and from a client's only
// what the server can't know.
type Meter struct {
	scenario *sim.Scenario
	traits   sim.Traits
	tracks   []*track
	// visits are the situations in the order in which they were first met.
	visits []visit
	seen   map[situation]bool
}

type visit struct {
	situation
	Moment
}

// Moment is when something was first reached, and by whom.
type Moment struct {
	Time   time.Duration
	Entity string
}

// track is one entity on the server.
type track struct {
	name   string
	player *sim.Player
	body   *sim.Body
	site   *oracle.Site
	// always holds for the whole match.
	always facts

	// row is its latest, and now the situation in that.
	row      sim.Row
	started  bool
	now      situation
	hull     oracle.Hull
	contacts []oracle.Contact
	touching facts
	holds    bool
	heading  int
	// active is for how long it has been so, and exercised when that was long enough.
	active, exercised time.Duration
	// floorZ is the height at which it last walked, and readings are the latest of each gauge.
	floorZ   float64
	readings [gauges]situation
	// The latest times at which these happened, or at which they began to hold.
	landed, jumped, leftGround, leftBase, moved, restEnded, pushed, teleported, buffEnd time.Duration
	longFall, penalty                                                                   bool
}

// never is a time long before any match.
const never = -time.Hour

// NewMeter returns a meter for a match of a game with the traits.
func NewMeter(sc *sim.Scenario, traits sim.Traits) *Meter {
	traits.Shape.Radius, traits.Shape.Height = cmp.Or(traits.Shape.Radius, 35), cmp.Or(traits.Shape.Height, 180)
	traits.WalkableZ, traits.MaxSpeed = cmp.Or(traits.WalkableZ, 0.71), cmp.Or(traits.MaxSpeed, 600)
	m := &Meter{scenario: sc, traits: traits, seen: map[situation]bool{}}
	world := oracle.Of(sc.Level)
	add := func(name string) *track {
		t := &track{name: name, site: world.Site(), heading: -1}
		t.landed, t.jumped, t.leftGround, t.leftBase, t.restEnded = never, never, never, never, never
		t.pushed, t.teleported, t.buffEnd = never, never, never
		t.always = watched.when(!traits.AuthorityOnly && slices.ContainsFunc(sc.Players, func(p sim.Player) bool { return p.Name != name && !p.Blind }))
		m.tracks = append(m.tracks, t)
		return t
	}
	for i := range sc.Players {
		t := add(sc.Players[i].Name)
		t.player, t.penalty = &sc.Players[i], sc.Players[i].WeaponPenalty > 0
		t.always |= lagged.when(t.player.Link.Up.Delay+t.player.Link.Down.Delay > 0)
	}
	for i := range sc.Bodies {
		add(sc.Bodies[i].Name).body = &sc.Bodies[i]
	}
	return m
}

// Write takes one tick of one node.
func (m *Meter) Write(e *recorder.Entry) error {
	for i := range e.Calls {
		if event := e.Calls[i].Event; event != nil {
			m.apply(event, e.Frame.End)
		}
	}
	for i := range e.Rows {
		row := &e.Rows[i]
		switch t := m.track(row.Entity); {
		case t == nil || !row.Pos.IsFinite():
		case row.Role != sim.Authority:
			m.takeCopy(t, row)
		case t.body != nil:
			m.takeBody(t, row)
		default:
			m.takePawn(t, row, e.Frame)
		}
	}
	return nil
}

func (m *Meter) track(name string) *track {
	for _, t := range m.tracks {
		if t.name == name {
			return t
		}
	}
	return nil
}

func (m *Meter) visit(t *track, s situation, at time.Duration) {
	if !m.seen[s] {
		m.seen[s] = true
		m.visits = append(m.visits, visit{s, Moment{at, t.name}})
	}
}

// note records that something happened in a track's present situation.
func (m *Meter) note(t *track, note string, more facts, at time.Duration) {
	m.visit(t, situation{t.now.mode, t.now.facts | more, note}, at)
}

func (m *Meter) apply(e *sim.Event, at time.Duration) {
	t := m.track(e.Entity)
	if t == nil || !t.started {
		return
	}
	m.note(t, string(e.Kind), 0, at)
	switch e.Kind {
	case sim.Impulse:
		t.pushed = at
	case sim.Teleport:
		t.teleported = at
	case sim.Buff:
		t.buffEnd = at + e.Buff.Duration
	case sim.WeaponPenalty:
		t.penalty = e.Value > 0
	}
}

// takeCopy takes a client's row.
func (m *Meter) takeCopy(t *track, row *sim.Row) {
	if !t.started {
		return
	}
	for _, n := range row.Events {
		if row.Role == sim.Autonomous && (n.Repeat || row.Correction != nil) {
			m.note(t, string(n.Kind), replayed, row.Time)
		}
	}
	switch {
	case row.Correction != nil:
		m.note(t, correction, 0, row.Time)
		m.read(t, correctionGauge, row.Correction.Error.Len(), m.traits.CorrectionDistance, row.Time)
	case t.body != nil && row.Sync != "":
		m.visit(t, situation{mode: row.Mode, note: t.body.Sync + "-" + row.Sync}, row.Time)
	case row.Role == sim.Simulated && t.body == nil && t.now.facts.has(movingBox) && row.Base != "":
		m.note(t, ridersProxy, 0, row.Time)
	}
}

// enter ends a row of the server's, with all that is true of it.
func (m *Meter) enter(t *track, row *sim.Row, mode sim.Mode, all facts) {
	before := t.now
	t.now = situation{mode: mode, facts: all | t.always}
	if t.now != before {
		m.visit(t, t.now, row.Time)
	}
	if t.started && mode != before.mode {
		m.visit(t, situation{before.mode, t.now.facts, changeTo + string(mode)}, row.Time)
	}
	for _, n := range row.Events {
		// Events are noted as they are applied, in the situation that they met.
		if !slices.Contains(eventKinds, n.Kind) {
			m.note(t, string(n.Kind), 0, row.Time)
		}
	}
	if row.Dropped > t.row.Dropped {
		m.note(t, droppedMove, 0, row.Time)
	}
	t.exert(row)
	t.row, t.started = *row, true
}

var eventKinds = []sim.EventKind{sim.Impulse, sim.Teleport, sim.Buff, sim.WeaponPenalty, sim.Fly, sim.Join, sim.Leave}

func (m *Meter) takeBody(t *track, row *sim.Row) {
	const margin = 2 // cm
	if !t.started || row.Pos != t.row.Pos {
		t.hull = oracle.Body(t.body, row.Pos, row.Rot)
		t.site.Time = row.Time
		t.contacts = t.site.AppendContacts(t.contacts[:0], t.hull, margin)
		t.touching, _ = m.surfaces(t.contacts)
		t.touching &= wall | slope | steepFace | movingBox
	}
	all := t.touching
	// A collision may fall between two rows, so look as far as it has just come.
	bounds := t.hull.Grown(margin).Bounds()
	reach := margin + t.hull.Core()/2
	if t.started {
		reach += min(row.Pos.Dist(t.row.Pos), 2*t.hull.Core())
	}
	for _, other := range m.tracks {
		switch {
		case other == t || !other.started:
		case other.body == nil:
			all |= besidePawn.when(bounds.Overlaps(other.hull.Bounds()))
		case row.Pos.Dist(other.row.Pos) <= t.hull.Core()+other.hull.Core()+reach:
			all |= otherBody | otherMass.when(other.body.Mass != t.body.Mass)
		}
	}
	m.enter(t, row, cmp.Or(row.Mode, sim.Awake), all)
}
