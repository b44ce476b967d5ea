package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// Linked plays a recording's input, events and links through all its nodes together, with new packets. It always runs
// from the start, and stops where the recording does. It calls visit with each entry and its recorded counterpart,
// which is nil where a changed rate leaves none.
func Linked(ctx context.Context, game *sim.Game, rec recorder.Recording, options Options, visit func(recorded, got *recorder.Entry) error) error {
	if err := cmp.Or(checkGame(game, rec.Header()), CanLink(rec)); err != nil {
		return err
	}
	return watched(ctx, game, func(w *watchdog) error {
		m, err := newMatch(game, cmp.Or(options.Scenario, rec.Header().Scenario), &options, w)
		if err != nil {
			return err
		}
		logs := map[*peer]*cursor{}
		for _, p := range m.peers {
			logs[p] = openCursor(rec, p.config.Name, 0)
			defer logs[p].stop()
			p.feed = logs[p].feed()
		}
		return m.run(ctx, func(p *peer) error {
			recorded, frame := logs[p].entry, p.pending.Frame
			if recorded.Frame.Start != frame.Start || recorded.Frame.End != frame.End {
				recorded = nil
			}
			return visit(recorded, p.pending)
		})
	})
}

// CanLink returns why a recording can't be replayed linked, or nil: that needs every node, from the start, on one clock.
func CanLink(rec recorder.Recording) error {
	header := rec.Header()
	if !header.OneClock {
		return errors.New("linked replay needs one clock, and this was recorded live, each node on its own")
	}
	for _, node := range nodeNames(header.Scenario) {
		if !slices.Contains(header.Nodes, node) {
			return fmt.Errorf("linked replay needs every node, and %q was not recorded", node)
		}
		c := openCursor(rec, node, 0)
		err := c.err
		if c.entry != nil && c.entry.Frame.Tick > 0 {
			err = gapError(c.entry)
		}
		c.stop()
		if err != nil {
			return err
		}
	}
	return nil
}

func gapError(e *recorder.Entry) error {
	return fmt.Errorf("linked replay needs every tick, and those of node %q before %.3f s are missing", e.Node, e.Frame.Start.Seconds())
}

// feed takes input from the recorded frames, and leaves the cursor on the one during which the new tick starts.
func (c *cursor) feed() feed {
	taken := false
	return func(start time.Duration, controls *controls) (bool, error) {
		for ; c.entry != nil; c.advance() {
			if c.entry.AfterGap && c.entry.Frame.Tick > 0 {
				return false, gapError(c.entry)
			}
			if !taken && c.entry.Frame.Start <= start {
				input := c.entry.Frame.Input
				input.Extra = slices.Clone(input.Extra)
				controls.set(input)
				taken = true
			}
			if c.entry.Frame.End > start {
				return true, nil
			}
			taken = false
		}
		return false, c.err
	}
}
