package collide

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

type listedCrowd []Actor

func (c listedCrowd) Len() int          { return len(c) }
func (c listedCrowd) Actor(i int) Actor { return c[i] }

func (c listedCrowd) AppendNear(dst []int, region geom.Bounds) []int {
	for i := range c {
		if c[i].bounds().Overlaps(region) {
			dst = append(dst, i)
		}
	}
	return dst
}

func TestACrowdBlocksAsItsListOfActorsDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	var actors listedCrowd
	for i := range 100 {
		actors = append(actors, Actor{strconv.Itoa(i), Capsule{randomPoint(r, 600).Flat(), radius, height}})
	}
	listed, lazy := NewScene(&sim.Level{}), NewScene(&sim.Level{})
	listed.SetActors(actors)
	lazy.SetCrowd(actors)
	c, hits := &Capsule{Radius: radius, Height: height}, 0
	for range 2000 {
		move := randomPoint(r, 30)
		var want, got Hit
		blocked := listed.Sweep(&want, c, move, skin)
		if lazy.Sweep(&got, c, move, skin) != blocked || got.Fraction != want.Fraction || blocked && got.Shape() != want.Shape() {
			t.Fatalf("from %v by %v: got %+v, want %+v", c.Feet, move, got, want)
		}
		if c.Feet = c.Feet.Add(move.Flat()); blocked {
			hits++
		}
	}
	if hits < 100 {
		t.Errorf("only %d sweeps met an actor", hits)
	}
}
