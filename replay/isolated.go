package replay

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// Isolated feeds each node the frames, events and packets that it recorded, starting from the last keyframe before
// Options.From. It calls visit with each recorded entry and what the node did this time, and goes on past differences.
// It refuses a change to the wire, the rates or the links, which recorded packets could not follow.
func Isolated(ctx context.Context, game *sim.Game, rec recorder.Recording, options Options, visit func(recorded, got *recorder.Entry) error) error {
	header := rec.Header()
	sc := cmp.Or(options.Scenario, header.Scenario)
	if err := checkGame(game, header); err != nil {
		return err
	}
	settings, err := prepare(game, sc)
	if err != nil {
		return err
	}
	if change := cmp.Or(wireChange(game, header, settings), matchChange(header.Scenario, sc)); change != "" {
		return fmt.Errorf("isolated replay feeds the recorded packets, so it can't follow a change to %s: replay it linked", change)
	}
	if game.Rehearse != nil && options.Trace == nil && sc.CallsOnly {
		game.Rehearse(sc, func(standIn *sim.Game) error {
			return Isolated(ctx, standIn, rec, options, func(_, _ *recorder.Entry) error { return nil })
		})
	}
	return watched(ctx, game, func(w *watchdog) error {
		i := isolation{game: game, scenario: sc, options: &options, watchdog: w, solos: map[string]*Solo{}}
		return i.run(ctx, rec, visit)
	})
}

type isolation struct {
	game     *sim.Game
	scenario *sim.Scenario
	options  *Options
	watchdog *watchdog
	solos    map[string]*Solo
}

func (i *isolation) run(ctx context.Context, rec recorder.Recording, visit func(recorded, got *recorder.Entry) error) (err error) {
	defer func() {
		for _, node := range rec.Header().Nodes {
			if solo := i.solos[node]; solo != nil {
				err = cmp.Or(err, solo.Close())
			}
		}
	}()
	for recorded, err := range merged(rec, i.options) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		got, err := i.play(recorded)
		if err == nil && i.options.wants(recorded.Node, recorded.Frame) {
			err = visit(recorded, got)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (i *isolation) play(recorded *recorder.Entry) (_ *recorder.Entry, err error) {
	solo, started := i.solos[recorded.Node]
	if !started {
		if solo, err = NewSolo(i.game, i.scenario, recorded.Node); err != nil {
			return nil, err
		}
		solo.machine.watchdog, solo.machine.keyframes = i.watchdog, i.options.Keyframes
		i.solos[recorded.Node] = solo
	}
	resumes := recorded.AfterGap || !started && recorded.Frame.Tick > 0
	if resumes {
		if recorded.Keyframe == nil {
			return nil, fmt.Errorf("node %q has no keyframe to start from at tick %d", recorded.Node, recorded.Frame.Tick)
		}
		if err := solo.Restore(recorded); err != nil {
			return nil, fmt.Errorf("starting from a keyframe: %w", err)
		}
	}
	got, err := solo.PlayTraced(recorded, i.options.traceFor(recorded.Node, recorded.Frame))
	if err == nil && resumes && got.Keyframe == nil {
		got.Keyframe = recorded.Keyframe // so that what comes out can be played again in its turn
	}
	return got, err
}

// wireChange names what has changed in the meaning of packets, if anything.
func wireChange(game *sim.Game, header *recorder.Header, settings sim.Settings) string {
	if header.Scenario.CallsOnly {
		return "" // calls on a mover crossed no wire
	}
	if game.Wire != header.Wire {
		return fmt.Sprintf("the wire version (%d then, %d now)", header.Wire, game.Wire)
	}
	for _, s := range game.Settings {
		then, known := header.Scenario.Tuning[s.Name]
		if !known {
			then, known = header.Defaults[s.Name]
		}
		if s.Wire && known && then != settings[s.Name] {
			return fmt.Sprintf("%s (%v then, %v now)", s.Name, then, settings[s.Name])
		}
	}
	return ""
}

// matchChange names a change to something that reaches the nodes only through their logs, if there is one.
func matchChange(then, now *sim.Scenario) string {
	switch {
	case then == now:
		return ""
	case !reflect.DeepEqual(then.Server, now.Server):
		return "the server's rates"
	case then.Duration != now.Duration:
		return "the length of the match"
	case then.Seed != now.Seed || then.CounterStart != now.CounterStart:
		return "the seed or the counters"
	case len(then.Players) != len(now.Players) || !reflect.DeepEqual(then.Events, now.Events):
		return "the players or the events"
	}
	for i := range then.Players {
		switch a, b := &then.Players[i], &now.Players[i]; {
		case !reflect.DeepEqual(a.Link, b.Link):
			return fmt.Sprintf("the link of %q", a.Name)
		case !reflect.DeepEqual(a.Clock, b.Clock) || a.ClockRate != b.ClockRate:
			return fmt.Sprintf("the rate of %q", a.Name)
		case a.At != b.At || a.Join != b.Join || a.Leave != b.Leave:
			return fmt.Sprintf("where or when %q plays", a.Name)
		}
	}
	return ""
}
