package netcode

import (
	"slices"

	"github.com/retick/retick/sim"
)

// maxExits bounds a client's list of exits while no acknowledgement comes.
const maxExits = 64

// exit is an end-touch that a client has announced, in a move that the server has not yet confirmed.
type exit struct {
	Move    int64
	Trigger string
}

func isTouch(n sim.Notice) bool { return n.Kind == sim.BeginTouch || n.Kind == sim.EndTouch }

// touching returns the triggers that the client's own pawn is in, if the mover can tell.
func (c *client[W, S]) touching() []string {
	if c.mover.Touching == nil {
		return nil
	}
	return slices.Clone(c.mover.Touching(c.world, &c.Own.state))
}

// noteExits remembers the end-touches among notices that have just been raised.
func (c *client[W, S]) noteExits(notices []sim.Notice) {
	for _, n := range notices {
		if n.Kind == sim.EndTouch && !n.Repeat && c.mover.Touching != nil {
			c.Exits = append(c.Exits[max(0, len(c.Exits)+1-maxExits):], exit{c.Moves, n.Other})
		}
	}
}

// forgetExits drops the exits up to a move, which no later replay will go back over.
func (c *client[W, S]) forgetExits(move int64) {
	c.Exits = slices.DeleteFunc(c.Exits, func(e exit) bool { return e.Move <= move })
}

// reconcileTouches takes the notices of a replay, which are all marked as repeats, and makes fresh those that the player
// has not been told of. Before and after are the triggers that the pawn was in as predicted, and is in as corrected.
// Fresh touches then begin and end in turn, and a visit that the prediction had announced is not announced again.
func reconcileTouches(replayed []sim.Notice, exits []exit, before, after []string) []sim.Notice {
	triggers := slices.Concat(before, after)
	for _, n := range replayed {
		if isTouch(n) {
			triggers = append(triggers, n.Other)
		}
	}
	slices.Sort(triggers)
	var jumped []sim.Notice
	for _, trigger := range slices.Compact(triggers) {
		wasIn, isIn := slices.Contains(before, trigger), slices.Contains(after, trigger)
		// A visit has either ended or is still going on.
		announced := oneIf(wasIn) + countFunc(exits, func(e exit) bool { return e.Trigger == trigger })
		visits := oneIf(isIn) + countFunc(replayed, func(n sim.Notice) bool { return n.Kind == sim.EndTouch && n.Other == trigger })
		entries := max(visits-announced, oneIf(isIn && !wasIn))
		fresh := 2*entries + oneIf(wasIn) - oneIf(isIn)

		// The fresh touches are the replay's last ones.
		for i := len(replayed) - 1; i >= 0 && fresh > 0; i-- {
			if n := &replayed[i]; isTouch(*n) && n.Other == trigger {
				n.Repeat, fresh = false, fresh-1
			}
		}
		// Any that are left happened in the jump to the server's state, and so come first.
		for i := range fresh {
			n := sim.Notice{Kind: sim.BeginTouch, Other: trigger}
			if wasIn == (i%2 == 0) {
				n.Kind = sim.EndTouch
			}
			jumped = append(jumped, n)
		}
	}
	return append(jumped, replayed...)
}

func oneIf(ok bool) int {
	if ok {
		return 1
	}
	return 0
}

func countFunc[T any](list []T, match func(T) bool) (n int) {
	for _, v := range list {
		n += oneIf(match(v))
	}
	return n
}
