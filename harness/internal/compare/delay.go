package compare

import (
	"context"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

const (
	// patience is how long an input has to show.
	patience = 2 * time.Second
	// visible is a difference that a player would see, in centimetres or degrees.
	visible = 1
)

// reaction is what a copy did just after its player's input first changed.
type reaction struct {
	watched bool
	start   time.Duration
	samples []sample
}

func (r *reaction) add(s sample) {
	if r.watched && r.start < s.time && s.time <= r.start+patience {
		r.samples = append(r.samples, s)
	}
}

// firstMove returns the time of the first cue, from some time on, that changes forward or right.
func firstMove(script []sim.Cue, from time.Duration) (time.Duration, bool) {
	var held sim.Input
	for _, cue := range script {
		if cue.Time >= from && (cue.Input.Forward != held.Forward || cue.Input.Right != held.Right) {
			return cue.Time, true
		}
		held = cue.Input
	}
	return 0, false
}

// inputDelay plays the match again without each player's first move, and times how long each copy takes to differ. So
// it needs nothing to be at rest, and isn't fooled by motion that would have happened anyway.
func (m *meter) inputDelay(ctx context.Context, game *sim.Game) (*float64, error) {
	waiting := map[copyID]*reaction{}
	without := *m.sc
	without.Players = slices.Clone(without.Players)
	var end time.Duration
	for _, f := range m.copies {
		if r, id := &f.reaction, (copyID{f.Node, f.Entity}); len(r.samples) > 0 {
			player := without.Player(m.moverOf(id).Name)
			player.Script = slices.DeleteFunc(slices.Clone(player.Script), func(c sim.Cue) bool { return c.Time >= r.start })
			waiting[id], end = r, max(end, r.start+patience)
		}
	}
	if len(waiting) == 0 {
		return nil, nil
	}
	var sum time.Duration
	count := 0
	err := replay.Run(ctx, game, &without, replay.Options{To: end}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for i := range e.Rows {
			row := &e.Rows[i]
			if id := (copyID{row.Node, row.Entity}); waiting[id] != nil && waiting[id].differs(sampleOf(row)) {
				sum, count = sum+row.Time-waiting[id].start, count+1
				delete(waiting, id)
			}
		}
		return nil
	}))
	if err != nil || count == 0 {
		return nil, err
	}
	return new(sum.Seconds() / float64(count)), nil
}

func (r *reaction) differs(other sample) bool {
	i := slices.IndexFunc(r.samples, func(s sample) bool { return s.time == other.time })
	return i >= 0 && max(r.samples[i].Pos.Dist(other.Pos), r.samples[i].turnTo(other.Pose).Len()) > visible
}
