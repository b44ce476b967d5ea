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
	// beforeMatch is the time of the latest news where none is sure to have arrived.
	beforeMatch = -pathMemory
)

// delivery returns the time within which news, repeated at an interval, has surely arrived by now.
func delivery(c *sim.Channel, now, interval time.Duration) time.Duration {
	return worstTrip(c, now) + tries(c, now)*interval
}

func worstTrip(c *sim.Channel, now time.Duration) time.Duration {
	worst := link.WorstDelay(*c, sim.Span{From: now - backlogMemory, To: now})
	if c.Trace == nil {
		return worst
	}
	// A node that hears nothing back repeats itself, and its packets grow until each fills a slot of a measured link.
	const sendEvery = time.Second / 60
	return max(worst, c.Delay+c.Jitter+link.WorstBacklog(*c, sim.Span{From: now - 2*backlogMemory, To: now}, sendEvery))
}

// tries returns how many packets must be sent, from a time on, for one to get through.
func tries(c *sim.Channel, from time.Duration) time.Duration {
	n := time.Duration(1)
	if healed := c.Heal > 0 && c.Heal < from; !healed {
		loss := min(1, c.Loss+c.Damage)
		for chance := loss; chance > badLuck && n < maxTries; chance *= loss {
			n++
		}
	}
	return n
}

// heardBy returns a time such that any news of before then, repeated at an interval, has surely arrived by now. It
// looks back for no longer than pathMemory, and then gives up with beforeMatch.
func heardBy(c *sim.Channel, now, interval time.Duration) time.Duration {
	span := sim.Span{To: now - worstTrip(c, now)}
	for {
		span.From = span.To - tries(c, span.To-interval)*interval
		outage, broken := outageIn(c, span)
		if !broken {
			return span.From
		}
		if now-span.From > pathMemory {
			return min(span.From, beforeMatch)
		}
		span.To = outage - 1
	}
}

// outageIn returns the start of an outage that meets the span, or a time under a lost probe.
func outageIn(c *sim.Channel, span sim.Span) (time.Duration, bool) {
	if i := slices.IndexFunc(c.Outages, func(o sim.Span) bool { return o.From <= span.To && span.From <= o.To }); i >= 0 {
		return c.Outages[i].From, true
	}
	// A lost probe shorter than this costs a packet or two, which the wait has room for.
	const step = 25 * time.Millisecond
	for t := max(span.From, 0); c.Trace != nil && len(c.Trace.Probes) > 0 && t <= span.To; t += step {
		if link.InOutage(*c, t) {
			return t, true
		}
	}
	return 0, false
}

// breaks reports whether the channel has an outage in the span, or heals only during it.
func breaks(c *sim.Channel, span sim.Span) bool {
	if c.Loss+c.Damage > 0 && span.From < c.Heal && c.Heal < span.To {
		return true
	}
	_, broken := outageIn(c, span)
	return broken
}
