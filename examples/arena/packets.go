package arena

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/wire"
)

const (
	// Other fighters' positions and velocities are sent with this many decimals, which is a step of wireStep cm.
	decimals, wireStep = 1, 0.1
	axisSteps          = 127
	angleBits          = 16
)

// command is one tick of a player's input, rounded as it is sent. Both sides step with these very numbers.
type command struct {
	Forward, Right int8
	Yaw, Pitch     uint16
	Jump, Fire     bool
	// View is the server's time at which the player saw the other fighters.
	View time.Duration
}

func commandOf(in sim.Input) command {
	axis := func(x float64) int8 { return int8(math.Round(max(-1, min(1, x)) * axisSteps)) }
	return command{
		Forward: axis(in.Forward), Right: axis(in.Right), Jump: in.Jump, Fire: in.Extra.On(fireInput),
		Yaw: uint16(wire.PackAngle(in.Yaw, angleBits)), Pitch: uint16(wire.PackAngle(in.Pitch, angleBits)),
	}
}

func (c command) input() sim.Input {
	return sim.Input{
		Forward: float64(c.Forward) / axisSteps, Right: float64(c.Right) / axisSteps, Jump: c.Jump,
		Yaw: wire.UnpackAngle(uint64(c.Yaw), angleBits), Pitch: wire.UnpackAngle(uint64(c.Pitch), angleBits),
		Extra: sim.Fields{sim.Flag(fireInput, c.Fire)},
	}
}

// writeCommands packs a client's unacknowledged commands, of which the first has the given number.
func writeCommands(w *wire.Writer, first int64, commands []command) {
	w.Int(first)
	w.Uint(uint64(len(commands)))
	for _, c := range commands {
		w.Bits(uint64(c.Forward), 8)
		w.Bits(uint64(c.Right), 8)
		w.Bits(uint64(c.Yaw), angleBits)
		w.Bits(uint64(c.Pitch), angleBits)
		w.Bool(c.Jump)
		if w.Bool(c.Fire); c.Fire {
			w.Int(int64(c.View))
		}
	}
}

func readCommands(packet []byte) (first int64, commands []command, ok bool) {
	r := wire.Open(packet)
	first = r.Int()
	for n := r.Uint(); n > 0 && r.OK(); n-- {
		c := command{
			Forward: int8(r.Bits(8)), Right: int8(r.Bits(8)), Yaw: uint16(r.Bits(angleBits)), Pitch: uint16(r.Bits(angleBits)),
			Jump: r.Bool(), Fire: r.Bool(),
		}
		if c.Fire {
			c.View = time.Duration(r.Int())
		}
		commands = append(commands, c)
	}
	return first, commands, r.OK()
}

// snapshot is the match at one time on the server, as one client is told of it.
type snapshot struct {
	Time time.Duration
	// Own is the client's fighter, exactly, after the command with the number Acked.
	Own   fighter
	Acked int64
	// Others are in order of name.
	Others []sighting
}

// sighting is another player's fighter.
type sighting struct {
	Name     string
	Pos, Vel geom.Vec3
	Yaw      float64
	Grounded bool
	// Teleports counts the jumps that must not be drawn as travel.
	Teleports uint8
}

func (s *snapshot) write(w *wire.Writer) {
	w.Int(int64(s.Time))
	w.Int(s.Acked)
	own := &s.Own
	for _, x := range [...]float64{own.Pos.X, own.Pos.Y, own.Pos.Z, own.Vel.X, own.Vel.Y, own.Vel.Z, own.Yaw} {
		w.Float(x)
	}
	w.Bool(own.Grounded)
	w.Bool(own.JumpHeld)
	w.Uint(uint64(own.Reload))
	w.Uint(uint64(len(s.Others)))
	for _, other := range s.Others {
		w.Text(other.Name)
		w.Vec(other.Pos, decimals)
		w.Vec(other.Vel, decimals)
		w.Bits(wire.PackAngle(other.Yaw, angleBits), angleBits)
		w.Bool(other.Grounded)
		w.Bits(uint64(other.Teleports), 8)
	}
}

func readSnapshot(packet []byte) (s snapshot, ok bool) {
	r := wire.Open(packet)
	exact := func() geom.Vec3 { return geom.V(r.Float(), r.Float(), r.Float()) }
	s.Time, s.Acked = time.Duration(r.Int()), r.Int()
	s.Own = fighter{Pos: exact(), Vel: exact(), Yaw: r.Float(), Grounded: r.Bool(), JumpHeld: r.Bool(), Reload: int(r.Uint())}
	for n := r.Uint(); n > 0 && r.OK(); n-- {
		s.Others = append(s.Others, sighting{
			Name: r.Text(), Pos: r.Vec(decimals), Vel: r.Vec(decimals), Yaw: wire.UnpackAngle(r.Bits(angleBits), angleBits),
			Grounded: r.Bool(), Teleports: uint8(r.Bits(8)),
		})
	}
	return s, r.OK()
}

// send seals a packet and hands it to the host.
func send(host sim.Host, peer string, w *wire.Writer) error {
	data, err := w.Seal()
	if err == nil {
		host.Send(sim.Packet{Peer: peer, Data: data})
	}
	w.Reset()
	return err
}
