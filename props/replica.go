package props

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// This file works out, from a link and a game's [sim.Replica], what a client can be showing of another entity.

func interpolates(r sim.Replica) bool { return r.Method == sim.Interpolates || r.Method == sim.Holds }

// onlyDrawn reports whether a rule about moving through the level doesn't apply to a track, because that is a pawn's copy
// which is drawn from snapshots alone. It cuts corners and enters walls by design, and proxy-follows bounds by how much.
func (t *track) onlyDrawn(rr *ruleRun) bool {
	replica := &t.entity.replica
	drawn := replica.Method == sim.Interpolates || replica.Method == sim.Extrapolates || replica.Method == sim.Blends
	if t.role != sim.Simulated || t.isBody() || !drawn || replica.Collides || rr.judgesAllStrategies() {
		return false
	}
	return rr.rule.watch != nil && !rr.rule.looksBack && !slices.Contains([]string{finiteName, "convergence", "proxy-path"}, rr.rule.Name)
}

// oldestShown returns how far back a client's copy may show now, given that it has all news of before heard.
func (m *match) oldestShown(client *node, e *entity, now, heard time.Duration) time.Duration {
	// A copy that takes some time to get to its news may still show what it had heard that long ago.
	trailing := func(by time.Duration) time.Duration {
		if by == 0 {
			return heard
		}
		return min(heard-by, m.heardDown(client, now-by))
	}
	switch r := &e.replica; {
	case r.Method == sim.Interpolates || r.Method == sim.Blends:
		// It is on its way from the snapshot before.
		before := heard - r.Delay - m.heardGap(client, heard+worstTrip(&m.linkOf(client).Down, heard))
		return min(before, trailing(r.Delay+m.snapshotGap()+client.longest.length))
	case e.body != nil && r.Method == sim.Chases:
		return trailing(r.Delay + r.Smoothing + m.traits.BodyPatience)
	case e.body != nil:
		return trailing(r.Delay + r.Smoothing)
	default:
		return trailing(r.Delay)
	}
}

// leastTrip is the shortest time that a snapshot takes to a client.
func (m *match) leastTrip(client *node) time.Duration {
	down := &m.linkOf(client).Down
	return max(0, down.Delay-down.Jitter)
}

// heardGap is the longest time between two snapshots that a client takes one after the other, up to now.
func (m *match) heardGap(client *node, now time.Duration) time.Duration {
	trip := m.leastTrip(client)
	back := now - m.heardDown(client, now) - trip
	return max(back, now-back-m.heardDown(client, now-back)-trip) + client.longest.length
}

// shownGap is the same for all the snapshots from a time on, which a buffer may still hold.
func (m *match) shownGap(client *node, from, now time.Duration) time.Duration {
	if m.brokeSince(client, from, now) {
		return max(now-from, m.heardGap(client, now))
	}
	return m.heardGap(client, now)
}

// brokeSince reports whether the way down to a client has had an outage.
func (m *match) brokeSince(client *node, from, now time.Duration) bool {
	_, broken := outageIn(&m.linkOf(client).Down, sim.Span{From: max(from, now-pathMemory), To: now})
	return broken
}

// overrun returns for how many seconds a buffered copy may have run on past its newest snapshot.
func (m *match) overrun(client *node, e *entity, heard, now time.Duration) float64 {
	dry := now - heard - m.leastTrip(client) - e.replica.Delay
	return max(0, min(dry, e.replica.Overrun)).Seconds()
}

// chordError bounds how far a straight line between two snapshots, at most a gap apart, can be from the path at the same
// time, teleports aside. A client that runs on from one snapshot can be four times as far off.
func chordError(c *course, gap time.Duration, runsOn bool) float64 {
	if !runsOn {
		return c.paces.Max.Dist(c.paces.Min) * gap.Seconds() / 4
	}
	// A pawn whose moves are held up stands still, whatever its velocity.
	all := including(including(c.paces, c.vels.Min), c.vels.Max)
	return (all.Max.Dist(all.Min) + c.spread()) * gap.Seconds()
}
