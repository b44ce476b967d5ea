package scenario

import (
	"errors"
	"time"

	"github.com/retick/retick/sim"
)

// The limits of a scenario.
const (
	maxTime         = 7 * 24 * time.Hour
	maxDelay        = time.Minute
	maxCoordinate   = 1e8
	maxAngle        = 1e9
	maxSpin         = 36000
	maxHz           = 10000
	maxName         = 64
	maxStrayColumns = 64
	maxProse        = 4096

	maxPlayers     = 256
	maxBodies      = 256
	maxAttachments = 64
	maxMeshes      = 1024
	maxShapes      = 1 << 20
	maxMovingBoxes = 1024
	maxCorners     = 1024
	maxCornerWork  = 1 << 26
	// maxShortList is for the lists that are searched at every tick or packet, and maxLongList for the others.
	maxShortList = 1 << 16
	maxLongList  = 1 << 23

	// maxLoaded bounds the triangles, cues, probes and slots that all of a scenario's files hold together.
	maxLoaded      = 1 << 24
	maxLoadedBytes = 1 << 30
	// maxRows bounds the work of a match. An hour of 64 players at 60 Hz has 900 million.
	maxRows = 4e9
)

// checkWork refuses a match whose values are each in range, but which would never finish.
func checkWork(sc *sim.Scenario, traits sim.Traits) error {
	entities := float64(max(len(sc.Players)+len(sc.Bodies), 1))
	rows := float64(tickRate(sc.Server.Clock, traits) * entities * sc.Duration.Seconds())
	for i := range sc.Players {
		p, seen := &sc.Players[i], entities
		if p.Blind {
			seen = 1
		}
		end := sc.Duration
		if p.Leave != 0 {
			end = min(end, p.Leave)
		}
		rows += float64(tickRate(p.Clock, traits) * seen * max(end-p.Join, 0).Seconds())
	}
	if rows > maxRows {
		return faultf("seconds", "the match would have %.1f billion rows, and the limit is %v billion: "+
			"shorten it, lower the rates, or give players observes = false", rows/1e9, maxRows/1e9)
	}
	return nil
}

func tickRate(c sim.Clock, traits sim.Traits) float64 {
	switch {
	case len(c.Frames) > 0:
		var cycle float64
		for _, frame := range c.Frames {
			cycle += frame.Seconds()
		}
		return float64(len(c.Frames)) / cycle
	case c.Hz != 0:
		return c.Hz
	case traits.TickHz != 0:
		return traits.TickHz
	}
	return 60
}

// checkCornerWork bounds the time that cutting polygons into triangles takes, which grows as the square of their corners.
func checkCornerWork(polygons []sim.Polygon) error {
	work := 0
	return each("polygon", polygons, func(p *sim.Polygon) error {
		if work += len(p.Points) * len(p.Points); work > maxCornerWork {
			return errors.New("too many polygons with many corners; use a mesh")
		}
		return nil
	})
}
