package link_test

import (
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
)

func TestABacklogGrowsWhileSlotsAreTooFew(t *testing.T) {
	const ms = time.Millisecond
	channel := sim.Channel{Trace: &sim.LinkTrace{Period: 100 * ms}}
	channel.Trace.Slots = append(channel.Trace.Slots, 0, 50)
	// With a slot every 50 ms, the packet sent at 1 s is the 41st at 25 ms, and leaves at 2 s.
	for interval, want := range map[time.Duration]time.Duration{50 * ms: 0, 25 * ms: time.Second} {
		if got := link.WorstBacklog(channel, sim.Span{To: time.Second}, interval); got != want {
			t.Errorf("a packet every %v waits %v, not %v", interval, got, want)
		}
	}
}
