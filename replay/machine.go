package replay

import (
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// machine drives one node through its tap, and survives whatever the node does.
type machine struct {
	game     *sim.Game
	config   sim.NodeConfig
	watchdog *watchdog
	// tap is made on first use, because a node may ask its host for a seed as it is built.
	tap                    *recorder.Tap
	keyframes, keyframeDue time.Duration
}

func (m *machine) build() (err error) {
	if m.tap == nil {
		m.tap, err = recorder.NewTap(m.game, m.config)
	}
	return err
}

// guarded runs the game's code on behalf of a frame.
func (m *machine) guarded(frame sim.Frame, run func() error) (err error) {
	m.watchdog.enter(m.config.Name, frame)
	defer m.watchdog.leave()
	defer catch(m.config.Name, frame, &err)
	if err := m.build(); err != nil {
		return err
	}
	if err := run(); err != nil {
		return fmt.Errorf("node %q at tick %d (%.3f s): %w", m.config.Name, frame.Tick, frame.End.Seconds(), err)
	}
	return nil
}

// tick runs one frame, after deliver has made the calls that come before it.
func (m *machine) tick(frame sim.Frame, trace *sim.Trace, deliver func(*recorder.Tap) error) (entry *recorder.Entry, err error) {
	err = m.guarded(frame, func() (err error) {
		if tracer, ok := m.tap.Node().(sim.Tracer); ok && trace != nil {
			tracer.SetTrace(trace)
			defer tracer.SetTrace(nil)
		}
		if err = m.keyframe(frame); err == nil {
			err = deliver(m.tap)
		}
		if err == nil {
			entry, err = m.tap.Tick(frame)
		}
		return err
	})
	return entry, err
}

func (m *machine) keyframe(frame sim.Frame) error {
	every := m.keyframes
	if every <= 0 || frame.Start < m.keyframeDue {
		return nil
	}
	m.keyframeDue = frame.Start.Truncate(every) + every
	if err := m.tap.Keyframe(); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func (m *machine) close() (err error) {
	if m.tap == nil {
		return nil
	}
	defer catch(m.config.Name, sim.Frame{}, &err)
	return m.tap.Close()
}
