package explain

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// The reasons for a correction.
const (
	ServerEvent   = "a server event"
	MovesLost     = "moves lost"
	AnotherPawn   = "another pawn"
	NotRestored   = "state not restored"
	DifferentCode = "different code or settings"
)

// Correction is one time that the server overruled a player, with what is needed to trace it.
type Correction struct {
	job.Correction
	Entity string
	// Seen is from when to when the server saw the event, the lost moves or the other pawn. Other reasons have no time.
	Seen *sim.Span
	// Applied is the client's row that applied it or, where there is none, the server's that issued it.
	Applied Place

	at time.Duration
	// afterTick and afterMove are those of the correction before.
	afterTick, afterMove int64
	// eventTick is that of the server event which is its reason, if one is.
	eventTick int64
}

// History is a player's rows, and what else is needed to account for its corrections.
type History struct {
	Entity string
	// Rows need only hold the server's.
	Rows lineup.Rows
	// Reach is how near, in cm, another pawn must come to be in the way on either side; zero if pawns don't collide.
	Reach float64
	// LosesState reports whether saving and restoring the game's state changes what follows. It may be nil.
	LosesState func(context.Context) (bool, error)
}

// Corrections lists each correction of the player with its reason.
func (c History) Corrections(ctx context.Context) ([]Correction, error) {
	l := reasons{History: c, list: []Correction{}, others: map[string]sim.Row{}}
	for row, err := range c.Rows {
		if err != nil {
			return nil, err
		}
		l.add(row)
	}
	if l.last == nil {
		return nil, fmt.Errorf("the server has no rows of a player %q that report corrections", c.Entity)
	}
	return l.finish(ctx)
}

func (l *reasons) finish(ctx context.Context) ([]Correction, error) {
	// Only a client that has been corrected before has restored any state.
	unexplained := func(k Correction) bool { return k.Reason == DifferentCode && k.Number > 1 }
	if l.LosesState == nil || !slices.ContainsFunc(l.list, unexplained) {
		return l.list, nil
	}
	loses, err := l.LosesState(ctx)
	for i, k := range l.list {
		if loses && unexplained(k) {
			l.list[i].Reason, l.list[i].Detail = NotRestored, "the game breaks the restore rule, so the last correction left something out"
		}
	}
	return l.list, err
}

// reasons gathers what has happened to a player on the server since its last correction.
type reasons struct {
	History
	list   []Correction
	last   *sim.Row
	others map[string]sim.Row

	event, near   string
	idle, dropped int64
	eventTick     int64
	// seen has the times at which each reason showed.
	seen map[string]*sim.Span
}

func (l *reasons) see(reason string, row *sim.Row) {
	if l.seen == nil {
		l.seen = map[string]*sim.Span{}
	}
	if l.seen[reason] == nil || reason == ServerEvent { // only the last event is named
		l.seen[reason] = &sim.Span{From: row.Time}
	}
	l.seen[reason].To = row.Time
}

func (l *reasons) add(row *sim.Row) {
	switch {
	case row.Role == sim.Authority && row.Entity != l.Entity && row.Has.All(sim.HasMove):
		l.others[row.Entity] = *row
	case row.Entity != l.Entity || !row.Has.All(sim.HasCorrection):
	case row.Role == sim.Authority:
		l.observe(row)
		if row.Correction != nil {
			l.close(row)
		}
		kept := *row
		l.last = &kept
	case row.Correction != nil:
		if i := slices.IndexFunc(l.list, func(c Correction) bool { return c.Number == row.Correction.Number }); i >= 0 {
			l.list[i].Size = min(vec(finding.Point(row.Correction.Error)).Len(), 1e300)
			l.list[i].Applied = Place{row.Node, row.Entity, row.Tick, row.Time}
		}
	}
}

var serverEvents = []sim.EventKind{sim.Teleport, sim.Impulse, sim.WeaponPenalty, sim.Fly, sim.Buff}

func (l *reasons) observe(row *sim.Row) {
	if l.last != nil && row.Dropped != l.last.Dropped {
		l.dropped += row.Dropped - l.last.Dropped
		l.see(MovesLost, row)
	}
	for _, n := range row.Events {
		switch {
		case isServerEvent(n):
			l.event, l.eventTick = string(n.Kind), row.Tick
			l.see(ServerEvent, row)
		case n.Kind == sim.Idle || n.Kind == sim.ClockHeld:
			l.idle++
			l.see(MovesLost, row)
		case n.Kind == sim.Bump:
			l.near = n.Other
			l.see(AnotherPawn, row)
		}
	}
	nearest := l.Reach
	for name, other := range l.others {
		// A client sees the others late, so one that has just left may still be in its way.
		const lingers = time.Second
		if d := other.Pos.Dist(row.Pos); row.Time-other.Time < lingers && (d < nearest || d == nearest && name < l.near) {
			l.near, nearest = name, d
			l.see(AnotherPawn, row)
		}
	}
}

func (l *reasons) close(row *sim.Row) {
	c := Correction{at: row.Time, afterTick: -1, Correction: job.Correction{
		Number: row.Correction.Number, Tick: row.Tick, Time: float64(row.Time) / 1e9, Pos: finding.Point(row.Pos),
		Move: row.Correction.Move, Size: min(vec(finding.Point(row.Correction.Error)).Len(), 1e300),
	}}
	if len(l.list) > 0 {
		c.afterTick, c.afterMove = l.list[len(l.list)-1].Tick, l.list[len(l.list)-1].Move
	}
	if c.Size == 0 && row.Cut && l.last != nil {
		c.Size = min(vec(c.Pos).Dist(vec(finding.Point(l.last.Pos))), 1e300)
	}
	switch {
	case l.event != "":
		c.Reason, c.Detail, c.eventTick = ServerEvent, l.event, l.eventTick
	case l.dropped > 0 || l.idle > 0:
		c.Reason, c.Detail = MovesLost, fmt.Sprintf("%d dropped, %d ticks without one", l.dropped, l.idle)
	case l.near != "":
		c.Reason, c.Detail = AnotherPawn, l.near
	default:
		c.Reason = DifferentCode
	}
	c.Entity, c.Seen, c.Applied = l.Entity, l.seen[c.Reason], Place{row.Node, row.Entity, row.Tick, row.Time}
	l.list, l.seen = append(l.list, c), nil
	l.event, l.near, l.idle, l.dropped = "", "", 0, 0
}
