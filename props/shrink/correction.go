package shrink

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Correction shrinks a scenario to the smallest in which a player gets a correction like one of those that it got,
// counted from one: for the same reason, in about the same direction and by about as much. The result expects no
// correction from that moment on, so that running it shows the one that was kept.
func Correction(ctx context.Context, game *sim.Game, sc *sim.Scenario, player string, number int64, options Options) (*Result, error) {
	if sc.Player(player) == nil {
		return nil, fmt.Errorf("there is no player %q", player)
	}
	first := &correctionWatch{player: player, sought: func(c correction) bool { return c.number == number }}
	found, err := first.run(ctx, game, sc)
	switch {
	case err != nil:
		return nil, err
	case first.chosen == nil:
		return nil, fmt.Errorf("%q has no correction %d: it gets %d in all", player, number, first.issued)
	case found == nil:
		return nil, fmt.Errorf("correction %d never reaches the client of %q", number, player)
	}
	test := func(ctx context.Context, candidate *sim.Scenario) (*sim.Finding, error) {
		return (&correctionWatch{player: player, sought: first.chosen.like}).run(ctx, game, candidate)
	}
	r, err := run(ctx, game, sc, test, found, options)
	if err == nil {
		from := min(r.Finding.Time, r.Scenario.Duration).Truncate(time.Millisecond)
		r.Scenario.Expects = []sim.Expect{{Entity: player, From: from, Corrections: &sim.Range{}}}
	}
	return r, err
}

// correction is one that the server issued.
type correction struct {
	number int64
	error  geom.Vec3
	reason string
	// pull is how far it moved the pawn on its client, once it has got there.
	pull *geom.Vec3
}

// size is the server's error, or the client's for a correction that only delivers an event.
func (c correction) size() geom.Vec3 {
	if c.error == (geom.Vec3{}) && c.pull != nil {
		return *c.pull
	}
	return c.error
}

func (c correction) like(other correction) bool {
	return c.reason == other.reason && c.error.Dist(other.error) <= c.error.Len()/4 &&
		(other.pull == nil || other.size().Len() >= c.size().Len()*3/4)
}

// correctionWatch follows one player's rows until the correction sought, or a later one, has reached its client.
type correctionWatch struct {
	player string
	sought func(correction) bool

	issued, dropped int64
	// reason is the latest cause on the server's side since the last correction.
	reason string
	chosen *correction
	found  *sim.Finding
}

var errFound = errors.New("found")

func (w *correctionWatch) run(ctx context.Context, game *sim.Game, sc *sim.Scenario) (*sim.Finding, error) {
	if err := replay.Run(ctx, game, sc, replay.Options{}, w); !errors.Is(err, errFound) {
		return nil, err
	}
	return w.found, nil
}

func (w *correctionWatch) Write(e *recorder.Entry) error {
	for i := range e.Rows {
		switch row := &e.Rows[i]; {
		case row.Entity != w.player:
		case row.Role == sim.Authority && w.chosen == nil:
			w.onServer(row)
		case row.Role == sim.Autonomous && w.chosen != nil && row.Correction != nil && row.Correction.Number >= w.chosen.number:
			if w.chosen.pull = &row.Correction.Error; !w.sought(*w.chosen) {
				w.chosen = nil
				continue
			}
			message := fmt.Sprintf("corrected by %.2f cm, for %s", w.chosen.size().Len(), w.chosen.reason)
			w.found = new(sim.Finding{Rule: sim.RuleExpect, Kind: "corrections", Message: message}.At(row))
			return errFound
		}
	}
	return nil
}

var serverCauses = []sim.EventKind{sim.Teleport, sim.Impulse, sim.WeaponPenalty, sim.Fly, sim.Buff}

func (w *correctionWatch) onServer(row *sim.Row) {
	if row.Dropped > w.dropped {
		w.dropped, w.reason = row.Dropped, "lost time"
	}
	for _, notice := range row.Events {
		switch {
		case slices.Contains(serverCauses, notice.Kind):
			w.reason = "the event " + string(notice.Kind)
		case notice.Kind == sim.Idle || notice.Kind == sim.ClockHeld:
			w.reason = "lost time"
		}
	}
	if row.Correction == nil {
		return
	}
	c := correction{number: row.Correction.Number, error: row.Correction.Error, reason: w.reason}
	if c.reason == "" {
		c.reason = "a wrong prediction"
	}
	w.issued, w.reason = w.issued+1, ""
	if w.sought(c) {
		w.chosen = &c
	}
}
