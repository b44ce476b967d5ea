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

// world is one node's process. After its first failure it does nothing more, and the match ends with that tick.
type world struct {
	*hello
	pool    *pool
	program *program
	err     error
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

func newGame(h *hello, p *pool) *sim.Game {
	mover := sim.Mover[*world, pawn]{
		Name: h.Name, Settings: h.settings, Inputs: h.inputs, Traits: h.traits,
		NewWorld: func(level *sim.Level, settings sim.Settings) (*world, error) { return newWorld(h, p, level, settings) },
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
	return game
}

func newWorld(h *hello, p *pool, level *sim.Level, settings sim.Settings) (*world, error) {
	loaded, err := h.load(level, settings)
	if err != nil {
		return nil, err
	}
	prog, err := p.take(loaded)
	if err != nil {
		return nil, err
	}
	return &world{hello: h, pool: p, program: prog, level: level, bases: map[string]bool{}}, nil
}

// Err is how the netcode learns of a failure.
func (w *world) Err() error { return w.err }

// Close hands the process back, unless a failure has ended it.
func (w *world) Close() error {
	if w.err != nil {
		return nil
	}
	w.err = errors.New("the node has been closed")
	return w.pool.give(w.program)
}

// call returns nil after a failure. check says what is wrong with a reply.
func (w *world) call(req *request, check func(*reply) error) *reply {
	if w.err != nil {
		return nil
	}
	line, r, err := w.program.call(req, w.pool.options.StepLimit)
	if err == nil {
		if err = check(r); err != nil && len(r.strays) > 0 {
			err = fmt.Errorf("%w; it has the %w", err, r.strays[0])
		}
		if err = cmp.Or(err, w.warnings.vetKeys(r.strays)); err == nil {
			return r
		}
		w.program.log.add(line)
		err = w.program.reject(req.Op, err)
	}
	w.err = err
	return nil
}

// place sends a request that is answered with the pawn's pose.
func (w *world) place(p *pawn, req *request) {
	if r := w.call(req, func(r *reply) error { return w.checkPose(r.Pose) }); r != nil {
		w.take(p, r.Pose)
	}
}

func (w *world) checkPose(p *pose) error {
	if err := p.check(); err != nil {
		return err
	}
	w.vetBase(p.Base)
	return w.vetPose(p)
}

func (w *world) take(p *pawn, from *pose) {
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
	r := w.call(&request{Op: "step", Moves: batch, Trace: trace}, func(r *reply) (err error) {
		if len(r.Poses) != len(batch) {
			return fmt.Errorf(`"poses" must have one entry for each move: %d, not %d`, len(batch), len(r.Poses))
		}
		for i := 0; i < len(batch) && err == nil; i++ {
			err = w.checkPose(&r.Poses[i])
		}
		return err
	})
	w.moves = append(w.moves[:0], w.moves[len(batch):]...)
	if r != nil {
		w.poses = r.Poses
	}
}

func (w *world) save(p *pawn) ([]byte, error) {
	if !w.Save {
		return nil, w.cannotSave()
	}
	r := w.call(&request{Op: "save", Pawn: p.name}, func(r *reply) error {
		if r.State == nil {
			return errors.New(`it has no "state"`)
		}
		return nil
	})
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
