package props

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
)

func isPerfect(c *sim.Channel) bool {
	return c.Delay+c.Jitter == 0 && c.Loss+c.Damage == 0 && len(c.Outages) == 0 && c.Trace == nil
}

const (
	// badLuck is the chance of a run of lost packets that is too small to expect in a night of fuzzing.
	badLuck = 1e-9
	// maxTries stops the count on a link that loses everything.
	maxTries = 10000
	// backlogMemory is how long a measured link's queue may take to drain after a stall.
	backlogMemory = 3 * time.Second
)

// delivery returns the time within which news, repeated at an interval, has surely arrived by now.
func delivery(c *sim.Channel, now, interval time.Duration) time.Duration {
	trip := link.WorstDelay(*c, sim.Span{From: now - backlogMemory, To: now})
	tries := time.Duration(1)
	if healed := c.Heal > 0 && c.Heal < now; !healed {
		loss := min(1, c.Loss+c.Damage)
		for chance := loss; chance > badLuck && tries < maxTries; chance *= loss {
			tries++
		}
	}
	return trip + tries*interval
}

// breaks reports whether the channel has an outage in the span, or heals only during it.
func breaks(c *sim.Channel, span sim.Span) bool {
	if c.Loss+c.Damage > 0 && span.From < c.Heal && c.Heal < span.To {
		return true
	}
	if slices.ContainsFunc(c.Outages, func(o sim.Span) bool { return o.From <= span.To && span.From <= o.To }) {
		return true
	}
	// A lost probe shorter than this costs a packet or two, which the wait has room for.
	const step = 25 * time.Millisecond
	for t := max(span.From, 0); c.Trace != nil && len(c.Trace.Probes) > 0 && t <= span.To; t += step {
		if link.InOutage(*c, t) {
			return true
		}
	}
	return false
}
