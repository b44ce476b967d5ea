package rows

import (
	"encoding/json"
	"math"
	"strconv"
	"time"

	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// AppendJSON appends a row as one JSON object, with no line ending.
func AppendJSON(dst []byte, r *sim.Row) []byte {
	j := jsonText(dst).raw("{")
	j = j.key("node").text(r.Node).key("tick").whole(r.Tick).key("time").seconds(r.Time)
	j = j.key("entity").text(r.Entity).key("role").text(string(r.Role)).key("pos").vec(r.Pos)
	return j.state(r).moves(r).happenings(r).raw("}")
}

// jsonText is JSON in the making.
type jsonText []byte

func (j jsonText) state(r *sim.Row) jsonText {
	if r.Has.All(sim.HasVel) {
		j = j.key("vel").vec(r.Vel)
	}
	if r.Has.All(sim.HasRot) {
		j = j.key("rot").numbers(r.Rot.X, r.Rot.Y, r.Rot.Z, r.Rot.W)
	}
	if r.Has.All(sim.HasMode) {
		j = j.key("mode").text(string(r.Mode))
	}
	if r.Base != "" {
		j = j.key("base").text(r.Base)
	}
	if r.Has.All(sim.HasShown) {
		j = j.key("shown").vec(r.Shown)
	}
	if r.Has.All(sim.HasSpin) {
		j = j.key("spin").vec(r.Spin)
	}
	if r.Has.All(sim.HasHeight) {
		j = j.key("height").number(r.Height)
	}
	if r.Has.All(sim.HasCap) {
		j = j.key("cap").number(r.Cap)
	}
	if r.Has.All(sim.HasBaseTime) {
		j = j.key("base_time").seconds(r.BaseTime)
	}
	if r.Has.All(sim.HasSync) {
		j = j.key("sync").text(r.Sync).key("error_time").number(r.ErrorTime)
	}
	return j
}

func (j jsonText) moves(r *sim.Row) jsonText {
	if r.Has.All(sim.HasInput) {
		j = j.key("input").input(&r.Input)
	}
	if r.Has.All(sim.HasMove) {
		j = j.key("move").whole(r.Move)
	}
	if r.Has.All(sim.HasRan) {
		j = j.key("ran").whole(r.Ran)
	}
	if r.Has.All(sim.HasDropped) {
		j = j.key("dropped").whole(r.Dropped)
	}
	if r.Has.All(sim.HasDt) {
		j = j.key("dt").seconds(r.Dt)
	}
	if r.Has.All(sim.HasCorrection) {
		j = j.key("correction").correction(r.Correction)
	}
	return j
}

func (j jsonText) happenings(r *sim.Row) jsonText {
	if r.Cut {
		j = j.key("cut").flag(true)
	}
	if len(r.Via) > 0 {
		j = j.key("via").raw("[")
		for _, point := range r.Via {
			j = j.comma().vec(point)
		}
		j = j.raw("]")
	}
	if len(r.Events) > 0 {
		j = j.key("events").raw("[")
		for _, notice := range r.Events {
			j = j.comma().notice(notice)
		}
		j = j.raw("]")
	}
	return j.extra(r.Extra)
}

func (j jsonText) input(in *sim.Input) jsonText {
	j = j.raw("{").key("forward").number(in.Forward).key("right").number(in.Right)
	j = j.key("yaw").number(in.Yaw).key("pitch").number(in.Pitch)
	j = j.key("jump").flag(in.Jump).key("crouch").flag(in.Crouch).key("walk").flag(in.Walk)
	return j.extra(in.Extra).raw("}")
}

func (j jsonText) correction(c *sim.Correction) jsonText {
	if c == nil {
		return j.raw("null")
	}
	return j.raw("{").key("number").whole(c.Number).key("move").whole(c.Move).key("error").vec(c.Error).raw("}")
}

func (j jsonText) notice(n sim.Notice) jsonText {
	j = j.raw("{").key("kind").text(string(n.Kind))
	if n.Other != "" {
		j = j.key("other").text(n.Other)
	}
	if n.Repeat {
		j = j.key("repeat").flag(true)
	}
	return j.raw("}")
}

func (j jsonText) extra(fields sim.Fields) jsonText {
	if len(fields) == 0 {
		return j
	}
	return j.key("extra").fields(fields)
}

func (j jsonText) fields(fields sim.Fields) jsonText {
	j = j.raw("{")
	for _, f := range fields {
		j = j.comma().text(f.Name).raw(":")
		switch {
		case !f.IsText:
			j = j.number(f.Number)
		case isNonFinite(f.Text):
			// An escape keeps text that only looks like such a number from being read as one.
			j = j.raw(`"\u00` + strconv.FormatInt(int64(f.Text[0]), 16) + f.Text[1:] + `"`)
		default:
			j = j.text(f.Text)
		}
	}
	return j.raw("}")
}

func isNonFinite(text string) bool { return text == "NaN" || text == "+Inf" || text == "-Inf" }

func (j jsonText) raw(text string) jsonText { return append(j, text...) }

func (j jsonText) comma() jsonText {
	if last := j[len(j)-1]; last == '{' || last == '[' {
		return j
	}
	return append(j, ',')
}

func (j jsonText) key(name string) jsonText         { return j.comma().raw(`"`).raw(name).raw(`":`) }
func (j jsonText) whole(n int64) jsonText           { return strconv.AppendInt(j, n, 10) }
func (j jsonText) flag(on bool) jsonText            { return strconv.AppendBool(j, on) }
func (j jsonText) seconds(t time.Duration) jsonText { return seconds.Append(j, t) }
func (j jsonText) vec(v geom.Vec3) jsonText         { return j.numbers(v.X, v.Y, v.Z) }

func (j jsonText) numbers(list ...float64) jsonText {
	j = j.raw("[")
	for _, x := range list {
		j = j.comma().number(x)
	}
	return j.raw("]")
}

func (j jsonText) number(x float64) jsonText {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(appendNumber(j.raw(`"`), x), '"')
	}
	return appendNumber(j, x)
}

// appendNumber writes what [sim.Field.Value] returns, without making a string.
func appendNumber(dst []byte, x float64) []byte {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

func (j jsonText) text(s string) jsonText {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			escaped, _ := json.Marshal(s) // a string always encodes
			return append(j, escaped...)
		}
	}
	return j.raw(`"`).raw(s).raw(`"`)
}
