package link

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link/internal/capture"
)

// stream is the trace that one direction's packets give, or those of one kind among them.
type stream struct {
	cadence
	probes *sim.LinkTrace
	loss   float64
	// packets counts those that it was made from.
	packets int
}

func streamOf(packets []capture.Packet, hz float64) (*stream, error) {
	beat, found := findCadence(packets, hz)
	if !found {
		return nil, nil
	}
	trace, err := beat.trace()
	if err != nil {
		return nil, err
	}
	return &stream{beat, trace, Summarize(trace).Loss(), len(packets)}, nil
}

// steadiestStream returns nil if nothing keeps a beat. Where a game sends several kinds of packet, a beat that has two
// hides the loss of one, and a kind that only answers the other end is missing whenever that was. So it takes a
// kind from among those that seem to lose the least.
func steadiestStream(packets []capture.Packet, hz float64) (*stream, error) {
	whole, err := streamOf(packets, hz)
	if err != nil || hz != 0 || whole != nil && (!whole.several || whole.perBeat > 1 || whole.counted != nil) {
		return whole, err
	}
	var streams []*stream
	for _, kind := range kindsOf(packets) {
		// A kind that fails is one of those with no beat.
		if s, _ := streamOf(kind, 0); s != nil && 10*s.probes.Period > 9*(packets[len(packets)-1].Time-packets[0].Time) {
			streams = append(streams, s)
		}
	}
	if len(streams) == 0 {
		return whole, nil
	}
	least := slices.MinFunc(streams, func(a, b *stream) int { return cmp.Compare(a.loss, b.loss) })
	// Merging a beat's packets can hide at most this much loss, so more is a kind that is only sent now and then.
	const hidden = 0.15
	if whole != nil && least.loss > whole.loss+hidden {
		return whole, nil
	}
	// The least of several is low by chance, so those that chance can't tell from it are pooled.
	chance := 3 * math.Sqrt(2*least.loss/float64(len(least.probes.Probes)))
	streams = slices.DeleteFunc(streams, func(s *stream) bool { return s.loss-least.loss > chance })
	var lost, beats int
	for _, s := range streams {
		lost, beats = lost+Summarize(s.probes).Lost, beats+len(s.probes.Probes)
	}
	off := func(s *stream) float64 { return math.Abs(s.loss - float64(lost)/float64(beats)) }
	return slices.MinFunc(streams, func(a, b *stream) int { return cmp.Or(cmp.Compare(off(a), off(b)), b.packets-a.packets) }), nil
}

// kindsOf splits packets by the first byte of their payloads that keeps changing among a few values. It leaves out the
// rare kinds.
func kindsOf(packets []capture.Packet) (kinds [][]capture.Packet) {
	const rare = 10 // one in so many
	for at := range len(capture.Packet{}.Head) {
		var byValue [256][]capture.Packet
		changes, common := 0, 0
		for i, p := range packets {
			if byValue[p.Head[at]] = append(byValue[p.Head[at]], p); i > 0 && p.Head[at] != packets[i-1].Head[at] {
				changes++
			}
		}
		kinds = slices.DeleteFunc(byValue[:], func(kind []capture.Packet) bool { return rare*len(kind) <= len(packets) })
		for _, kind := range kinds {
			common += len(kind)
		}
		if rare*changes > len(packets) && 2*common > len(packets) {
			return kinds
		}
	}
	return nil
}
