package process

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"time"

	"github.com/retick/retick/internal/movercall"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const (
	// maxLogTime is a week, the longest match.
	maxLogTime = 7 * 24 * 3600
	// maxLogPawns is the most players that a match has.
	maxLogPawns = 256
)

// playback turns the lines of a move log into the entries of a recording. It makes the logged calls on a real server,
// and stands in for that server's mover with the logged answers. So the rows are built by the code that builds a
// replay's, and differ only where the mover does.
//
// A tick holds at most one move of each pawn, so with one pawn, tick N is move N.
type playback struct {
	*hello
	tap   *recorder.Tap
	pawns map[string]*loggedPawn
	names map[string]bool
	// pose answers the call that is being made.
	pose  *pose
	frame sim.Frame
	// open says that the tick has calls, and moves counts those that are moves.
	open  bool
	moves int
}

type loggedPawn struct {
	clock    time.Duration
	yaw      float64
	pos, vel geom.Vec3
	// lastTick is that of its latest move, and state is set from a save until its next.
	lastTick int64
	state    json.RawMessage
}

// play yields the ticks that follow the head.
func (log *MoveLog) play(lines *logLines) iter.Seq2[*recorder.Entry, error] {
	return func(yield func(*recorder.Entry, error) bool) {
		p := &playback{hello: log.hello, pawns: map[string]*loggedPawn{}, names: map[string]bool{}}
		game := newGame(log.hello, func(sim.NodeConfig) (channel, error) { return p, nil })
		sc := &sim.Scenario{CallsOnly: true, Level: log.header.Scenario.Level}
		var err error
		p.tap, err = recorder.NewTap(game, sim.NodeConfig{Name: sim.ServerName, Scenario: sc, Settings: log.settings})
		for err == nil {
			var line *logLine
			line, err = lines.next()
			if p.moves > 0 && (errors.Is(err, io.EOF) || err == nil && p.endsTick(line)) {
				if entry, err := p.tick(); !yield(entry, lines.at(err)) || err != nil {
					return
				}
			}
			if err == nil {
				err = p.take(line)
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, lines.at(err))
		}
	}
}

func (p *playback) endsTick(line *logLine) bool {
	name := cmp.Or(line.Set, line.Leave)
	if line.Move != nil {
		name = line.Move.Pawn
	}
	pawn := p.pawns[name]
	return line.Save != "" || pawn != nil && pawn.lastTick == p.frame.Tick
}

func (p *playback) tick() (*recorder.Entry, error) {
	f := p.frame
	f.End = max(f.End, f.Start+1)
	f.Dt = f.End - f.Start
	p.frame, p.open, p.moves = sim.Frame{Tick: f.Tick + 1, Start: f.End, End: f.End}, false, 0
	return p.tap.Tick(f)
}

func (p *playback) take(line *logLine) error {
	name := cmp.Or(line.Set, line.Save, line.Leave)
	if line.Move != nil {
		name = line.Move.Pawn
	}
	pawn := p.pawns[name]
	switch {
	case line.Level != nil:
		return errors.New("a move log has one level: start another file for the next")
	case name == "":
		return errors.New(`a line needs "move" with its "pawn", or the pawn's name as "set", "save" or "leave"`)
	case pawn == nil && line.Set == "":
		return fmt.Errorf(`the pawn %.64q has had no "set", which gives its first state`, name)
	case line.State == nil && (line.Set != "" || line.Save != ""):
		return errors.New(`the line needs a "state"`)
	case line.Save != "":
		pawn.state = line.State
		return nil
	}
	if err := p.begin(); err != nil {
		return err
	}
	if line.Leave != "" {
		delete(p.pawns, name)
		return p.tap.Apply(sim.Event{Time: p.frame.End, Entity: name, Kind: sim.Leave})
	}
	if err := p.checkPose(line.Pose); err != nil {
		return err
	}
	if p.pose = line.Pose; line.Move != nil {
		return p.step(pawn, line.Move)
	}
	return p.set(name, line.State)
}

// begin opens a tick, with a keyframe if every pawn has just been saved.
func (p *playback) begin() error {
	whole := !p.open && len(p.pawns) > 0
	for _, pawn := range p.pawns {
		whole = whole && pawn.state != nil
	}
	if p.open = true; whole {
		return p.tap.Keyframe()
	}
	return nil
}

// set seats a pawn that is new, and gives it a state that did not come from a move.
func (p *playback) set(name string, state json.RawMessage) error {
	pos, vel := p.pose.Pos.in(p.space), p.pose.Vel.in(p.space)
	pawn := p.pawns[name]
	if pawn == nil {
		if p.names[name] = true; len(p.names) > maxLogPawns {
			return fmt.Errorf("a move log has at most %d pawns", maxLogPawns)
		}
		pawn = &loggedPawn{clock: p.frame.Start, pos: pos, lastTick: -1}
		p.pawns[name] = pawn
		if err := p.tap.Apply(sim.Event{Time: pawn.clock, Entity: name, Kind: sim.Join, Vector: pos}); err != nil {
			return err
		}
	}
	data, err := json.Marshal(saved{state, pawn.yaw, pawn.clock})
	if err == nil {
		data, err = json.Marshal(data) // as the netcode wraps a mover's own encoding
	}
	p.receive(name, movercall.Call{Kind: movercall.Set, State: data, Pos: pos, Moved: pos != pawn.pos, Kick: vel.Sub(pawn.vel)})
	pawn.pos, pawn.vel, pawn.state = pos, vel, nil
	return err
}

func (p *playback) step(pawn *loggedPawn, m *move) error {
	if !(m.Dt >= 0 && m.Time >= 0 && m.Dt+max(m.Time, pawn.clock.Seconds()) <= maxLogTime) {
		return errors.New(`a move's "dt" and "time" are seconds, the latter since the match began, from 0 to a week`)
	}
	input, err := p.inputOf(m)
	if err != nil {
		return err
	}
	// A game that gives no time still needs its ticks in order.
	dt, end := duration(m.Dt), duration(m.Time)
	if end == 0 {
		end = pawn.clock + dt
	}
	if p.frame.Tick == 0 && p.moves == 0 {
		p.frame.Start = max(end-dt, 0)
	}
	p.frame.End = max(p.frame.End, end)
	p.moves++
	*pawn = loggedPawn{clock: end, yaw: input.Yaw, pos: p.pose.Pos.in(p.space), vel: p.pose.Vel.in(p.space), lastTick: p.frame.Tick}

	call := movercall.Call{Kind: movercall.Step, Input: input, Dt: dt, Time: end}
	for _, o := range m.Others {
		call.Others = append(call.Others, movercall.Other{Neighbour: sim.Neighbour{
			Entity: o.Pawn, Pos: o.Pos.from(p.space), Height: float64(o.Height * p.space.Unit),
		}})
	}
	exact, err := json.Marshal(m)
	p.receive(m.Pawn, movercall.Call{Kind: movercall.Exact, State: exact})
	p.receive(m.Pawn, call)
	return err
}

// inputOf returns the input that the rules are told of. A game fills in either the wish or the sticks, whichever its
// step reads, and the wish counts if it has both.
func (p *playback) inputOf(m *move) (in sim.Input, err error) {
	in = sim.Input{Forward: m.Forward, Right: m.Right, Yaw: m.Yaw, Pitch: m.Pitch, Jump: m.Jump, Crouch: m.Crouch, Walk: m.Walk}
	if wish := m.Wish.from(p.axes()).Flat().Limit(1); wish != (geom.Vec3{}) && wish.Dist(in.Wish()) > 1e-6 {
		if in.Yaw == 0 {
			in.Yaw = geom.Atan2(wish.Y, wish.X)
		}
		ahead := wish.Turn(-in.Yaw)
		in.Forward, in.Right = ahead.X, 0-ahead.Y
	}
	in.Forward, in.Right = max(-1, min(1, in.Forward)), max(-1, min(1, in.Right))
	in.Extra, err = readValues("inputs", p.inputs, m.Inputs)
	return in, err
}

func (p *playback) receive(pawn string, call movercall.Call) {
	p.tap.Receive(sim.Packet{Peer: pawn, Data: call.Append(nil)})
}

func (p *playback) call(req *request) (*reply, error) {
	if req.Op == "save" {
		return &reply{State: p.pawns[req.Pawn].state}, nil
	}
	return &reply{Pose: p.pose, Poses: []pose{*p.pose}}, nil
}

func (*playback) close() error { return nil }

func duration(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }
