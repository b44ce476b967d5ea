package props

import (
	"fmt"
	"time"

	"github.com/retick/retick/sim"
)

// The widest values that a scenario may give a rule's lengths, in centimetres, and times, in seconds.
const (
	maxLength = 1e6
	maxTime   = 3600
)

var penetrationRule = Rule{
	Name: "no-penetration",
	Doc:  "no shape overlaps the level, in any role",
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.1, Max: maxLength, Doc: "a pawn's overlap that doesn't count, in cm: float32's step 10 km out"},
		{Name: "body_tolerance", Default: 1, Max: maxLength, Doc: "the same for a body, in cm: a solver lets resting contacts sink a little"},
		{Name: "grace", Default: 0.5, Max: maxTime, Doc: "the seconds of movement in which what is put inside the level must get out"},
		allStrategies,
	},
	watch: watchPenetration,
}

func watchPenetration(rr *ruleRun, t *track) watcher {
	if !t.isSolid(rr) || !t.collides(rr) {
		return nil
	}
	grace := rr.seconds("grace")
	var inside time.Duration
	return func() {
		if t.burial != placed {
			inside = 0
		}
		switch t.burial {
		case unburied:
			if rr.judged++; t.sunk() {
				rr.fail(t.row, t.overlap("overlap", "it is %.3f cm deep in %s"))
			}
		case placed:
			if inside += t.dt; inside > grace && !t.entity.player.Static {
				rr.fail(t.row, t.overlap("left inside", "it was put inside the level, and is still %.3f cm deep in %s"))
			}
		}
	}
}

func (t *track) overlap(kind, format string) sim.Finding {
	depth := -t.nearest.Gap
	return sim.Finding{
		Kind: kind, Message: fmt.Sprintf(format, depth, t.nearest.Face.Shape),
		Field: "depth", Want: atMost(t.allowedDepth()), Got: number(depth),
	}
}

var allStrategies = sim.Setting{
	Name: "all_strategies", Switch: true, Doc: "also judge clients' bodies under the sync strategies that break this rule by design",
}

func (rr *ruleRun) judgesAllStrategies() bool { return rr.values[allStrategies.Name] != 0 }

// collides is false for a client's body that is only drawn between packets, and so cuts corners by design.
func (t *track) collides(rr *ruleRun) bool {
	return t.entity.body == nil || t.role == sim.Authority || rr.judgesAllStrategies() || t.entity.replica.Collides
}
