package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/retick/retick/internal/cputime"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/pawn"
)

// crowd is retick's contestant.
type crowd struct {
	*workload
	mover          sim.Mover[*pawn.World, pawn.State]
	world          *pawn.World
	players        [pawns]sim.Player
	starts, states [pawns]pawn.State
	move           sim.Move

	metres   float64
	grounded int
}

func newCrowd(w *workload) (c *crowd, err error) {
	c = &crowd{workload: w, mover: pawn.Mover()}
	if c.world, err = c.mover.NewWorld(w.level(), nil); err != nil {
		return nil, err
	}
	for i := range c.players {
		c.players[i] = sim.Player{Name: strconv.Itoa(i), At: w.head.Spawns[i]}
		c.starts[i] = c.mover.Spawn(c.world, &c.players[i])
	}
	return c, nil
}

func (c *crowd) run() {
	c.states, c.metres, c.grounded = c.starts, 0, 0
	for tick := range ticks {
		for i, order := range &c.head.Orders[tick] {
			c.step(i, order)
		}
	}
}

func (c *crowd) step(i int, o order) {
	m, state := &c.move, &c.states[i]
	m.Player, m.Dt, m.Via, m.Notices = &c.players[i], time.Second/hz, m.Via[:0], m.Notices[:0]
	m.Input = sim.Input{Forward: 1, Yaw: float64(o.Yaw), Jump: o.Jump != 0}
	before := c.mover.Pose(c.world, state).Pos
	c.mover.Step(c.world, state, m)
	after := c.mover.Pose(c.world, state)
	c.metres += after.Pos.Sub(before).Flat().Len() / 100
	if after.Mode == sim.Walking {
		c.grounded++
	}
	if after.Pos.Z < c.head.Abyss {
		*state = c.starts[i]
	}
}

// playFile times a first run, as the peers do, and counts the allocations of a second, once the buffers have grown.
func playFile(path string) error {
	w, err := readWorkload(path)
	if err != nil {
		return err
	}
	c, err := newCrowd(w)
	if err != nil {
		return err
	}
	// With one thread and nothing left to scavenge, the runtime allocates nothing of its own.
	runtime.GOMAXPROCS(1)
	debug.FreeOSMemory()
	start := cputime.Used()
	c.run()
	spent := cputime.Used() - start

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	c.run()
	runtime.ReadMemStats(&after)
	_, err = fmt.Println(spent.Seconds(), c.metres, c.grounded, after.Mallocs-before.Mallocs)
	return err
}
