package netcode

import (
	"time"

	"github.com/retick/retick/sim/wire"
)

const (
	// allowance is how far a client's moves may run ahead of the server's clock.
	allowance = 250 * time.Millisecond
	// patience is how long the server waits for a move before it steps the pawn itself.
	patience = 250 * time.Millisecond
	// driftShare grants one part in this many more, for clocks that run a little fast.
	driftShare = 1000
)

// guard keeps a client from moving for longer than the server's clock has run.
type guard struct {
	// Budget is the move time that may still be granted.
	Budget time.Duration
	// Now is the start of the present tick, and Heard that of the last one to bring a new move.
	Now, Heard time.Duration
	// Spent is the client's stamp up to which the pawn has been stepped, by either side.
	Spent uint32
	// Owing says that the server has stepped the pawn itself, so the client's moves for that time must be dropped.
	// Resumed is when moves came again.
	Owing   bool
	Resumed time.Duration
}

// advance grants the time since the last tick. The unused budget is capped first, so that an idle client saves nothing
// up. The cap grows while the server waits, since late moves may still be on their way.
func (g *guard) advance(now time.Duration) {
	elapsed := now - g.Now
	g.Budget = min(g.Budget, allowance+min(g.Now-g.Heard, patience)) + elapsed + elapsed/driftShare
	g.Now = now
}

// admit takes a new move, and returns why it must be dropped, or "" if it may run.
func (g *guard) admit(stamp uint32, dt time.Duration) string {
	g.Heard, g.Resumed = g.Now, min(g.Resumed, g.Now)
	// A client whose clock stood still, or whose link got slower for good, would never catch up, so the dropping
	// ends after a while.
	if g.Owing && !wire.Newer(stamp, g.Spent) && g.Now-g.Resumed < patience {
		return "dropped: its time is already spent"
	}
	g.Owing, g.Spent = false, stamp
	if dt > g.Budget {
		return "dropped: past the allowance"
	}
	g.Budget -= dt
	return ""
}

// overdue reports whether the server should step the pawn itself.
func (g *guard) overdue() bool { return g.Now-g.Heard > patience }

// idle accounts for a step that the server made itself.
func (g *guard) idle(dt time.Duration) {
	const never = 1<<63 - 1
	g.Budget = max(0, g.Budget-dt)
	g.Spent += uint32(dt.Microseconds())
	g.Owing, g.Resumed = true, never
}
