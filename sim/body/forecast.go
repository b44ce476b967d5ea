package body

import (
	"slices"
	"time"

	"github.com/retick/retick/sim/body/internal/physics"
)

// loadTimeout is for how long after a packet the forecast supposes that the same forces still drive a body.
const loadTimeout = 500 * time.Millisecond

// refreshForecast brings the forecast to the start of a tick, which is given on the client's clock and the server's.
// Between packets it has been stepped along with the bodies; after one it starts again from the targets.
func (c *client) refreshForecast(own, now, dt time.Duration) {
	if slices.ContainsFunc(c.results, func(r result) bool { return r.fresh }) {
		c.rewindForecast(now, dt)
	}
	// The server sends nothing for a sleeping body, so no packet would undo a kick that happened only on this client.
	// After a timeout the forecast goes back to the target.
	timeout := c.Clock.RoundTrip + time.Duration(3*float64(time.Second)/c.Scenario.Server.SnapshotRate())
	for i := range c.Copies {
		known, b := &c.Copies[i], &c.forecast.Bodies[i]
		if known.OffTarget += dt; !known.Target.Asleep || State(b.Motion) == known.Target.State {
			known.OffTarget = 0
		}
		if known.OffTarget > timeout {
			*b = physics.Body{Motion: physics.Motion(known.Target.State)}
		}
		if own-known.Arrived > loadTimeout {
			b.Load = physics.Load{}
		}
	}
}

func (c *client) rewindForecast(now, dt time.Duration) {
	var from time.Duration
	for _, known := range c.Copies {
		from = max(from, known.True)
	}
	for i, known := range c.Copies {
		b := &c.forecast.Bodies[i]
		if !known.Heard {
			*b = c.world.Bodies[i]
			continue
		}
		*b = physics.Body{Motion: physics.Motion(known.Target.State), Load: known.Load}
		if known.True < from {
			// Its part of the update was lost, or is still to come.
			b.Motion = physics.Motion(known.Target.after(min(from-known.True, loadTimeout).Seconds()))
		}
	}
	c.step(c.forecast, max(from, 0), max(now, from), c.pawnsOnServer(-dt))
}

// pawnsOnServer guesses where the server has the pawns, some time after the end of this tick. The client's own is
// ahead of the server's copy by the way up, and the others are behind theirs by the way down.
func (c *client) pawnsOnServer(after time.Duration) []physics.Pawn {
	c.shifted = append(c.shifted[:0], c.Pawns.pawns...)
	for i := range c.shifted {
		transit := c.Clock.RoundTrip / 2
		if i == c.Pawns.own {
			transit = -transit
		}
		pawn := &c.shifted[i]
		pawn.Pos = pawn.Pos.AddScaled(pawn.Vel, (after + transit).Seconds())
	}
	return c.shifted
}
