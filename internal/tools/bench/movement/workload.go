package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sort"

	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/mesh"
)

const pawns, ticks, hz = 64, 3600, 60

// workload is in centimetres with Z up. Its file is head, then the triangles, little-endian, as peers/workload.h reads it.
type workload struct {
	head struct {
		Triangles float64
		// Abyss is the height under which a pawn has left the level, and starts again.
		Abyss  float64
		Spawns [pawns]geom.Vec3
		Orders [ticks][pawns]order
	}
	triangles []geom.Triangle
}

// order is what one pawn is told in one tick.
type order struct{ Yaw, Jump float32 }

func writeWorkload(path, level string, scale float64) error {
	loaded, err := mesh.Load(level, geom.Space{YUp: true, Unit: scale})
	if err != nil {
		return err
	}
	w := &workload{triangles: loaded.Triangles}
	w.centre()
	random := rand.New(rand.NewPCG(1, 2))
	if err := w.scatter(random); err != nil {
		return fmt.Errorf("%s: %w", level, err)
	}
	w.steer(random)
	return atomicfile.Write(path, func(out io.Writer) error {
		return errors.Join(binary.Write(out, binary.LittleEndian, &w.head), binary.Write(out, binary.LittleEndian, w.triangles))
	})
}

func readWorkload(path string) (*workload, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	w, in := &workload{}, bufio.NewReader(file)
	if err := binary.Read(in, binary.LittleEndian, &w.head); err != nil {
		return nil, err
	}
	w.triangles = make([]geom.Triangle, int(w.head.Triangles))
	return w, binary.Read(in, binary.LittleEndian, w.triangles)
}

func (w *workload) level() *sim.Level {
	return &sim.Level{Meshes: []sim.Mesh{{Triangles: w.triangles}}}
}

// centre moves the level to the origin, where peers that use float32 are at their best.
func (w *workload) centre() {
	bounds := w.triangles[0].Bounds()
	for _, t := range w.triangles {
		bounds = bounds.Union(t.Bounds())
	}
	for i := range w.triangles {
		for k := range w.triangles[i] {
			w.triangles[i][k] = w.triangles[i][k].Sub(bounds.Centre())
		}
	}
	w.head.Triangles, w.head.Abyss = float64(len(w.triangles)), bounds.Min.Z-bounds.Centre().Z-100
}

// scatter puts the pawns just over gentle, upward faces, chosen by area, where they have room.
func (w *workload) scatter(random *rand.Rand) error {
	areas, total := make([]float64, len(w.triangles)), 0.0
	for i, t := range w.triangles {
		if t.Normal().Z > 0.9 {
			total += t.Area()
		}
		areas[i] = total
	}
	scene, placed := collide.NewScene(w.level()), 0
	for try := 0; placed < pawns; try++ {
		if try == 1000*pawns || total == 0 {
			return errors.New("found no floor with room to stand on")
		}
		t := w.triangles[sort.SearchFloat64s(areas, total*random.Float64())]
		feet := t[0].Lerp(t[1].Lerp(t[2], random.Float64()), random.Float64()).Add(geom.V(0, 0, 20))
		if len(scene.Contacts(nil, &collide.Capsule{Feet: feet, Radius: 34, Height: 176}, 10)) == 0 {
			w.head.Spawns[placed] = feet
			placed++
		}
	}
	return nil
}

// steer gives each pawn a new heading every 0.5 to 2 s, and a jump with one heading in four.
func (w *workload) steer(random *rand.Rand) {
	for pawn := range pawns {
		var yaw float32
		for tick, next := 0, 0; tick < ticks; tick++ {
			if tick == next {
				yaw, next = 360*random.Float32(), tick+hz/2+random.IntN(hz*3/2)
				if random.IntN(4) == 0 {
					w.head.Orders[tick][pawn].Jump = 1
				}
			}
			w.head.Orders[tick][pawn].Yaw = yaw
		}
	}
}
