package pawn

import (
	"math"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// coast runs the story's pose on as a proxy.
func (s *story) coast(seconds float64) *story {
	for range int(math.Round(seconds * s.hz)) {
		stepProxy(s.world, &s.Pose, s.nextMove(idle))
	}
	return s
}

func TestAProxyBrakesUnlessItsAccelerationIsLarge(t *testing.T) {
	for accel, want := range map[float64]float64{0: 500 * (1 - 8.0/50), 400: 500 * (1 - 8.0/50), 401: 500 + 401.0/50, 9000: 600} {
		s := on(boxes(ground), 50).start(t, accel)
		s.Vel, s.Accel = geom.V(500, 0, 0), geom.V(accel, 0, 0)
		s.near("speed", s.coast(0.02).Vel.X, want, 1e-9)
		s.near("x", s.Pos.X, want/50, 1e-9)
	}
}

func TestAProxyStepsSlidesAndFallsAsAWalkerDoes(t *testing.T) {
	for _, ledge := range []float64{35, 36} {
		for _, hz := range rates {
			s := on(boxes(ground, box(200, -5000, 0, 900, 5000, ledge)), hz).start(t, ledge).run(0.2, sim.Input{Forward: 1, Yaw: 30}).coast(1)
			if ledge == 35 {
				s.standsAt(35)
				s.coast(2).standsAt(0)
				continue
			}
			s.standsAt(0)
			s.near("x", s.Pos.X, 200-radius-skin, 0.01)
			s.expect(s.Pos.Y > 250, "it did not slide")
		}
	}
}

func TestAProxyKeepsAJumpAndTheServersGap(t *testing.T) {
	s := on(boxes(ground), 20).start(t).run(0.05, sim.Input{Jump: true}).coast(0.35)
	s.near("z", s.Pos.Z, gap+420*0.4-gravity*0.4*0.4/2, 1e-6)
	s.coast(1).standsAt(0)
	s.Pos.Z = 1.95
	s.near("z at rest", s.coast(1).Pos.Z, 1.95, 0)
}

func TestAProxyCatchesUpWithItsBase(t *testing.T) {
	s := on(boxes(moving(deck, geom.V(100, 0, 300))), 50).start(t).run(1, idle)
	s.now += 200 * time.Millisecond
	s.near("distance from its place on the deck", s.coast(0.02).Pos.Dist(geom.V(122, 0, 366+gap)), 0, 1e-6)
}
