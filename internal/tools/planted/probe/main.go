// Command probe is the reference game, the rules and the fuzzer, and nothing else, so that it is quick to build with
// each planted bug. Its argument is a [planted.Request], and it prints a [planted.Reply].
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/internal/tools/planted"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

func main() {
	debug.SetGCPercent(800) // the heap is a few megabytes, and collecting it often is most of the waste
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "probe:", err)
		os.Exit(1)
	}
}

type probe struct {
	planted.Request
	game *sim.Game
}

func run(ctx context.Context, args []string) error {
	p := probe{game: reference.Game()}
	if len(args) != 1 || json.Unmarshal([]byte(args[0]), &p.Request) != nil {
		return errors.New("the one argument is a request, as JSON")
	}
	task := map[planted.Task]func(context.Context) (planted.Reply, error){
		planted.Search: p.search, planted.Judge: p.judge, planted.Digest: p.digest,
	}[p.Task]
	if task == nil {
		return fmt.Errorf("there is no task %q", p.Task)
	}
	reply, err := task(ctx)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(reply)
}

func (p probe) search(ctx context.Context) (reply planted.Reply, err error) {
	var asked *sim.Scenario
	var sound planted.Reply
	var soundErr error
	shared := func(sc *sim.Scenario, _ sim.Finding) bool {
		if sc != asked && soundErr == nil {
			asked = sc
			if sound, soundErr = p.askSound(ctx, sc); len(sound.Broken) > 0 {
				reply.Shared++
			}
		}
		return len(sound.Broken) > 0
	}
	result, err := fuzz.Run(ctx, p.game, fuzz.Options{
		Seed: p.Seed, Cases: p.Cases, Only: p.Only, AllRules: true, StopAtFirst: true, NoShrink: !p.Shrink, Workers: 1, Ignore: shared,
		Steer: p.Steer,
	})
	if err = errors.Join(err, soundErr); err != nil {
		return reply, err
	}
	if reply.Cases = result.Cases; len(result.Groups) == 0 {
		return reply, nil
	}
	g := result.Groups[0]
	reply.Signature, reply.Message = g.Finding.Signature(), g.Finding.Message
	reply.Shapes, reply.Seconds = len(g.Scenario.Level.Boxes)+len(g.Scenario.Level.Polygons), g.Scenario.Duration.Seconds()
	return reply, scenario.Save(p.File, g.Scenario, p.game)
}

func (p probe) askSound(ctx context.Context, sc *sim.Scenario) (planted.Reply, error) {
	if p.Sound == "" {
		return planted.Reply{}, nil
	}
	if err := scenario.Save(p.File, sc, p.game); err != nil {
		return planted.Reply{}, err
	}
	return planted.Ask(ctx, p.Sound, planted.Request{Task: planted.Judge, File: p.File, Only: p.Only})
}

func (p probe) judge(ctx context.Context) (reply planted.Reply, err error) {
	sc, err := scenario.Load(p.File, p.game)
	if err != nil {
		return reply, err
	}
	report, err := props.Run(ctx, p.game, sc, props.Options{AllRules: true, Only: p.Only})
	if err != nil {
		return reply, err
	}
	for _, f := range report.Findings {
		reply.Broken = append(reply.Broken, f.Rule)
	}
	return reply, nil
}

// digest plays the cases of a search with no rules.
func (p probe) digest(ctx context.Context) (reply planted.Reply, err error) {
	scenarios, err := fuzz.Scenarios(p.game, nil)
	if err != nil {
		return reply, err
	}
	for number := range p.Cases {
		var sum chance.Source
		sc := scenarios.Example(int(chance.Source(p.Seed).With(uint64(number))))
		err := replay.Run(ctx, p.game, sc, replay.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
			d := recorder.DigestOf(e)
			sum = sum.With(uint64(d.Rows)<<32 | uint64(d.Extra))
			return nil
		}))
		if _, crashed := errors.AsType[*replay.Crash](err); err != nil && !crashed {
			return reply, err
		}
		reply.Digests = append(reply.Digests, uint64(sum))
	}
	return reply, nil
}
