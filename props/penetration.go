package props

import (
	"fmt"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
)

// The widest values that a scenario may give a rule's lengths, in centimetres, and times, in seconds.
const (
	maxLength = 1e6
	maxTime   = 3600
)

// penetrationRule asks that a capsule, box or body overlaps no triangle and is inside no solid box. Moving boxes stand
// where the row's `base_time` puts them. An overlap has a cause after a spawn or teleport into the level, while a moving
// box leaves no room within the shape's width, and in a client's copy of either. A box pushes no deeper than it has come,
// and a copy may be deeper by one wire step. A client's body is judged if the game declares that its strategy `Collides`.
// It needs the trait `Shape`.
//
// Kinds: overlap, left inside, pushed too deep.
var penetrationRule = Rule{
	Name: "no-penetration",
	Doc:  "no shape overlaps the level, in any role",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.1, Max: maxLength, Doc: "a pawn's overlap that doesn't count, in cm: float32's step 10 km out"},
		{Name: "body_tolerance", Default: 1, Max: maxLength, Doc: "the same for a body, in cm: a solver lets resting contacts sink a little"},
		{Name: "grace", Default: 0.5, Max: maxTime, Doc: "the seconds of movement in which what was put or squeezed into the level must get out"},
		allStrategies,
	},
	watch: watchPenetration,
}

func watchPenetration(rr *ruleRun, t *track) watcher {
	switch {
	case !t.collides(rr):
		return nil
	case !t.isSolid(rr):
		return t.unmeasured(rr)
	}
	grace := rr.seconds("grace")
	return func() {
		rr.judged++
		switch {
		case !t.sunk():
		case t.cause == noCause:
			rr.fail(t.row, overlap("overlap", "it is %.3f cm deep in %s", t.nearest, t.allowedDepth()))
		case t.entity.player.Static:
		case t.freeFor > grace && t.conventions.StaysInside && t.entity.body == nil && -t.nearestStill().Gap <= t.pushedIn:
		case t.freeFor > grace && t.cause == placed:
			rr.fail(t.row, overlap("left inside", "it was put inside the level, and is still %.3f cm deep in %s", t.nearest, t.allowedDepth()))
		case t.freeFor > grace:
			rr.fail(t.row, overlap("left inside", "nothing holds it any more, and it is still %.3f cm deep in %s", t.nearest, t.allowedDepth()))
		default:
			if still, allowed := t.nearestStill(), t.pushedIn+t.allowedDepth(); -still.Gap > allowed {
				rr.fail(t.row, overlap("pushed too deep", "it is %.3f cm deep in %s, which is more than a moving box can have pushed it", still, allowed))
			}
		}
	}
}

func overlap(kind, format string, c oracle.Contact, allowed float64) sim.Finding {
	return tooMuch(kind, fmt.Sprintf(format, -c.Gap, c.Face.Shape), "depth", allowed, -c.Gap, centimetres)
}

var allStrategies = sim.Setting{
	Name: "all_strategies", Switch: true, Doc: "also judge clients' bodies under the sync strategies that break this rule by design",
}

func (rr *ruleRun) judgesAllStrategies() bool { return rr.values[allStrategies.Name] != 0 }

// collides is false for a client's body that is only drawn between packets, and so cuts corners by design.
func (t *track) collides(rr *ruleRun) bool {
	return t.entity.body == nil || t.role == sim.Authority || rr.judgesAllStrategies() || t.entity.replica.Collides
}
