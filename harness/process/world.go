package process

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
)

// maxBatch keeps a request short, and the work that one time limit covers.
const maxBatch = 256

// world is one node's part of the mover. After its first failure it does nothing more, and the match ends with that tick.
type world struct {
	*hello
	channel channel
	err     error
	closed  bool
	level   *sim.Level
	// bases are those that poses have named so far.
	bases map[string]bool
	// moves have been announced but not sent, and poses have come back but not been asked for.
	moves []move
	poses []pose
}

// pawn is what is known on this side of a pawn whose state is in the process.
type pawn struct {
	name  string
	pose  sim.Pose
	extra sim.Fields
	world *world `retick:"-"`
}

// saved is a pawn's state, with the parts of its pose that the process need not keep.
type saved struct {
	State json.RawMessage `json:"state"`
	Yaw   float64         `json:"yaw"`
	Time  time.Duration   `json:"time"`
}

// newGame makes a game of a mover. Each node that needs a world gets its channel from connect.
func newGame(h *hello, connect func(sim.NodeConfig) (channel, error)) *sim.Game {
	mover := sim.Mover[*world, pawn]{
		Name: h.Name, Settings: h.settings, Inputs: h.inputs, Traits: h.traits,
		Spawn:    (*world).spawn,
		Announce: (*world).announce,
		Step:     (*world).step,
		Pose:     func(_ *world, p *pawn) sim.Pose { return p.pose },
		Events:   map[sim.EventKind]func(*world, *pawn, sim.Event){},
		Clone:    func(p *pawn) pawn { return *p },
		Encode:   func(p *pawn) ([]byte, error) { return p.world.save(p) },
		Decode:   func(data []byte, p *pawn) error { return p.world.restore(p, data) },
		Fields:   func(fields sim.Fields, p *pawn) sim.Fields { return append(fields, p.extra...) },
	}
	for _, kind := range h.Events {
		mover.Events[kind] = func(w *world, p *pawn, e sim.Event) { w.place(p, w.event(e)) }
	}
	game := netcode.NewGame(mover)
	game.TickLimit = -1 // each request has a limit of its own
	game.Warnings = h.warnings.list
	// NewWorld isn't told which node it is for, so each node gets a mover that knows.
	game.NewNode = func(config sim.NodeConfig) (sim.Node, error) {
		own := mover
		own.NewWorld = func(level *sim.Level, _ sim.Settings) (*world, error) {
			c, err := connect(config)
			return &world{hello: h, channel: c, level: level, bases: map[string]bool{}}, err
		}
		return netcode.NewGame(own).NewNode(config)
	}
	return game
}

// Err is how the netcode learns of a failure.
func (w *world) Err() error { return w.err }

// Close hands the process back.
func (w *world) Close() error {
	if w.closed {
		return nil
	}
	w.closed, w.err = true, cmp.Or(w.err, errors.New("the node has been closed"))
	return w.channel.close()
}

// NextMove is how the netcode hands over a move of a move log, just as the game made it. The next step sends that in
// place of its own, whose numbers have been through retick's units and clock.
func (w *world) NextMove(exact []byte) error {
	w.moves = append(w.moves[:0], move{})
	return plainWords(json.Unmarshal(exact, &w.moves[0]))
}

// call returns nil after a failure.
func (w *world) call(req *request) (r *reply) {
	if w.err == nil {
		r, w.err = w.channel.call(req)
	}
	if w.err != nil {
		return nil
	}
	return r
}

// place sends a request that is answered with the pawn's pose.
func (w *world) place(p *pawn, req *request) {
	if r := w.call(req); r != nil {
		w.take(p, r.Pose)
	}
}

func (w *world) take(p *pawn, from *pose) {
	w.vetBase(from.Base)
	to := &p.pose
	to.Pos, to.Vel, to.Mode, to.Base = from.Pos.in(w.space), from.Vel.in(w.space), from.Mode, from.Base
	to.Height, to.Cap = float64(float64(from.Height)*w.space.Unit), float64(float64(from.Cap)*w.space.Unit)
	if from.Yaw != nil {
		to.Yaw = float64(*from.Yaw)
	}
	p.extra = sim.Fields(from.Extra)
}

func (w *world) spawn(player *sim.Player) pawn {
	p := pawn{name: player.Name, world: w, pose: sim.Pose{Pos: player.At, BaseTime: player.Join}}
	w.place(&p, &request{Op: "spawn", Pawn: p.name, Time: new(player.Join.Seconds()), At: new(pointIn(w.space, player.At))})
	if player.WeaponPenalty != 0 && slices.Contains(w.Events, sim.WeaponPenalty) {
		w.place(&p, w.event(sim.Event{Time: player.Join, Entity: p.name, Kind: sim.WeaponPenalty, Value: player.WeaponPenalty}))
	} else if player.WeaponPenalty != 0 {
		w.warnings.addf(`a player's weapon_penalty has no effect, since the mover's "events" lacks it`)
	}
	return p
}

func (w *world) announce(p *pawn, m *sim.Move) { w.moves = append(w.moves, w.move(p.name, m)) }

func (w *world) step(p *pawn, m *sim.Move) {
	if len(w.poses) == 0 {
		if len(w.moves) == 0 {
			w.announce(p, m)
		}
		if w.sendMoves(m.Trace != nil); w.err != nil {
			return
		}
	}
	result := &w.poses[0]
	w.poses = w.poses[1:]
	p.pose.Yaw, p.pose.BaseTime = m.Input.Yaw, m.Time
	w.take(p, result)
	for _, v := range result.Via {
		m.Via = append(m.Via, v.in(w.space))
	}
	for _, n := range result.Notices {
		m.Notices = append(m.Notices, sim.Notice{Kind: n.Kind, Other: n.Other})
	}
	for _, line := range result.Trace {
		m.Trace.Note(line.Step, line.Text, line.Values...)
	}
}

func (w *world) sendMoves(trace bool) {
	batch := w.moves[:min(len(w.moves), maxBatch)]
	r := w.call(&request{Op: "step", Moves: batch, Trace: trace})
	w.moves = append(w.moves[:0], w.moves[len(batch):]...)
	if r != nil {
		w.poses = r.Poses
	}
}

func (w *world) save(p *pawn) ([]byte, error) {
	if !w.Save {
		return nil, w.cannotSave()
	}
	r := w.call(&request{Op: "save", Pawn: p.name})
	if r == nil {
		return nil, w.err
	}
	yaw := p.pose.Yaw
	if math.IsNaN(yaw * 0) {
		yaw = 0 // JSON can't hold it, and the finite rule has seen it
	}
	return json.Marshal(saved{r.State, yaw, p.pose.BaseTime})
}

func (w *world) restore(p *pawn, data []byte) error {
	if !w.Save {
		return w.cannotSave()
	}
	var s saved
	if err := json.Unmarshal(data, &s); err != nil || s.State == nil {
		return errors.New("the saved state is not that of a mover in another process")
	}
	p.pose.Yaw, p.pose.BaseTime = s.Yaw, s.Time
	w.place(p, &request{Op: "restore", Pawn: p.name, State: s.State})
	return w.err
}

func (h *hello) cannotSave() error {
	return fmt.Errorf("mover %q can't save and restore: %w", h.Name, errors.ErrUnsupported)
}
