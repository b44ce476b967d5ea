package props

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
)

// match is what all rules know of the match so far.
type match struct {
	// ctx ends the matches that rules run of their own.
	ctx      context.Context
	game     *sim.Game
	scenario *sim.Scenario
	settings sim.Settings
	traits   sim.Traits
	world    *oracle.World
	slack    float64
	// boxesMove and hasWater spare most levels the search for either.
	boxesMove, hasWater bool
	// hasBacks says that some triangles are one-sided.
	hasBacks bool
	// walkableZ is the trait or, in a level with no slopes, any value. It is zero if unknown.
	walkableZ float64
	limits    touchLimits
	// risingGravity is the game's gravity, or less where its profile shows less on the way up.
	risingGravity float64
	// stepsOnlyOnFoot says that the profile shows no step from the air.
	stepsOnlyOnFoot bool
	// strict says that all rules apply, and with them the parts of the older rules that a game may break by design.
	strict bool
	// profile is the one given, if any, and conventions are its. measured is what the two-sided rules go by, once needed.
	profile, measured *Profile
	conventions       profile.Conventions

	nodes    map[string]*node
	clients  []*node
	entities map[string]*entity
	// tapped says that the rows come in entries, so that none of a tick is missing.
	tapped bool
	// diverged says that the nodes no longer answer each other, so that their rows can't be compared.
	diverged bool
	// keepsPaths says that a built-in rule looks back along the server's paths, and ownRules that a user's may.
	keepsPaths, ownRules bool
	// observer is nil unless someone asked for observations.
	observer *observer
}

func newMatch(game *sim.Game, scenario *sim.Scenario, slack float64) (*match, error) {
	settings, err := game.Resolve(scenario.Tuning)
	if err != nil {
		return nil, err
	}
	m := &match{
		ctx: context.Background(), game: game, scenario: scenario, settings: settings, world: oracle.Of(scenario.Level), slack: slack,
		nodes: map[string]*node{}, entities: map[string]*entity{},
	}
	if game.Traits != nil {
		m.traits = game.Traits(settings)
	}
	if m.traits.OneSided {
		m.world = m.world.OneSided()
	}
	m.walkableZ, m.risingGravity = m.traits.WalkableZ, m.traits.Gravity
	if level := scenario.Level; level != nil {
		m.boxesMove = slices.ContainsFunc(level.Boxes, func(b sim.Box) bool { return b.Kind == sim.SolidBox && b.Moves() })
		m.hasBacks = m.traits.OneSided || slices.ContainsFunc(level.Meshes, func(mesh sim.Mesh) bool { return mesh.OneSided })
		m.hasWater = slices.ContainsFunc(level.Boxes, func(b sim.Box) bool { return b.Kind == sim.WaterBox })
		if m.walkableZ == 0 && len(level.Meshes)+len(level.Polygons) == 0 {
			m.walkableZ = math.Sqrt2 / 2
		}
	}
	return m, nil
}

func (m *match) hasLevel() bool { return len(m.world.Faces()) > 0 || m.boxesMove }

// player returns the scenario's player, or a plain one: a live match doesn't list them.
func (m *match) player(name string) *sim.Player {
	if p := m.scenario.Player(name); p != nil {
		return p
	}
	return &sim.Player{}
}

// node is one machine.
type node struct {
	name   string
	tracks []*track
	byName map[string]*track
	// footprints has one for each track.
	footprints []footprint
	// gaps counts the stretches missing from its log.
	gaps int
	// start and end bound its latest tick.
	start, end time.Duration
	// swept is when its tracks were last searched for ones to forget.
	swept time.Duration
	// troubled is the end of its latest gap or hitch, or of a silence that its link doesn't explain.
	troubled time.Duration
	// player is a client's, and linked says that the scenario gives it a link. If not, up and down watch its packets.
	player   *sim.Player
	linked   bool
	up, down line
	// longest is its longest tick of late, and frame its latest, if the rows come in entries.
	longest longestTick
	frame   *sim.Frame
}

// longSilence is more than any frame or trip of a healthy match takes. A longer one counts as a network fault.
const longSilence = 250 * time.Millisecond

func (m *match) node(name string) *node {
	n := m.nodes[name]
	if n == nil {
		n = &node{name: name, byName: map[string]*track{}, player: m.player(name)}
		n.linked = !isPerfect(&n.player.Link.Up) || !isPerfect(&n.player.Link.Down)
		m.nodes[name] = n
		if name != sim.ServerName {
			m.clients = append(m.clients, n)
		}
	}
	return n
}

func (n *node) tick(start, end time.Duration) {
	if n.start, n.end = start, end; end-start > longSilence {
		n.troubled = end
	}
	n.longest.note(start, end)
}

// find returns an entity's track, or nil. Rows come in a repeatable order, so its place in the tick is a good guess.
func (n *node) find(entity string, place int) *track {
	if place < len(n.tracks) && n.tracks[place].entity.name == entity {
		return n.tracks[place]
	}
	return n.byName[entity]
}

// forgetAfter is how long an entity that has no more rows is remembered. A server may see ever new players.
const forgetAfter = time.Minute

func (m *match) forget(n *node) {
	if n.end-n.swept < forgetAfter {
		return
	}
	n.swept = n.end
	n.tracks = slices.DeleteFunc(n.tracks, func(t *track) bool {
		gone := n.start-t.row.Time > forgetAfter
		if gone {
			delete(n.byName, t.entity.name)
		}
		if gone && t.entity.server == t {
			delete(m.entities, t.entity.name)
		}
		return gone
	})
	for i, t := range n.tracks {
		n.footprints[i], t.place = n.footprints[t.place], i
	}
	n.footprints = n.footprints[:len(n.tracks)]
}
