package netcode

import "github.com/retick/retick/sim"

// announceMoves calls the mover's Announce for each move that run would make, in place of its Step, so that a mover in
// another process can work ahead. Run must leave the node as it was.
func (e *engine[W, S]) announceMoves(run func()) {
	if e.mover.Announce != nil && e.trace == nil {
		e.announcing = true
		run()
		e.announcing = false
	}
}

// announce tells the mover of this tick's moves, by serving a copy of each seat. It can't where pawns are solid, since
// each move then depends on where the earlier pawns ended up.
func (s *server[W, S]) announce(frame sim.Frame) {
	if s.traits.Accepts.Has(sim.SolidPawns) {
		return
	}
	s.announceMoves(func() {
		for _, seat := range s.Seats {
			standIn := *seat
			s.serve(&standIn, frame)
		}
	})
}
