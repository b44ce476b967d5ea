package link

import (
	"sort"
	"time"

	"github.com/retick/retick/sim"
)

const (
	slotBytes   = 1504
	headerBytes = 28  // IPv4 and UDP
	queueLength = 256 // packets; one that finds the queue full is lost
)

// queue is the bottleneck of a Mahimahi trace. Slots are numbered on through the trace's repeats.
type queue struct {
	slot int64 // where the latest packet ends
	used int   // bytes taken from that slot
	// departures is a ring of the times at which the latest packets leave.
	departures []time.Duration
	count      int
}

// add returns when the last byte of a packet leaves.
func (q *queue) add(trace *sim.LinkTrace, now time.Duration, size int) (leaves time.Duration, fits bool) {
	if q.departures == nil {
		q.departures = make([]time.Duration, queueLength)
	}
	oldest := &q.departures[q.count%queueLength]
	if *oldest > now {
		return 0, false
	}
	if slotTime(trace, q.slot) < now {
		q.slot, q.used = firstSlot(trace, now), 0
	}
	q.used += size + headerBytes
	filled := (q.used - 1) / slotBytes
	q.slot, q.used = q.slot+int64(filled), q.used-filled*slotBytes
	*oldest = slotTime(trace, q.slot)
	q.count++
	return *oldest, true
}

func hasSlots(trace *sim.LinkTrace) bool {
	return trace != nil && len(trace.Slots) > 0 && trace.Period > 0
}

func slotTime(trace *sim.LinkTrace, slot int64) time.Duration {
	n := int64(len(trace.Slots))
	return time.Duration(slot/n)*trace.Period + time.Duration(trace.Slots[slot%n])*time.Millisecond
}

// firstSlot returns the first slot at or after t. A slot at the very end of a lap still belongs to that lap.
func firstSlot(trace *sim.LinkTrace, t time.Duration) int64 {
	lap := max(t-1, 0) / trace.Period
	within := t - lap*trace.Period
	i := sort.Search(len(trace.Slots), func(i int) bool { return time.Duration(trace.Slots[i])*time.Millisecond >= within })
	return int64(lap)*int64(len(trace.Slots)) + int64(i)
}
