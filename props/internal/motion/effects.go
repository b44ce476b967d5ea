package motion

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// effects is what events have left running on the server's pawn.
type effects struct {
	penalty float64
	flying  bool
	// buff is the latest, with the move time that it has left. touched says that some event has changed its speed.
	buff    sim.Boost
	touched bool
	// over is for how long the buff has been over, and stacked says that one came while another was running.
	over    time.Duration
	stacked bool
	// penaltyBefore is the one that the latest replaced.
	penaltyBefore float64
}

func (e *effects) apply(event *sim.Event) {
	switch event.Kind {
	case sim.WeaponPenalty:
		e.penaltyBefore, e.penalty, e.touched = e.penalty, event.Value, true
	case sim.Buff:
		e.buff, e.over, e.touched = event.Buff, 0, true
	case sim.Fly:
		e.flying = event.Value != 0
	}
}

func (e *effects) spend(dt time.Duration) {
	e.buff.Duration, e.over = max(0, e.buff.Duration-dt), e.over+max(0, dt-e.buff.Duration)
}

func (e *effects) running() bool { return e.penalty > 0 || e.flying || e.buff.Duration > 0 }

// buffsBy returns the buffs that the scenario has given the pawn by a time.
func (p *Pawn) buffsBy(list []sim.Boost, now time.Duration) []sim.Boost {
	for i := range p.Scenario.Events {
		if e := &p.Scenario.Events[i]; e.Kind == sim.Buff && e.Time <= now && e.Entity == p.Player.Name {
			list = append(list, e.Buff)
		}
	}
	return list
}

// hasUnexplainedEvent reports whether the row tells of an impulse or a teleport that is not among the known events, as
// when the step itself gave it.
func hasUnexplainedEvent(t *Tick) bool {
	for _, n := range t.Row.Events {
		if (n.Kind == sim.Impulse || n.Kind == sim.Teleport) && !slices.ContainsFunc(t.Events, func(e sim.Event) bool { return e.Kind == n.Kind }) {
			return true
		}
	}
	return false
}
