package process

import (
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/retick/retick/sim"
)

// maxForecast bounds the moves that a match's forecast holds. A longer match has none.
const maxForecast = 100_000

// forecast has a plan for each node of a match. It is only a guess: a wrong one costs time, and changes no result.
type forecast struct {
	plans atomic.Pointer[map[string]*plan]
}

// plan is the requests that a node made of a stand-in for the mover.
type plan struct {
	requests []*request
	// steps finds a step request by its first move.
	steps map[stepKey]int
}

type stepKey struct {
	pawn  string
	time  float64
	moves int
}

func keyOf(req *request) stepKey {
	return stepKey{req.Moves[0].Pawn, req.Moves[0].Time, len(req.Moves)}
}

// from returns the planned steps that start with a request, if that was planned.
func (p *plan) from(req *request) []*request {
	if req.Op != "step" {
		return nil
	}
	if i, planned := p.steps[keyOf(req)]; planned && sameMoves(req, p.requests[i]) {
		return leadingSteps(p.requests[i:])
	}
	return nil
}

// rehearse is the game's Rehearse. Which moves a node runs follows from the scripts, clocks and links, and hardly at all
// from where the moves lead, so a glider in this process can stand in for the mover.
func (m *Mover) rehearse(sc *sim.Scenario, play func(*sim.Game) error) {
	if m.stepwise.Load() || m.hello.accepts.Has(sim.SolidPawns) && len(sc.Players) > 1 {
		return // a move among solid pawns says where the others are
	}
	plans, room := map[string]*plan{}, maxForecast
	standIn := newGame(m.hello, func(config sim.NodeConfig) (channel, error) {
		p := &plan{steps: map[stepKey]int{}}
		plans[config.Name] = p
		speed := m.hello.Limits["max_speed"].under(config.Settings)
		return &glider{plan: p, speed: speed, room: &room, pawns: map[string]point{}}, nil
	})
	if play(standIn) == nil {
		m.forecastOf(sc).plans.Store(&plans)
	}
}

func (m *Mover) forecastOf(sc *sim.Scenario) *forecast {
	return m.forecasts.Get(sc, func() *forecast { return new(forecast) })
}

// planOf returns nil if the node's match has not been rehearsed.
func (m *Mover) planOf(config sim.NodeConfig) *plan {
	if plans := m.forecastOf(config.Scenario).plans.Load(); plans != nil {
		return (*plans)[config.Name]
	}
	return nil
}

// glider is a channel that notes its requests. Its pawns move as their input asks, so that a server which misses moves
// corrects its client much as it will with the real mover.
type glider struct {
	*plan
	speed float64
	room  *int
	pawns map[string]point
}

var errTooLong = errors.New("the match is too long to forecast")

func (g *glider) call(req *request) (r *reply, err error) {
	if *g.room -= 1 + len(req.Moves); *g.room < 0 {
		return nil, errTooLong
	}
	r, at := new(reply), g.pawns[req.Pawn]
	switch {
	case req.Op == "step":
		if _, known := g.steps[keyOf(req)]; !known {
			g.steps[keyOf(req)] = len(g.requests)
		}
		r.Poses = g.glide(req.Moves)
	case req.Op == "save":
		r.State, err = json.Marshal(at)
	case req.Op == "restore":
		_ = json.Unmarshal(req.State, &at) // a recording has the real mover's states, and then any place will do
	case req.At != nil:
		at = *req.At
	}
	if req.Pawn != "" {
		g.pawns[req.Pawn], r.Pose = at, new(poseAt(at))
	}
	g.requests = append(g.requests, req.clone())
	return r, err
}

func (g *glider) glide(moves []move) []pose {
	poses := make([]pose, len(moves))
	for i, m := range moves {
		at := g.pawns[m.Pawn]
		for axis := range at {
			at[axis] += float64(m.Wish[axis] * g.speed * m.Dt)
		}
		g.pawns[m.Pawn], poses[i] = at, poseAt(at)
	}
	return poses
}

var still = vector{0, 0, 0}

func poseAt(at point) pose {
	return pose{Pos: vector{number(at[0]), number(at[1]), number(at[2])}, Vel: still}
}

func (*glider) close() error { return nil }
