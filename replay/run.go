package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
)

// Run plays a scenario, and writes each tick of each node to the sink. It stops at the sink's first error, and returns
// that. A node that panics or hangs gives a [*Crash].
func Run(ctx context.Context, game *sim.Game, sc *sim.Scenario, options Options, sink recorder.Sink) error {
	if game.Rehearse != nil && options.Trace == nil {
		game.Rehearse(sc, func(standIn *sim.Game) error {
			return Run(ctx, standIn, sc, options, recorder.SinkFunc(func(*recorder.Entry) error { return nil }))
		})
	}
	return watched(ctx, game, func(w *watchdog) error {
		m, err := newMatch(game, sc, &options, w)
		if err != nil {
			return err
		}
		return m.run(ctx, func(p *peer) error { return sink.Write(p.pending) })
	})
}

// match is all the nodes of a scenario, and the links between them.
type match struct {
	options *Options
	// peers are the server, then the clients by name.
	peers  []*peer
	byName map[string]*peer
	events []sim.Event
	now    time.Duration
}

// peer is one node of a match, and that node's host.
type peer struct {
	machine
	match    *match
	schedule schedule
	// until is when its last tick must have started.
	until    time.Duration
	feed     feed
	controls controls
	// up and down are a client's link.
	up, down *link.Line
	seeds    chance.Source
	// pending is a tick that has run, and waits for the clock to reach its end.
	pending *recorder.Entry
}

func newMatch(game *sim.Game, sc *sim.Scenario, options *Options, w *watchdog) (*match, error) {
	settings, err := prepare(game, sc)
	if err != nil {
		return nil, err
	}
	names := nodeNames(sc)
	if err := checkNode(options.Node, names); err != nil {
		return nil, err
	}
	m := &match{options: options, byName: map[string]*peer{}, events: serverEvents(sc)}
	tickHz := game.Traits(settings).TickHz
	for _, name := range names {
		p := &peer{match: m, until: sc.Duration, feed: scriptFeed(nil), seeds: chance.Source(sc.Seed).WithName(name)}
		config := sim.NodeConfig{Name: name, Scenario: sc, Settings: settings, Host: p}
		p.machine = machine{game: game, config: config, keyframes: options.Keyframes, watchdog: w}
		if player := sc.Player(name); player == nil {
			p.schedule = newSchedule(sc.Server.Clock, tickHz, 1, 0)
		} else {
			p.schedule = newSchedule(player.Clock, tickHz, player.ClockRate, player.Join)
			p.until = min(p.until, cmp.Or(player.Leave, p.until))
			p.feed, p.controls = scriptFeed(player.Script), newControls(game.Inputs)
			p.up = link.New(player.Link.Up, sc.Seed, name, link.Up)
			p.down = link.New(player.Link.Down, sc.Seed, name, link.Down)
		}
		m.peers, m.byName[name] = append(m.peers, p), p
	}
	return m, nil
}

func nodeNames(sc *sim.Scenario) []string {
	names := []string{sim.ServerName}
	for i := range sc.Players {
		names = append(names, sc.Players[i].Name)
	}
	slices.Sort(names[1:])
	return names
}

func checkNode(name string, names []string) error {
	if name != "" && !slices.Contains(names, name) {
		return fmt.Errorf("there is no node %q, only %s", name, strings.Join(names, ", "))
	}
	return nil
}

// serverEvents returns, in order of time, the joins, then the scenario's events, then the leaves.
func serverEvents(sc *sim.Scenario) []sim.Event {
	var joins, leaves []sim.Event
	for _, name := range nodeNames(sc)[1:] {
		p := sc.Player(name)
		joins = append(joins, sim.Event{Time: p.Join, Entity: name, Kind: sim.Join, Vector: p.At})
		if p.Leave > 0 {
			leaves = append(leaves, sim.Event{Time: p.Leave, Entity: name, Kind: sim.Leave})
		}
	}
	events := slices.Concat(joins, sc.Events, leaves)
	slices.SortStableFunc(events, func(a, b sim.Event) int { return cmp.Compare(a.Time, b.Time) })
	return events
}

func (m *match) run(ctx context.Context, emit func(*peer) error) (err error) {
	defer func() {
		for _, p := range m.peers {
			err = cmp.Or(err, p.close())
		}
	}()
	// After a failure no new tick starts, but those that have run still come out.
	var failure error
	for m.advance() && !m.options.past(m.now) {
		if err := cmp.Or(ctx.Err(), m.flush(emit)); err != nil {
			return cmp.Or(failure, err)
		}
		if err := m.tickAll(); err != nil {
			for _, p := range m.peers {
				p.until = 0
			}
			if !errors.Is(err, errOutOfInput) {
				failure = err
			}
		}
	}
	return failure
}

var errOutOfInput = errors.New("out of input")

// advance moves the clock to the next time at which a tick ends or starts, if there is one.
func (m *match) advance() bool {
	more := false
	for _, p := range m.peers {
		if t := p.schedule.frame.Start; (p.pending != nil || t < p.until) && (!more || t < m.now) {
			m.now, more = t, true
		}
	}
	return more
}

func (m *match) flush(emit func(*peer) error) error {
	for _, p := range m.peers {
		if p.pending == nil || p.pending.Frame.End > m.now {
			continue
		}
		if m.options.wants(p.config.Name, p.pending.Frame) {
			if err := emit(p); err != nil {
				return err
			}
		}
		p.pending = nil
	}
	return nil
}

func (m *match) tickAll() error {
	for _, p := range m.peers {
		if frame := p.schedule.frame; frame.Start == m.now && frame.Start < p.until {
			if more, err := p.feed(frame.Start, &p.controls); err != nil || !more {
				return cmp.Or(err, errOutOfInput)
			}
			frame.Input = p.controls.sample()
			entry, err := p.tick(frame, m.options.traceFor(p.config.Name, frame), p.deliver)
			if err != nil {
				return err
			}
			p.pending = entry
			p.schedule.advance()
		}
	}
	return nil
}
