package link

import (
	"sort"
	"time"

	"github.com/retick/retick/sim"
)

// Presets returns the names that [Preset] knows, from best to worst.
func Presets() []string { return []string{"perfect", "average", "bad"} }

// Preset returns a named link, the same each way: "perfect" has no delay or loss, "average" takes 30 to 60 ms and loses
// 1%, and "bad" takes 100 to 200 ms and loses 5%.
func Preset(name string) (sim.Link, bool) {
	var each sim.Channel
	switch name {
	case "perfect":
	case "average":
		each = sim.Channel{Delay: 45 * time.Millisecond, Jitter: 15 * time.Millisecond, Loss: 0.01}
	case "bad":
		each = sim.Channel{Delay: 150 * time.Millisecond, Jitter: 50 * time.Millisecond, Loss: 0.05}
	default:
		return sim.Link{}, false
	}
	return sim.Link{Up: each, Down: each}, true
}

// InOutage reports whether the channel drops everything sent at t, in an outage or under a lost probe. An outage
// includes its start and not its end.
func InOutage(channel sim.Channel, t time.Duration) bool {
	for _, outage := range channel.Outages {
		if outage.From <= t && t < outage.To {
			return true
		}
	}
	return probeAt(channel.Trace, t).Lost
}

// WorstDelay returns the longest that a packet sent during the span can take, if it arrives at all. On a Mahimahi trace
// that is for a packet that fits one slot and finds the queue empty; a backlog adds to it.
func WorstDelay(channel sim.Channel, span sim.Span) time.Duration {
	worst := channel.Delay + channel.Jitter
	trace := channel.Trace
	if trace == nil || trace.Period <= 0 {
		return worst
	}
	span.From = max(span.From, 0)
	span.To = span.From + min(max(span.To, span.From)-span.From, trace.Period)
	return worst + worstProbe(trace, span)/2 + worstWait(trace, span)
}

// WorstBacklog returns the longest wait in a Mahimahi trace's queue for a sender that fills one slot at each interval of
// the span, and finds the queue empty at its start. It is zero for any other channel.
func WorstBacklog(channel sim.Channel, span sim.Span, interval time.Duration) (worst time.Duration) {
	trace := channel.Trace
	if !hasSlots(trace) || interval <= 0 {
		return 0
	}
	for slot, sent := int64(0), max(span.From, 0); sent <= span.To; slot, sent = slot+1, sent+interval {
		if slotTime(trace, slot) < sent {
			slot = firstSlot(trace, sent)
		}
		worst = max(worst, slotTime(trace, slot)-sent)
	}
	return worst
}

func worstProbe(trace *sim.LinkTrace, span sim.Span) (worst time.Duration) {
	n := len(trace.Probes)
	if n == 0 {
		return 0
	}
	first, last := probeIndex(trace, span.From), probeIndex(trace, span.To)
	last += n * int(span.To/trace.Period-span.From/trace.Period)
	for i := first; i <= last; i++ {
		if probe := trace.Probes[i%n]; !probe.Lost {
			worst = max(worst, probe.RoundTrip)
		}
	}
	return worst
}

func worstWait(trace *sim.LinkTrace, span sim.Span) (worst time.Duration) {
	if !hasSlots(trace) {
		return 0
	}
	for slot, sent := firstSlot(trace, span.From), span.From; sent <= span.To; slot++ {
		leaves := slotTime(trace, slot)
		worst, sent = max(worst, leaves-sent), leaves+1
	}
	return worst
}

// probeAt returns the probe that describes the link at t, or a zero one if there are none.
func probeAt(trace *sim.LinkTrace, t time.Duration) sim.Probe {
	if trace == nil || len(trace.Probes) == 0 {
		return sim.Probe{}
	}
	return trace.Probes[probeIndex(trace, t)]
}

func probeIndex(trace *sim.LinkTrace, t time.Duration) int {
	if trace.Period > 0 {
		t %= trace.Period
	}
	return max(sort.Search(len(trace.Probes), func(i int) bool { return trace.Probes[i].Time > t })-1, 0)
}
