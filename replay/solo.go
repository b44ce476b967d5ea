package replay

import (
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// Solo is one node by itself, fed from recorded entries. A panic in the node comes back as a [*Crash].
type Solo struct {
	machine machine
	host    echoHost
}

// NewSolo makes a node of a scenario, as it is before its first tick.
func NewSolo(game *sim.Game, sc *sim.Scenario, node string) (*Solo, error) {
	settings, err := game.Resolve(sc.Tuning)
	if err != nil {
		return nil, err
	}
	s := new(Solo)
	config := sim.NodeConfig{Name: node, Scenario: sc, Settings: settings, Host: &s.host}
	s.machine = machine{game: game, config: config}
	return s, nil
}

// Restore puts the node in the state of an entry's Keyframe, ready to play that entry.
func (s *Solo) Restore(entry *recorder.Entry) error {
	err := s.machine.guarded(entry.Frame, func() error { return s.machine.tap.Node().Restore(entry.Keyframe) })
	// What the node asked of its host while it was built belongs to the first tick, and to no other.
	if entry.Frame.Tick > 0 {
		s.host.staleReads, s.host.staleSends = s.host.reads, s.host.sends
	}
	return err
}

// Play feeds the node an entry's calls, frame and reads, and returns what it did, which is valid until the next Play.
func (s *Solo) Play(entry *recorder.Entry) (*recorder.Entry, error) { return s.PlayTraced(entry, nil) }

// PlayTraced is Play with a trace, which a node that is a [sim.Tracer] adds to.
func (s *Solo) PlayTraced(entry *recorder.Entry, trace *sim.Trace) (*recorder.Entry, error) {
	s.host.answers = entry.Reads[min(s.host.reads-s.host.staleReads, len(entry.Reads)):]
	got, err := s.machine.tick(entry.Frame, trace, func(tap *recorder.Tap) error {
		for _, call := range entry.Calls {
			if call.Event == nil {
				tap.Receive(call.Packet)
			} else if err := tap.Apply(*call.Event); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		got.Reads, got.Sent, got.AfterGap = got.Reads[s.host.staleReads:], got.Sent[s.host.staleSends:], entry.AfterGap
	}
	s.host = echoHost{}
	return got, err
}

// Node returns the node itself, once Restore or Play has been called.
func (s *Solo) Node() sim.Node {
	if s.machine.tap == nil {
		return nil
	}
	return s.machine.tap.Node()
}

// Close closes the node, if it needs that.
func (s *Solo) Close() error { return s.machine.close() }

// echoHost gives the recorded answers again. A node that asks for more gets the last one.
type echoHost struct {
	answers                []uint64
	last                   uint64
	reads, sends           int
	staleReads, staleSends int
}

func (h *echoHost) Send(sim.Packet) { h.sends++ }

func (h *echoHost) Now() time.Duration { return time.Duration(h.Seed()) }

func (h *echoHost) Seed() uint64 {
	if h.reads++; len(h.answers) > 0 {
		h.last, h.answers = h.answers[0], h.answers[1:]
	}
	return h.last
}
