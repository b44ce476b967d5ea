package props

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// circumstances is the whole vocabulary. A finding has one word of the first line, and at most one of each other.
var circumstances = []string{
	"ground", "air", "water", "flying", "own-mode", "body", "match",
	"inside", "pawn", "base", "ceiling", "steep", "corner", "wall", "ledge", "slope", "seam",
	"after-spawn", "after-teleport", "after-impulse", "after-correction", "after-landing", "after-jump",
	"high-rate", "low-rate",
}

// circumstance describes the newest row of a finding's entity, and keeps any words that the rule has given.
func (m *match) circumstance(f *sim.Finding) string {
	words := strings.Fields(f.Circumstance)
	var t *track
	if n := m.nodes[f.Node]; n != nil {
		t = n.byName[f.Entity]
	}
	if t != nil && (t.row.Time-f.Time).Abs() <= max(t.dt, episodeGap) {
		words = append(words, t.medium(), t.contact(), t.history.event, t.rate())
	} else if len(words) == 0 {
		// A finding about a whole node, or from the end of a match or a twin of it, has no row at hand.
		words = append(words, "match")
	}
	slices.Sort(words)
	return strings.TrimSpace(strings.Join(slices.Compact(words), " "))
}

// medium says what the entity moves through.
func (t *track) medium() string {
	switch mode := t.row.Mode; {
	case t.isBody():
		return "body"
	case mode == sim.Walking || mode == "" && (!t.solid || t.stance().holds):
		return "ground"
	case mode == sim.Falling || mode == "":
		return "air"
	case mode == sim.Swimming:
		return "water"
	case mode == sim.Flying:
		return "flying"
	}
	return "own-mode"
}

// contact names the most telling thing that the entity touches, or returns "" for a level floor or nothing.
func (t *track) contact() string {
	switch {
	case t.broken:
		return ""
	case t.buried():
		return "inside"
	case len(t.neighbours()) > 0:
		return "pawn"
	case t.surroundings.Movers > 0:
		return "base"
	case !t.solid:
		return ""
	}
	best := len(circumstances)
	for i := range t.contacts {
		if word := t.surface(&t.contacts[i]); word != "" {
			best = min(best, slices.Index(circumstances, word))
		}
	}
	if best < len(circumstances) {
		return circumstances[best]
	}
	if t.leftLedge() {
		return "ledge"
	}
	return ""
}

// surface names one contact.
func (t *track) surface(c *oracle.Contact) string {
	const upright, sameWay, sameSurface = 0.1, 0.99, 0.8
	onFace := func(c *oracle.Contact) bool { return math.Abs(c.Normal.Dot(c.Face.Up)) > sameWay }
	another := func(is func(o *oracle.Contact) bool) bool {
		return slices.ContainsFunc(t.contacts, func(o oracle.Contact) bool { return is(&o) })
	}
	nearerFace := func(o *oracle.Contact) bool {
		return onFace(o) && o.Gap <= c.Gap+t.limits.sunk && o.Normal.Dot(c.Normal) > sameSurface
	}
	otherWall := func(o *oracle.Contact) bool {
		return onFace(o) && math.Abs(o.Normal.Z) <= upright && o.Normal.Dot(c.Normal) < sameWay
	}
	otherFloor := func(o *oracle.Contact) bool { return o.Face.Shape != c.Face.Shape && o.Face.Up.Z >= 1-slopeLatitude }
	switch z := c.Normal.Z; {
	case !onFace(c) && another(nearerFace): // an edge within a surface, such as the diagonal of a floor or a wall
		return ""
	case z < -upright:
		return "ceiling"
	case z <= upright && onFace(c) && another(otherWall):
		return "corner"
	case z <= upright:
		return "wall"
	case !onFace(c):
		return "ledge"
	case z < t.walkableZ:
		return "steep"
	case c.Face.Up.Z < 1-slopeLatitude:
		return "slope"
	case another(otherFloor):
		return "seam"
	}
	return ""
}

// leftLedge reports whether a pawn that touches nothing stood on something a moment ago, and has no floor under it.
func (t *track) leftLedge() bool {
	if t.isBody() || len(t.contacts) > 0 || t.history.sinceContact > recently+t.dt {
		return false
	}
	share, _ := t.site.Sweep(t.hull, geom.V(0, 0, min(0, t.history.contactZ-t.row.Pos.Z)-t.touchReach()))
	return share == 1
}

// rate names a step that is far from the usual 30 to 100 a second.
func (t *track) rate() string {
	const shortest, longest = 9 * time.Millisecond, 55 * time.Millisecond
	switch step := t.history.step; {
	case step > 0 && step < shortest:
		return "high-rate"
	case step > longest:
		return "low-rate"
	}
	return ""
}

// recently is for how much move time an event colours the findings that follow it.
const recently = 250 * time.Millisecond

// history is what has lately happened to a track.
type history struct {
	// event is the latest that is still recent, since how long, and own says that it was the pawn's own doing.
	event string
	since time.Duration
	own   bool
	// step is the length of its latest move.
	step time.Duration
	// contactZ is its height when it last touched the level, sinceContact ago.
	contactZ     float64
	sinceContact time.Duration
}

func (h *history) note(t *track) {
	if h.since > recently {
		h.event = ""
	}
	h.since += t.dt
	if t.dt > 0 {
		h.step = t.dt / time.Duration(max(t.row.Ran, 1))
	}
	if h.sinceContact += t.dt; len(t.contacts) > 0 {
		h.contactZ, h.sinceContact = t.row.Pos.Z, 0
	} else if !t.travelled && t.role != sim.Simulated || t.first {
		h.sinceContact = time.Hour
	}
	// What was done to the pawn explains more than the landing that follows from it.
	if event, own := t.newEvent(); event != "" && (!own || h.own || h.event == "") {
		h.event, h.own, h.since = event, own, 0
	}
}

// bounced reports whether a fall turned into a rise, with something near enough to have been landed on.
func (t *track) bounced() bool {
	return t.before.Vel.Z < 0 && t.row.Vel.Z > 0 && t.solid && !t.site.Clear(t.hull.Grown(t.stride+t.touchReach()))
}

func (t *track) newEvent() (event string, own bool) {
	before, row := t.before, t.row
	switch {
	case t.first:
		return "after-spawn", true
	case t.teleport:
		return "after-teleport", false
	case t.impulse > 0:
		return "after-impulse", false
	case row.Correction != nil && t.role == sim.Autonomous:
		return "after-correction", false
	case before == nil:
		return "", false
	case before.Mode == sim.Falling && (row.Mode == sim.Walking || t.bounced()):
		return "after-landing", true
	case before.Mode == sim.Walking && row.Mode == sim.Falling && row.Pos.Z > before.Pos.Z && t.mayJump():
		return "after-jump", true
	}
	return "", false
}
