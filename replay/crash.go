package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/retick/retick/sim"
)

// Crash is the error of a node that panicked, or whose tick never ended. A node that runs its code in another process
// may return one itself, and leave Node, Tick and Time to be filled in.
type Crash struct {
	Node string
	// Tick and Time are those that its rows would have had.
	Tick int64
	Time time.Duration
	// Hang tells a runaway loop from a panic.
	Hang bool
	// Message is the panic's value, and Stack where it happened.
	Message, Stack string
	// Process says that another process died or hung. Message then says how, and Stack is its last output.
	Process bool
}

func (c *Crash) Error() string {
	if c.Process {
		return fmt.Sprintf("node %q at tick %d (%.3f s): %s\n%s", c.Node, c.Tick, c.Time.Seconds(), c.Message, c.Stack)
	}
	what := "panicked"
	if c.Hang {
		what = "hung"
	}
	return fmt.Sprintf("node %q %s at tick %d (%.3f s): %s", c.Node, what, c.Tick, c.Time.Seconds(), c.Message)
}

// catch turns a node's panic into a Crash, and places one that the node returned. It must be deferred.
func catch(node string, frame sim.Frame, err *error) {
	if value := recover(); value != nil {
		*err = &Crash{Node: node, Tick: frame.Tick, Time: frame.End, Message: fmt.Sprint(value), Stack: string(debug.Stack())}
	} else if crash, ok := errors.AsType[*Crash](*err); ok && crash.Node == "" {
		placed := *crash
		placed.Node, placed.Tick, placed.Time = node, frame.Tick, frame.End
		*err = &placed
	}
}

const defaultTickLimit = 20 * time.Second

// watchdog gives up on a run that is stuck in the game's code. Go can't stop a goroutine, so that one is abandoned.
type watchdog struct {
	// calls is odd while the game's code runs, and negative once it has been given up on.
	calls atomic.Int64
	// inside is written only while calls is even.
	inside Crash
}

func (w *watchdog) enter(node string, frame sim.Frame) {
	if w != nil {
		w.inside.Node, w.inside.Tick, w.inside.Time = node, frame.Tick, frame.End
		w.calls.Add(1)
	}
}

func (w *watchdog) leave() {
	if w != nil && w.calls.Add(1) < 0 {
		runtime.Goexit() // the caller has moved on, and must hear no more from this run
	}
}

// watched calls run on a goroutine of its own, and returns early if that gets stuck.
func watched(ctx context.Context, game *sim.Game, run func(*watchdog) error) error {
	limit := cmp.Or(game.TickLimit, defaultTickLimit)
	if limit < 0 {
		return run(nil)
	}
	w, finished := new(watchdog), make(chan func() error, 1)
	go func() {
		// A panic or Goexit in the caller's own sink is handed back to the caller.
		outcome := func() error { runtime.Goexit(); return nil }
		defer func() {
			if value := recover(); value != nil {
				stack := debug.Stack()
				outcome = func() error { panic(fmt.Sprintf("%v\n\n%s", value, stack)) }
			}
			finished <- outcome
		}()
		err := run(w)
		outcome = func() error { return err }
	}()
	return w.wait(ctx, limit, finished)
}

// wait counts its own checks rather than reading the clock, so that a stop in a debugger is no hang.
func (w *watchdog) wait(ctx context.Context, limit time.Duration, finished <-chan func() error) error {
	const checks = 20
	ticker := time.NewTicker(max(limit/checks, time.Millisecond))
	defer ticker.Stop()
	for last, stuck := int64(0), 0; ; {
		select {
		case outcome := <-finished:
			return outcome()
		case <-ticker.C:
		}
		calls := w.calls.Load()
		if stuck++; calls != last || calls%2 == 0 {
			last, stuck = calls, 0
		}
		if (stuck >= checks || stuck > 0 && ctx.Err() != nil) && w.calls.CompareAndSwap(calls, -1<<62) {
			crash := w.inside
			crash.Hang, crash.Message = true, fmt.Sprintf("the tick was still running after %v", limit)
			return cmp.Or(ctx.Err(), error(&crash))
		}
	}
}
