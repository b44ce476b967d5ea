package link

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link/internal/capture"
)

// maxOneWay is the longest believable delay. More than that is a difference between two clocks.
const maxOneWay = 10 * time.Second

// fromBothEnds finds each packet in the other capture by its content, since a NAT changes its addresses.
func (r *Reading) fromBothEnds(here *capture.Flow, otherFile string) error {
	file, err := capture.Read(otherFile)
	if err != nil {
		return err
	}
	there := file.Twin(here)
	if there == nil {
		return fmt.Errorf("none of its packets is in %s, so these are not two ends of one flow", otherFile)
	}
	for _, note := range file.Notes {
		r.Notes = append(r.Notes, otherFile+": "+note)
	}
	// Time runs forward both ways only if the client's capture is taken for the client's.
	client, server := here, there
	crossings := cross(client, server)
	if swapped := cross(server, client); quickestSum(swapped) > quickestSum(crossings) {
		crossings = swapped
	}
	skew, assumed := skewOf(crossings)
	var traces [2]*sim.LinkTrace
	for direction, c := range crossings {
		if c != nil {
			traces[direction] = c.trace(skew[direction])
			r.Measured = append(r.Measured, fmt.Sprintf("%s: the delay or loss of each of %d packets", directionNames[direction], len(c.sent)))
		}
	}
	if r.Up, r.Down, r.Assumed = traces[Up], traces[Down], append(r.Assumed, assumed); r.Up == nil && r.Down == nil {
		return errors.New("its packets are too much alike to be matched with those of " + otherFile)
	}
	return nil
}

// crossing is one direction's packets, from the first to the last that both ends saw.
type crossing struct {
	sent []time.Duration
	// took is by the two machines' own clocks, or lost.
	took     []time.Duration
	quickest time.Duration
}

const lost time.Duration = 1<<63 - 1

func cross(client, server *capture.Flow) [2]*crossing {
	return [2]*crossing{Up: match(client.Packets[Up], server.Packets[Up]), Down: match(server.Packets[Down], client.Packets[Down])}
}

func quickestSum(crossings [2]*crossing) (sum time.Duration) {
	for _, c := range crossings {
		if c != nil {
			sum += c.quickest
		}
	}
	return sum
}

func timesByContent(packets []capture.Packet) map[uint64][]time.Duration {
	times := make(map[uint64][]time.Duration, len(packets))
	for _, p := range packets {
		times[p.Content] = append(times[p.Content], p.Time)
	}
	return times
}

// match returns nil if the two have too little in common.
func match(sent, received []capture.Packet) *crossing {
	departures, arrivals := timesByContent(sent), timesByContent(received)
	var unique []time.Duration
	for _, p := range sent {
		if len(departures[p.Content]) == 1 && len(arrivals[p.Content]) > 0 {
			unique = append(unique, arrivals[p.Content][0]-p.Time)
		}
	}
	if len(unique) == 0 {
		return nil
	}
	slices.Sort(unique)
	c := &crossing{quickest: unique[0]}
	for _, p := range sent[:min(len(sent), maxProbes)] {
		// Of packets that are alike, each takes the first arrival that could be its own, unless that could be the next one's.
		later, queue := departures[p.Content][1:], arrivals[p.Content]
		for len(queue) > 0 && queue[0]-p.Time < c.quickest {
			queue = queue[1:]
		}
		took := lost
		if len(queue) > 0 && (len(later) == 0 || queue[0]-later[0] < c.quickest || queue[0]-p.Time <= unique[len(unique)-1]) {
			took, queue = queue[0]-p.Time, queue[1:]
		}
		departures[p.Content], arrivals[p.Content] = later, queue
		if took != lost || len(c.sent) > 0 {
			c.sent, c.took = append(c.sent, p.Time), append(c.took, took)
		}
	}
	for len(c.sent) > 0 && c.took[len(c.sent)-1] == lost {
		c.sent = c.sent[:len(c.sent)-1]
	}
	if len(c.sent) < 2 || c.sent[0] == c.sent[len(c.sent)-1] {
		return nil
	}
	return c
}

// skewOf returns what to take off each direction's delays for the difference between the clocks, and why.
func skewOf(c [2]*crossing) (skew [2]time.Duration, assumed string) {
	agree := !slices.ContainsFunc(c[:], func(c *crossing) bool { return c != nil && (c.quickest < 0 || c.quickest > maxOneWay) })
	switch {
	case agree:
		return skew, "the two machines' clocks agree; if not, one direction's delay is as much too long as the other's is too short"
	case c[Up] != nil && c[Down] != nil:
		ahead := (c[Up].quickest - c[Down].quickest) / 2
		return [2]time.Duration{Up: ahead, Down: -ahead},
			fmt.Sprintf("the quickest packet each way took half the quickest round trip, since the clocks differ by about %v", ahead.Abs().Round(time.Millisecond))
	}
	return [2]time.Duration{quickestSum(c), quickestSum(c)}, "the quickest packet took no time, since the clocks differ: add delay_ms"
}

// trace has one probe for each packet. One that was sent in the same instant as the one before can have none.
func (c *crossing) trace(skew time.Duration) *sim.LinkTrace {
	span := c.sent[len(c.sent)-1] - c.sent[0]
	trace := &sim.LinkTrace{Period: span + span/time.Duration(len(c.sent)-1)}
	for i, sent := range c.sent {
		probe := sim.Probe{Time: sent - c.sent[0], Lost: c.took[i] == lost}
		if !probe.Lost {
			probe.RoundTrip = 2 * min(max(c.took[i]-skew, 0), maxRoundTrip/2)
		}
		if i == 0 || sent > c.sent[i-1] {
			trace.Probes = append(trace.Probes, probe)
		}
	}
	return trace
}
