package props

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/link"
)

// Other pawns, moving boxes and depenetration can move a pawn. Rules don't pass over such a row: they allow what the
// cause can account for, which is worked out here from the cause and never from how far the pawn went.

func (m *match) width() float64 { return 2 * m.traits.Shape.Radius }

// boxSeconds is for how long moving boxes ran between the two rows.
func (t *track) boxSeconds() float64 {
	if t.before == nil {
		return t.dt.Seconds()
	}
	return (boxTime(t.row) - boxTime(t.before)).Abs().Seconds()
}

// boxTravel bounds how far moving boxes carried or pushed the entity in this tick.
func (t *track) boxTravel() float64 {
	if math.IsInf(t.surroundings.Speed, 1) {
		return math.Inf(1)
	}
	return t.surroundings.Speed * t.boxSeconds()
}

// catchUp bounds how far a base carries a proxy from the time of a snapshot to the client's own.
func (t *track) catchUp() float64 {
	// The base may have set it down, and gone on.
	speed := max(t.surroundings.Speed, t.entity.carried.value())
	if speed == 0 {
		return 0
	}
	// The rider's clock on the server trails by its own link, which the server bounds.
	const trails = time.Second
	age := link.WorstDelay(t.node.player.Link.Down, sim.Span{From: t.row.Time - peakMemory, To: t.row.Time}) + trails
	return speed * age.Seconds()
}

// depenetration bounds how far the pawn may have been moved to free it: by its own size, from as deep as it was.
func (t *track) depenetration() float64 {
	if !t.buried() && !noticed(t.row, sim.PushedOut) && !t.passedThrough {
		return 0
	}
	return t.traits.Shape.Height + t.width() + max(0, -t.gapBefore)
}

// escapeFrom bounds how far beyond its own size a pawn that is put at a place may have to go to get out of the level.
func (t *track) escapeFrom(pos geom.Vec3) float64 {
	if !t.solid {
		return 0
	}
	return t.site.LongestEscape(t.hullAt(pos))
}

// pushAllowance bounds how far other pawns, moving boxes and depenetration may have moved the pawn in this tick.
func (t *track) pushAllowance() float64 {
	return float64(len(t.neighbours()))*t.width() + t.boxTravel() + t.depenetration()
}

// thrown reports whether an event may have set the pawn's position, velocity or mode in this tick.
func (t *track) thrown() bool { return t.impulse > 0 || t.teleport || t.flew }

// jostled reports whether a moving box or depenetration may have moved the pawn in this tick.
func (t *track) jostled() bool { return t.surroundings.Movers > 0 || t.depenetration() > 0 }

// credit keeps an allowance that is meant to be used once from being used in every tick. What is spent comes back over
// creditTime.
type credit struct{ spent, rate float64 }

const creditTime = 500 * time.Millisecond

// draw returns as much of want as is left of the allowance, a tick of length dt after the last call.
func (c *credit) draw(want, allowance float64, dt time.Duration) float64 {
	c.spent = max(0, c.spent-c.rate*dt.Seconds())
	granted := max(0, min(want, allowance-c.spent))
	if granted > 0 {
		c.spent, c.rate = c.spent+granted, allowance/creditTime.Seconds()
	}
	return granted
}

// kick grants the speed of an impulse only once over the rows in which a log may show it.
type kick struct {
	spent float64
	last  int64
}

// grant returns what is left of the tick's impulses, and counts the speed that the row has gained against them.
func (k *kick) grant(t *track, gained float64) float64 {
	if t.tapped || t.impulse == 0 || t.row.Tick != k.last+1 || noticed(t.row, sim.Impulse) {
		k.spent = 0
	}
	left := max(0, t.impulse-k.spent)
	if k.last = t.row.Tick; t.impulse > 0 {
		k.spent += max(0, gained)
	}
	return left
}

// recentPeak is the greatest value of the last one to two peakMemory.
type recentPeak struct {
	newer, older float64
	since        time.Duration
}

// peakMemory is longer than any packet that a game would still use is under way.
const peakMemory = 5 * time.Second

func (p *recentPeak) add(now time.Duration, value float64) {
	if now-p.since > peakMemory {
		p.older, p.newer, p.since = p.newer, 0, now
	}
	p.newer = max(p.newer, value)
}

func (p *recentPeak) value() float64 { return max(p.newer, p.older) }

// fading is the latest value of something that was not zero, for an allowance that outlasts its cause by a stated time.
type fading struct {
	value float64
	at    time.Duration
}

func (f *fading) note(now time.Duration, value float64) {
	if value > 0 {
		f.value, f.at = value, now
	}
}

// since returns the value, or zero if it is older than a time.
func (f *fading) since(from time.Duration) float64 {
	if f.at < from {
		return 0
	}
	return f.value
}

// unseenImpulse sums the impulses that are due by a time, but that the server's rows have not yet shown. A client can
// hear of a server's tick before that tick's row comes.
func (e *entity) unseenImpulse(now time.Duration) (speed float64) {
	for _, event := range e.events {
		if event.Time > now {
			break
		}
		if event.Kind == sim.Impulse {
			speed += event.Vector.Len()
		}
	}
	return speed
}

// ownModes is the setting of the rules that bound what a pawn does in a mode that retick doesn't know.
var ownModes = sim.Setting{
	Name: "own_modes", Default: 4, Min: 1, Max: 1e6,
	Doc: "how many times its top speed a pawn may go in a mode of the game's own, such as a dash; judged with all rules",
}

const ownModeReason = "the mode is one of the game's own"

// isCommon reports whether a mode is none or one that retick knows.
func isCommon(mode sim.Mode) bool {
	return mode == "" || mode == sim.Walking || mode == sim.Falling || mode == sim.Flying || mode == sim.Swimming
}

// ownMode returns the mode of the game's own that either end of the tick is in, or "".
func (t *track) ownMode() sim.Mode {
	switch {
	case !isCommon(t.row.Mode):
		return t.row.Mode
	case t.before != nil && !isCommon(t.before.Mode):
		return t.before.Mode
	}
	return ""
}

// inOwnMode adds to a finding that its limit was the one for modes that retick doesn't know, if it was.
func (t *track) inOwnMode(f sim.Finding) sim.Finding {
	if mode := t.ownMode(); mode != "" {
		f.Cause = fmt.Sprintf("retick doesn't know the mode %q: if it is a common one, map it with --mode; if it is meant to be this fast, raise %s", mode, ownModes.Name)
	}
	return f
}

// topSpeed is the most that input gives in any mode that the game declares, with the buffs that are running.
func (t *track) topSpeed() float64 {
	return max(t.row.Cap, max(t.traits.MaxSpeed, t.traits.FlySpeed, t.traits.SwimSpeed)*t.boost)
}
