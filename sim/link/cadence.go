package link

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link/internal/capture"
)

// A capture at one end shows only when packets passed. A game sends on a beat, so the beat is found first. A beat with
// no packet is then a loss, unless later packets come early enough to show that it was only late.

const (
	// reach is how many usual gaps apart two packets may be, to count toward finding the beat.
	reach = 64
	// binsPerGap is how finely their distance is measured.
	binsPerGap = 64
	// leastPackets can show an exact beat, fewPackets a rough one, and mostPackets is enough to find any.
	leastPackets, fewPackets, mostPackets = 6, 100, 20_000
	// lateWindow is for how many packets a missing one may still turn up, and earlyWindow for how many an early one may
	// make up for a gap after it.
	lateWindow, earlyWindow = 128, 8
)

// cadence is a sender's beat, and when its packets passed.
type cadence struct {
	times  []time.Duration
	period time.Duration
	// steady says that jitter is well under the period, so each packet shows where the beat is.
	steady bool
	// several says that a beat may have more than one packet, of which times has the first.
	several bool
	// sizes counts each beat's packets, if the sender makes perBeat of them every time.
	sizes   []int
	perBeat int
	// counted has a tally for each time, if the packets are numbered.
	counted []tally
}

// findCadence takes the rate if it is known, or else zero.
func findCadence(packets []capture.Packet, hz float64) (cadence, bool) {
	times := make([]time.Duration, len(packets))
	for i, p := range packets {
		times[i] = p.Time
	}
	if len(times) < leastPackets {
		return cadence{}, false
	}
	c, found := fitCadence(times, hz)
	if bursts, sizes := burstsOf(times); 5*len(bursts) < 3*len(times) || found && len(bursts) < len(times) && c.isCrowded() {
		c, found = fitCadence(bursts, hz)
		if c.several, c.perBeat = true, fixedSize(sizes); c.perBeat > 1 {
			c.sizes = sizes
		}
	}
	if found {
		c.counted = c.tallies(packets)
	}
	return c, found
}

// isCrowded reports whether the sender makes several packets on some beats. They are then left over, or are taken for
// late ones of the beats that were lost.
func (c cadence) isCrowded() bool {
	extras := 0
	for _, missing := range c.missing() {
		extras -= min(missing, 0)
	}
	trace, err := c.trace()
	return 30*extras > len(c.times) || c.steady && err == nil && Summarize(trace).Median > c.period/2
}

func gapsOf(times []time.Duration) []time.Duration {
	gaps := make([]time.Duration, len(times)-1)
	for i := range gaps {
		gaps[i] = times[i+1] - times[i]
	}
	return gaps
}

// usualGap is the mean, without outages.
func usualGap(times []time.Duration) time.Duration {
	gaps := gapsOf(times)
	slices.Sort(gaps)
	var sum, n time.Duration
	for _, gap := range gaps {
		if gap/16 <= gaps[len(gaps)*9/10] {
			sum, n = sum+gap, n+1
		}
	}
	return sum / n
}

// burstsOf returns when each run of packets that came all but together began, and how many it has.
func burstsOf(times []time.Duration) (first []time.Duration, sizes []int) {
	usual := usualGap(times)
	within := min(usual/8, max(usual/32, 2*time.Millisecond))
	for i, t := range times {
		if i == 0 || t-times[i-1] > within {
			first, sizes = append(first, t), append(sizes, 0)
		}
		sizes[len(sizes)-1]++
	}
	return first, sizes
}

// fixedSize returns the size that most bursts have and next to none exceeds, or else 1.
func fixedSize(sizes []int) int {
	sorted := slices.Sorted(slices.Values(sizes))
	if size := sorted[len(sorted)*19/20]; size == sorted[len(sorted)/2] {
		return size
	}
	return 1
}

func fitCadence(times []time.Duration, hz float64) (cadence, bool) {
	if len(times) < leastPackets {
		return cadence{}, false
	}
	bin := usualGap(times) / binsPerGap
	if bin == 0 || bin > time.Minute {
		return cadence{}, false
	}
	s := spacingsOf(times[:min(len(times), mostPackets)], bin)
	bins, found := 1e9/hz/float64(bin), true
	if hz == 0 {
		bins, found = s.beat()
	}
	// In so few packets, chance makes a rough beat.
	if strength := s.strength(bins); hz == 0 && len(times) < fewPackets && strength < float64(0.7*s.total) {
		return cadence{}, false
	}
	period := time.Duration(math.Round(float64(bins * float64(bin))))
	return cadence{times: times, period: period, steady: s.strength(bins) > s.total/4}, found && period > 0
}

// missing returns how many beats had no packet before each one, or −1 for a packet that is extra to the beat.
func (c cadence) missing() []int {
	missing := make([]int, len(c.times))
	var gaps, extras []int
	beat, follow := c.times[0], time.Duration(256)
	if c.steady {
		follow = 4
	}
	for i := 1; i < len(c.times); i++ {
		beats := max(c.times[i]-beat+c.period/2, 0) / c.period
		beat += beats * c.period
		beat += (c.times[i] - beat) / follow // the sender's clock wanders
		switch missing[i] = int(min(beats, maxProbes+1)) - 1; {
		case beats == 0 && len(gaps) > 0 && i-gaps[len(gaps)-1] <= lateWindow+c.beatsBefore(gaps[len(gaps)-1]):
			last := gaps[len(gaps)-1]
			if missing[i], missing[last] = 0, missing[last]-1; missing[last] == 0 {
				gaps = gaps[:len(gaps)-1]
			}
		case beats == 0:
			extras = append(extras, i)
		}
		for ; missing[i] > 0 && len(extras) > 0 && i-extras[len(extras)-1] <= earlyWindow; extras = extras[:len(extras)-1] {
			missing[i], missing[extras[len(extras)-1]] = missing[i]-1, 0
		}
		if missing[i] > 0 {
			gaps = append(gaps, i)
		}
	}
	return missing
}

// byBeats returns a tally for each time, in which a beat counts as one packet.
func (c cadence) byBeats(missing []int) []tally {
	tallies := make([]tally, len(missing))
	var short int
	for i, n := range missing {
		if n < 0 {
			continue
		}
		// Packets that beats are short of add up, and each beat's worth counts as one beat lost.
		if tallies[i] = (tally{passed: 1, lost: n}); c.sizes != nil {
			if short += max(c.perBeat-c.sizes[i], 0); short >= c.perBeat {
				tallies[i], short = tally{lost: n + 1}, short-c.perBeat
			}
		}
	}
	return tallies
}

// trace has one probe for each packet that was sent, if they are numbered, and else for each beat.
func (c cadence) trace() (*sim.LinkTrace, error) {
	missing, tallies := c.missing(), c.counted
	if tallies == nil {
		tallies = c.byBeats(missing)
	}
	trace := &sim.LinkTrace{}
	var passed []int
	var lateness []time.Duration
	var due tally
	for i, t := range tallies {
		// A packet that is extra to the beat goes with the next.
		if due = (tally{due.passed + t.passed, due.lost + t.lost}); missing[i] < 0 {
			continue
		}
		count := due.passed + due.lost
		if len(trace.Probes)+max(missing[i], count) >= maxProbes {
			return nil, errTooManyProbes
		}
		gap := time.Duration(missing[i]+1) * c.period
		trace.Period += gap
		spacing := min(c.period, gap/time.Duration(max(count, 1)))
		for n := range count {
			if n >= due.lost {
				passed, lateness = append(passed, len(trace.Probes)), append(lateness, c.times[i]-trace.Period)
			}
			trace.Probes = append(trace.Probes, sim.Probe{Time: trace.Period - time.Duration(count-n)*spacing, Lost: n < due.lost})
		}
		due = tally{}
	}
	// The two clocks drift apart, so a packet is measured against the quickest near it.
	for i, probe := range passed {
		quickest := slices.Min(lateness[max(i-lateWindow, 0):min(i+lateWindow, len(lateness))])
		trace.Probes[probe].RoundTrip = min(2*(lateness[i]-quickest), maxRoundTrip)
	}
	return trace, nil
}

// beatsBefore returns how long the gap before a packet was, since the backlog of a stall is as many packets.
func (c cadence) beatsBefore(i int) int {
	return int(min((c.times[i]-c.times[i-1])/c.period, maxProbes))
}
