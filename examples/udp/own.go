package main

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/retick/retick/recorder/live"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/pawn"
	"github.com/retick/retick/sim/reference"
)

// command is all of this netcode: a client sends each move, with where it ended. A real one would be answered.
type command struct {
	Input sim.Input
	Dt    time.Duration
	Ended geom.Vec3
}

var mover = pawn.Mover()

func (p *process) newWorld() (*pawn.World, error) {
	settings, err := reference.Game().Resolve(p.match.Tuning)
	if err != nil {
		return nil, err
	}
	return mover.NewWorld(p.match.Level, settings)
}

// serveOwn owns its world and its states. The lines that name calls are all that recording asks of it.
func (p *process) serveOwn() error {
	world, err := p.newWorld()
	if err != nil {
		return err
	}
	calls, err := live.NewCalls(mover, world, p.match)
	if err != nil {
		return err
	}
	states := map[string]*pawn.State{}
	var latest []sim.Row
	err = p.loop(func(frame sim.Frame) (bool, error) {
		err := p.recordIfDue(calls, latest)
		for m := range p.net.messages() {
			var c command
			switch {
			case m.event == sim.Join:
				states[m.Peer] = new(mover.Spawn(world, p.match.Player(m.Peer)))
			case m.event == sim.Leave:
				calls.Leave(m.Peer)
			case json.Unmarshal(m.Data, &c) == nil && c.Dt > 0 && c.Dt <= longestMove:
				calls.Step(m.Peer, states[m.Peer], &sim.Move{Input: c.Input, Dt: c.Dt})
				calls.Claim(m.Peer, c.Ended)
				pose := mover.Pose(world, states[m.Peer])
				latest = []sim.Row{{Pos: pose.Pos, Vel: pose.Vel}}
			}
		}
		return p.net.deserted(), errors.Join(err, calls.EndTick(frame.End))
	})
	return errors.Join(err, calls.Close())
}

const longestMove = 100 * time.Millisecond

func (p *process) playOwn() error {
	world, err := p.newWorld()
	if err != nil {
		return err
	}
	player := p.match.Player(p.name)
	state := mover.Spawn(world, player)
	return p.loop(func(frame sim.Frame) (bool, error) {
		move := sim.Move{Player: player, Input: controls(frame.Tick), Dt: min(frame.Dt, longestMove)}
		mover.Step(world, &state, &move)
		data, err := json.Marshal(command{move.Input, move.Dt, mover.Pose(world, &state).Pos})
		p.net.send(sim.Packet{Peer: sim.ServerName, Data: data})
		return frame.Tick+1 >= int64(p.frames), err
	})
}
