package shrink

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// SameCorrection returns the test for one of a player's corrections, counted from one, and the finding that stands for
// it. A candidate must correct that player for the same reason, in about the same direction and by about as much.
func SameCorrection(ctx context.Context, game *sim.Game, sc *sim.Scenario, player string, number int64) (Test, *sim.Finding, error) {
	if sc.Player(player) == nil {
		return nil, nil, fmt.Errorf("there is no player %q", player)
	}
	var want correction
	first := &correctionWatch{player: player, sought: func(c correction) bool {
		if c.number == number {
			want = c
		}
		return c.number == number
	}}
	found, err := first.run(ctx, game, sc)
	switch {
	case err != nil:
		return nil, nil, err
	case found == nil && want.number != 0:
		return nil, nil, fmt.Errorf("correction %d never reaches the client of %q", number, player)
	case found == nil:
		return nil, nil, fmt.Errorf("%q has no correction %d: it gets %d", player, number, first.issued)
	}
	return func(ctx context.Context, candidate *sim.Scenario) (*sim.Finding, error) {
		return (&correctionWatch{player: player, sought: want.like}).run(ctx, game, candidate)
	}, found, nil
}

// correction is one that the server issued.
type correction struct {
	number int64
	error  geom.Vec3
	reason string
}

func (c correction) like(other correction) bool {
	return c.reason == other.reason && c.error.Dist(other.error) <= c.error.Len()/4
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
			message := fmt.Sprintf("corrected by %.2f cm, for %s", w.chosen.error.Len(), w.chosen.reason)
			w.found = new(sim.Finding{Rule: "correction", Message: message}.At(row))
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
	c := correction{row.Correction.Number, row.Correction.Error, w.reason}
	if c.reason == "" {
		c.reason = "a wrong prediction"
	}
	w.issued, w.reason = w.issued+1, ""
	if w.sought(c) {
		w.chosen = &c
	}
}
