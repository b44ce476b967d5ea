package replay

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// ScenarioOf returns a scenario that plays a recording's match. For one that can be linked it gives the same bits. For
// any other it is a likeness: each pawn joins, at rest, where it was first seen, and takes the input that its rows show.
// Of a recording of mover calls, it takes every move, each with its own length. retick's netcode then rounds the input
// to 8 bits an axis and 16 an angle, and each length to a microsecond.
func ScenarioOf(ctx context.Context, game *sim.Game, rec recorder.Recording) (*sim.Scenario, error) {
	header := rec.Header()
	sc := *header.Scenario
	sc.Players, sc.Bodies = slices.Clone(sc.Players), slices.Clone(sc.Bodies)
	for i := range sc.Players {
		sc.Players[i].Script = nil
	}
	if CanLink(rec) == nil {
		return &sc, takeScripts(ctx, &sc, rec)
	}
	l := likeness{header: header, sc: &sc, seen: map[string]bool{}}
	sc.Events, sc.Expects, sc.Duration, sc.CallsOnly, sc.MoverLevel = nil, nil, 0, false, ""
	if err := l.read(ctx, game, rec); err != nil {
		return nil, err
	}
	sc.Players = slices.DeleteFunc(sc.Players, func(p sim.Player) bool { return !l.seen[p.Name] })
	sc.Events = slices.DeleteFunc(sc.Events, func(e sim.Event) bool { return !l.seen[e.Entity] })
	if sc.Duration == 0 {
		return nil, errors.New("the recording has no ticks")
	}
	return &sc, nil
}

func takeScripts(ctx context.Context, sc *sim.Scenario, rec recorder.Recording) error {
	var end time.Duration
	for entry, err := range Entries(rec, Options{}) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if player := sc.Player(entry.Node); player != nil {
			cue(player, entry.Frame.Start, entry.Frame.Input)
		}
		end = entry.Frame.End
	}
	sc.Duration = min(sc.Duration, end)
	return nil
}

// cue adds an input to a script, if it is a change.
func cue(player *sim.Player, at time.Duration, input sim.Input) {
	var held sim.Input
	if n := len(player.Script); n > 0 {
		held = player.Script[n-1].Input
	}
	if !input.Equal(held) {
		input.Extra = slices.Clone(input.Extra)
		player.Script = append(player.Script, sim.Cue{Time: at, Input: input})
	}
}

// likeness builds a scenario from the view of the recording's first node, which is the server if that was recorded.
type likeness struct {
	header *recorder.Header
	sc     *sim.Scenario
	seen   map[string]bool
	// origin is the recorded time that becomes zero.
	origin time.Duration
}

func (l *likeness) read(ctx context.Context, game *sim.Game, rec recorder.Recording) error {
	if len(l.header.Nodes) == 0 {
		return nil
	}
	add := l.add
	if l.header.Scenario.CallsOnly {
		settings, err := prepare(game, l.sc)
		if err != nil {
			return err
		}
		calls := &callScripts{likeness: l, game: game, clocks: map[string]time.Duration{}}
		defer calls.finish(game.Traits(settings).TickHz > 0)
		add = calls.add
	}
	options := Options{Node: l.header.Nodes[0]}
	if l.header.Lean {
		return Isolated(ctx, game, rec, options, func(_, got *recorder.Entry) error { add(got); return nil })
	}
	for entry, err := range Entries(rec, options) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		add(entry)
	}
	return nil
}

// advance lengthens the scenario to hold an entry, and returns when that starts in it.
func (l *likeness) advance(entry *recorder.Entry) time.Duration {
	// Moving boxes and a scenario's links go by the match's clock, so with either it must stay as it was.
	timed := l.header.OneClock || slices.ContainsFunc(l.sc.Level.Boxes, func(b sim.Box) bool { return b.Moves() })
	if l.sc.Duration == 0 && !timed {
		l.origin = entry.Frame.Start
	}
	l.sc.Duration = entry.Frame.End - l.origin
	return entry.Frame.Start - l.origin
}

func (l *likeness) add(entry *recorder.Entry) {
	now := l.advance(entry)
	for _, call := range entry.Calls {
		if call.Event != nil {
			l.addEvent(*call.Event, now)
		}
	}
	for i := range entry.Rows {
		l.addRow(&entry.Rows[i], now)
	}
}

func (l *likeness) addEvent(event sim.Event, now time.Duration) {
	switch player := l.sc.Player(event.Entity); {
	case event.Kind == sim.Leave && player != nil && now > player.Join:
		player.Leave = now
	case event.Kind == sim.Join && l.seen[event.Entity]:
		player.Leave = 0
		l.sc.Events = append(l.sc.Events, sim.Event{Time: now, Entity: event.Entity, Kind: sim.Teleport, Vector: event.Vector})
	case event.Kind != sim.Join && event.Kind != sim.Leave:
		event.Time = now
		l.sc.Events = append(l.sc.Events, event)
	}
}

func (l *likeness) addRow(row *sim.Row, now time.Duration) {
	first := !l.seen[row.Entity]
	if i := slices.IndexFunc(l.sc.Bodies, func(b sim.Body) bool { return b.Name == row.Entity }); i >= 0 {
		if body := &l.sc.Bodies[i]; first {
			body.At, body.Velocity, body.Spin, body.Yaw = row.Pos, row.Vel, row.Spin, row.Rot.Yaw()
		}
		l.seen[row.Entity] = true
		return
	}
	if row.Role == sim.Simulated {
		return
	}
	if l.sc.Player(row.Entity) == nil {
		l.sc.Players = append(l.sc.Players, sim.Player{Name: row.Entity})
	}
	player := l.sc.Player(row.Entity)
	if first {
		l.seen[row.Entity], player.At, player.Join, player.Leave = true, row.Pos, now, 0
	}
	cue(player, now, row.Input)
}
