// Udp plays the reference game over UDP on loopback, each node in a process of its own, and records each live.
//
//	udp server                 prints its address, and ends when both players have left
//	udp -to ADDRESS a          plays as a; start another as b
//
// With -own, the processes use netcode of their own, and the server records only its calls on the mover.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/retick/retick/recorder/live"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

//go:embed match.toml
var matchFile []byte

const frameTime = time.Second / 60

// process is one node of the match, and what it was asked to do.
type process struct {
	name, server, dir  string
	own, lean, midJump bool
	frames             int
	delay              time.Duration

	match     *sim.Scenario
	net       *endpoint
	recording *live.Recording
}

func main() {
	var p process
	flag.StringVar(&p.server, "to", "", "the server's `address`, for a client")
	flag.StringVar(&p.dir, "dir", "recordings", "the `folder` to record into")
	flag.BoolVar(&p.own, "own", false, "use the example's own netcode, and record only the server's calls on the mover")
	flag.BoolVar(&p.lean, "lean", false, "keep hashes in place of rows and outgoing packets")
	flag.BoolVar(&p.midJump, "mid-jump", false, "start recording once a pawn is in the air")
	flag.IntVar(&p.frames, "frames", 300, "how many frames a client plays")
	flag.DurationVar(&p.delay, "delay", 40*time.Millisecond, "how long each packet is held before it is sent")
	flag.Parse()
	p.name = flag.Arg(0)
	if err := p.run(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func (p *process) run() (err error) {
	if p.match, err = scenario.Parse("match.toml", matchFile, reference.Game()); err != nil {
		return err
	}
	isServer := p.name == sim.ServerName
	if !isServer && (p.match.Player(p.name) == nil || p.server == "") {
		return errors.New("usage: udp [flags] server, or udp [flags] -to ADDRESS a|b")
	}
	if p.net, err = listen(p.match, p.delay); err != nil {
		return err
	}
	defer p.net.close()
	if isServer {
		fmt.Println(p.net.address())
	} else if err := p.net.join(p.server, p.name); err != nil {
		return err
	}
	switch {
	case isServer && p.own:
		return p.serveOwn()
	case isServer:
		return p.serve()
	case p.own:
		return p.playOwn()
	}
	return p.play()
}

// recordable is a [live.Node] or a [live.Calls].
type recordable interface {
	Record(live.Destination, live.Options) (*live.Recording, error)
}

// recordIfDue starts the recording: at once, or with -mid-jump once one of the latest rows is in the air.
func (p *process) recordIfDue(node recordable, latest []sim.Row) (err error) {
	airborne := slices.ContainsFunc(latest, func(r sim.Row) bool { return r.Role != sim.Simulated && r.Vel.Z > 0 && r.Pos.Z > 30 })
	if p.recording == nil && (airborne || !p.midJump) {
		p.recording, err = node.Record(live.Folder(p.dir, live.Keep{Bytes: 1 << 30}), live.Options{
			Lean: p.lean, RollAge: 10 * time.Minute, Labels: map[string]string{"node": p.name},
		})
	}
	return err
}

// loop calls tick 60 times a second by the wall clock, or as near as the system allows, until it is done.
func (p *process) loop(tick func(sim.Frame) (done bool, err error)) error {
	ticker := time.NewTicker(frameTime)
	defer ticker.Stop()
	frame := sim.Frame{End: time.Since(p.net.epoch)}
	for ; ; frame.Tick++ {
		<-ticker.C
		frame.Start, frame.End = frame.End, time.Since(p.net.epoch)
		frame.Dt = frame.End - frame.Start
		if done, err := tick(frame); done || err != nil {
			return err
		}
	}
}

// controls stands in for a player, who runs in a circle and jumps now and then.
func controls(frame int64) sim.Input {
	return sim.Input{Forward: 1, Yaw: float64(frame) * 0.7, Jump: frame%50 >= 25}
}
