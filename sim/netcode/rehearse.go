package netcode

import "github.com/retick/retick/sim"

// rehearse has the mover told of each move that run would make. Run must leave the node as it was.
func (e *engine[W, S]) rehearse(run func()) {
	if e.mover.Announce != nil && e.trace == nil {
		e.rehearsing = true
		run()
		e.rehearsing = false
	}
}

// announce serves a copy of each seat. Which moves run doesn't depend on where they lead, but where pawns are solid,
// what one of them meets depends on the moves of those before it.
func (s *server[W, S]) announce(frame sim.Frame) {
	if s.traits.Accepts.Has(sim.SolidPawns) {
		return
	}
	s.rehearse(func() {
		for _, seat := range s.Seats {
			standIn := *seat
			s.serve(&standIn, frame)
		}
	})
}
