package gen

import (
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
)

// aftermath is how long a brief match goes on after its action, to show what came of that.
const aftermath = 300 * time.Millisecond

// Brief returns a match that [Match] made with only its pawns' movement, which is much quicker to play and judge. It
// has no quiet ending, no twin, no proxies and no very high frame rate, and no bodies unless they are all that moves.
func Brief(sc *sim.Scenario) *sim.Scenario {
	const highestRate = 144
	brief := edit.Clone(sc)
	brief.Rules, brief.Duration = nil, sc.Duration-Quiet+aftermath
	if len(sc.Bodies) > 0 {
		if !slices.ContainsFunc(sc.Players, moves) { // then the bodies are the action
			edit.End(brief, brief.Duration)
			return brief
		}
		brief.Duration -= Quiet
	}
	for _, b := range sc.Bodies {
		edit.Remove(brief, b.Name)
	}
	for i, p := range sc.Players {
		if i > 0 && isBystander(sc, &p) {
			edit.Remove(brief, p.Name)
		}
	}
	for i := range brief.Players {
		p := &brief.Players[i]
		p.Hz, p.Blind = min(p.Hz, highestRate), len(brief.Players) > 1
	}
	edit.End(brief, brief.Duration)
	return brief
}

func moves(p sim.Player) bool {
	return slices.ContainsFunc(p.Script, func(c sim.Cue) bool { return c.Input.Forward != 0 || c.Input.Right != 0 || c.Input.Jump })
}

// isBystander reports whether a player only watches: it does nothing, and stands far from the first.
func isBystander(sc *sim.Scenario, p *sim.Player) bool {
	const far = 500 // cm
	return !moves(*p) && p.At.Dist(sc.Players[0].At) > far &&
		!slices.ContainsFunc(sc.Events, func(e sim.Event) bool { return e.Entity == p.Name })
}
