package link

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// Summary is one direction of a trace in a few figures.
type Summary struct {
	// Probes counts pings, beats or packets, and Lost those that never arrived. Both are zero for a Mahimahi trace.
	Probes, Lost int
	// Quickest, Median, Slow and Slowest are delays one way; 99 in 100 are no longer than Slow. For a Mahimahi trace
	// they are the wait at an empty queue.
	Quickest, Median, Slow, Slowest time.Duration
	// Jitter is the mean change in delay from one probe to the next.
	Jitter time.Duration
	// LongestGap is the longest time in which nothing gets through.
	LongestGap time.Duration
	// BitsPerSecond is the mean capacity of a Mahimahi trace.
	BitsPerSecond float64
}

// Loss returns the share of probes that were lost, from 0 to 1.
func (s Summary) Loss() float64 { return float64(s.Lost) / float64(max(s.Probes, 1)) }

// Summarize measures a trace.
func Summarize(trace *sim.LinkTrace) Summary {
	s := Summary{Probes: len(trace.Probes)}
	var delays []time.Duration
	var gap, change time.Duration
	for i, p := range trace.Probes {
		if !p.Lost {
			if gap, delays = 0, append(delays, p.RoundTrip/2); len(delays) > 1 {
				change += (p.RoundTrip/2 - delays[len(delays)-2]).Abs()
				s.Jitter = change / time.Duration(len(delays)-1)
			}
			continue
		}
		end := trace.Period
		if i+1 < len(trace.Probes) {
			end = trace.Probes[i+1].Time
		}
		gap += end - p.Time
		s.Lost, s.LongestGap = s.Lost+1, max(s.LongestGap, gap)
	}
	if hasSlots(trace) {
		const samples = 100_000
		for at := time.Duration(0); at < trace.Period; at += max(trace.Period/samples, time.Millisecond) {
			delays = append(delays, slotTime(trace, firstSlot(trace, at))-at)
		}
		s.LongestGap = worstWait(trace, sim.Span{To: trace.Period}).Round(time.Millisecond)
		s.BitsPerSecond = float64(len(trace.Slots)) * 8 * slotBytes / trace.Period.Seconds()
	}
	if slices.Sort(delays); len(delays) > 0 {
		last := len(delays) - 1
		s.Quickest, s.Median, s.Slow, s.Slowest = delays[0], delays[last/2], delays[(99*len(delays)+99)/100-1], delays[last]
	}
	return s
}
