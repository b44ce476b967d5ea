package process

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const protocolVersion = 1

// request is any line that a mover is sent. Points and lengths are in the mover's space.
type request struct {
	ID int64  `json:"id"`
	Op string `json:"op"`

	Protocol int `json:"protocol,omitzero"`

	Settings  map[string]json.RawMessage `json:"settings,omitzero"`
	Triangles json.RawMessage            `json:"triangles,omitzero"`
	Boxes     json.RawMessage            `json:"boxes,omitzero"`

	Pawn  string          `json:"pawn,omitzero"`
	Time  *float64        `json:"time,omitzero"`
	Kind  sim.EventKind   `json:"kind,omitzero"`
	At    *point          `json:"at,omitzero"`
	Push  *point          `json:"velocity,omitzero"`
	Value *float64        `json:"value,omitzero"`
	Buff  *buff           `json:"buff,omitzero"`
	State json.RawMessage `json:"state,omitzero"`

	Moves []move `json:"moves,omitzero"`
	Trace bool   `json:"trace,omitzero"`

	Numbers []float64 `json:"numbers,omitzero"`
}

// clone returns a copy that may be kept: a world uses its list of moves again.
func (r *request) clone() *request {
	kept := *r
	kept.Moves = slices.Clone(r.Moves)
	return &kept
}

type point [3]float64

type buff struct {
	Acceleration float64 `json:"acceleration"`
	Speed        float64 `json:"speed"`
	Seconds      float64 `json:"seconds"`
}

type move struct {
	Pawn string `json:"pawn"`
	controls
	Inputs map[string]json.RawMessage `json:"inputs,omitzero"`
	Others []neighbour                `json:"others,omitzero"`
}

// controls are the parts of a move that every mover gets.
type controls struct {
	Dt      float64 `json:"dt"`
	Time    float64 `json:"time"`
	Wish    point   `json:"wish"`
	Forward float64 `json:"forward"`
	Right   float64 `json:"right"`
	Yaw     float64 `json:"yaw"`
	Pitch   float64 `json:"pitch"`
	Jump    bool    `json:"jump"`
	Crouch  bool    `json:"crouch"`
	Walk    bool    `json:"walk"`
}

type neighbour struct {
	Pawn   string  `json:"pawn"`
	Pos    point   `json:"pos"`
	Height float64 `json:"height"`
}

func pointIn(space geom.Space, v geom.Vec3) point {
	x, y, z := space.To(v)
	return point{x, y, z}
}

func (p point) from(space geom.Space) geom.Vec3 { return space.From(p[0], p[1], p[2]) }

// axes is the mover's space for directions, which have no unit.
func (h *hello) axes() geom.Space {
	axes := h.space
	axes.Unit = 1
	return axes
}

func (h *hello) move(name string, m *sim.Move) move {
	in := &m.Input
	out := move{Pawn: name, controls: controls{
		Dt: m.Dt.Seconds(), Time: m.Time.Seconds(), Wish: pointIn(h.axes(), in.Wish()),
		Forward: in.Forward, Right: in.Right, Yaw: in.Yaw, Pitch: in.Pitch, Jump: in.Jump, Crouch: in.Crouch, Walk: in.Walk,
	}}
	if len(h.inputs) > 0 {
		out.Inputs = valuesOf(h.inputs, in.Extra.Number)
	}
	if h.accepts.Has(sim.SolidPawns) {
		out.Others = make([]neighbour, len(m.Others))
		for i, other := range m.Others {
			out.Others[i] = neighbour{other.Entity, pointIn(h.space, other.Pos), other.Height / h.space.Unit}
		}
	}
	return out
}

func (h *hello) event(e sim.Event) *request {
	req := &request{Op: "event", Pawn: e.Entity, Time: new(e.Time.Seconds()), Kind: e.Kind}
	switch e.Kind {
	case sim.Teleport:
		req.At = new(pointIn(h.space, e.Vector))
	case sim.Impulse:
		req.Push = new(pointIn(h.space, e.Vector))
	case sim.Buff:
		req.Buff = &buff{e.Buff.Acceleration, e.Buff.Speed, e.Buff.Duration.Seconds()}
	default:
		req.Value = &e.Value
	}
	return req
}

// valuesOf gives a switch as true or false, and anything else as a number.
func valuesOf(declared []sim.Setting, value func(name string) float64) map[string]json.RawMessage {
	values := make(map[string]json.RawMessage, len(declared))
	for _, s := range declared {
		if v := value(s.Name); s.Switch {
			values[s.Name] = strconv.AppendBool(nil, v != 0)
		} else {
			values[s.Name] = json.RawMessage(decimal(v))
		}
	}
	return values
}

// decimal returns the shortest text that reads back as the same bits.
func decimal(x float64) string { return sim.Number("", x).Value() }

// UnmarshalJSON refuses what the json package would pad or cut to three numbers.
func (p *point) UnmarshalJSON(text []byte) error {
	var v vector
	if err := v.UnmarshalJSON(text); err != nil {
		return err
	}
	if len(v) != len(p) || !v.in(geom.Space{}).IsFinite() {
		return fmt.Errorf("a point needs three finite numbers, not %s", clip(string(text)))
	}
	*p = point{float64(v[0]), float64(v[1]), float64(v[2])}
	return nil
}
