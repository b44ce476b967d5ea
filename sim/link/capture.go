package link

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link/internal/capture"
)

func readCapture(source Source) (*Reading, error) {
	file, err := capture.Read(source.File)
	if err != nil {
		return nil, err
	}
	flow, err := file.Choose(source.Flow)
	if err != nil {
		return nil, textfile.At(source.File, 0, err)
	}
	r := &Reading{Kind: Capture, Flow: flow.String(), Notes: file.Notes}
	if source.Flow == "" {
		r.Assumed = append(r.Assumed, fmt.Sprintf("the game is the busiest of %d UDP flows, and its server is %v", len(file.Flows), flow.Server))
	}
	if source.OtherEnd == "" {
		err = r.fromOneEnd(flow, source.Hz)
	} else {
		err = r.fromBothEnds(flow, source.OtherEnd)
	}
	if err != nil {
		return nil, textfile.At(source.File, 0, err)
	}
	if r.Up == nil || r.Down == nil {
		r.Assumed = append(r.Assumed, "both directions are alike, since only one could be read")
		r.Up, r.Down = cmp.Or(r.Up, r.Down), cmp.Or(r.Down, r.Up)
	}
	r.Up.File, r.Down.File, r.Up.Notes, r.Down.Notes = source.File, source.File, r.Notes, r.Notes
	return r, nil
}

var directionNames = [...]string{Up: "up", Down: "down"}

func (r *Reading) fromOneEnd(flow *capture.Flow, hz float64) error {
	var traces [2]*sim.LinkTrace
	var byBeats bool
	for direction, packets := range flow.Packets {
		name := directionNames[direction]
		s, err := steadiestStream(packets, hz)
		if err != nil {
			return err
		}
		if s == nil {
			if len(packets) > 0 {
				r.Notes = append(r.Notes, fmt.Sprintf("%s: the %d packets keep no steady rate, so their losses can't be told from pauses; "+
					"give the rate as hz, or a capture from the other end", name, len(packets)))
			}
			continue
		}
		const suspect = 0.25
		if traces[direction] = s.probes; s.loss > suspect && s.counted == nil {
			r.Notes = append(r.Notes, fmt.Sprintf("%s: %.0f%% of the beats have no packet; if the sender pauses, as when idle, "+
				"only a capture from the other end can show the true loss", name, 100*s.loss))
		}
		r.Measured = append(r.Measured, fmt.Sprintf("%s: when %d of %d packets passed, sent %.4g times a second",
			name, s.packets, len(packets), 1/s.period.Seconds()))
		if byBeats = byBeats || s.counted == nil; s.counted != nil {
			r.Measured = append(r.Measured, name+": which packets were lost, by a byte that counts them")
		}
	}
	if r.Up, r.Down = traces[Up], traces[Down]; r.Up == nil && r.Down == nil {
		return r.withoutCadence(flow)
	}
	if byBeats {
		r.Assumed = append(r.Assumed, "the sender keeps its rate, so a missing beat is a loss")
	}
	r.Assumed = append(r.Assumed,
		"a packet that is late for its beat was delayed on its way",
		"the quickest packet took no time, since one end can't see delay: add delay_ms",
		"what leaves the capturing machine has not met the link yet, so that direction looks better than it is")
	return nil
}

// withoutCadence gives a flow that shows nothing of its link a perfect one.
func (r *Reading) withoutCadence(flow *capture.Flow) error {
	all := slices.Concat(flow.Packets[Up], flow.Packets[Down])
	byTime := func(a, b capture.Packet) int { return cmp.Compare(a.Time, b.Time) }
	span := slices.MaxFunc(all, byTime).Time - slices.MinFunc(all, byTime).Time
	if span < time.Microsecond {
		return errors.New("the flow lasts no time")
	}
	r.Up = &sim.LinkTrace{Period: span, Probes: []sim.Probe{{}}}
	r.Down, r.Assumed = r.Up, append(r.Assumed, "nothing is lost or delayed, since nothing could be measured")
	return nil
}
