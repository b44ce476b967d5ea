package rowfield

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// AppendJSON appends a row as one JSON object.
func AppendJSON(dst []byte, r *sim.Row) []byte {
	j := jsonText(dst).raw("{").key("node").text(r.Node)
	j = strconv.AppendInt(j.key("tick"), r.Tick, 10)
	j = seconds.Append(j.key("time"), r.Time)
	j = j.key("entity").text(r.Entity).key("role").text(string(r.Role))
	for i := range jsonOrder {
		if f := &jsonOrder[i]; r.Has.All(f.needs) && (f.empty == nil || !f.empty(r)) {
			j = f.json(j.key(f.name), r)
		}
	}
	return j.raw("}")
}

// jsonOrder is the table's, but with via before events, as JSON rows have always had them.
var jsonOrder = func() []field {
	order, last := slices.Clone(table), len(released)-1
	order[last-1], order[last] = order[last], order[last-1]
	return order
}()

// AppendObject appends a game's own fields as a JSON object.
func AppendObject(dst []byte, fields sim.Fields) []byte { return jsonText(dst).fields(fields) }

// jsonText is JSON in the making.
type jsonText []byte

func (j jsonText) notice(n sim.Notice) jsonText {
	j = j.raw("{").key("kind").text(string(n.Kind))
	if n.Other != "" {
		j = j.key("other").text(n.Other)
	}
	if n.Repeat {
		j = j.key("repeat").raw("true")
	}
	return j.raw("}")
}

func (j jsonText) fields(fields sim.Fields) jsonText {
	j = j.raw("{")
	for _, f := range fields {
		j = j.comma().text(f.Name).raw(":")
		switch {
		case !f.IsText:
			j = j.number(f.Number)
		case IsNonFinite(f.Text):
			// An escape keeps text that only looks like such a number from being read as one.
			j = j.raw(`"\u00` + strconv.FormatInt(int64(f.Text[0]), 16) + f.Text[1:] + `"`)
		default:
			j = j.text(f.Text)
		}
	}
	return j.raw("}")
}

// IsNonFinite reports whether a JSON string stands for a number that JSON has no way to write.
func IsNonFinite(text string) bool { return text == "NaN" || text == "+Inf" || text == "-Inf" }

func (j jsonText) raw(text string) jsonText { return append(j, text...) }

func (j jsonText) comma() jsonText {
	if last := j[len(j)-1]; last == '{' || last == '[' {
		return j
	}
	return append(j, ',')
}

func (j jsonText) key(name string) jsonText { return j.comma().raw(`"`).raw(name).raw(`":`) }
func (j jsonText) vec(v geom.Vec3) jsonText { return j.numbers(v.X, v.Y, v.Z) }

func (j jsonText) numbers(list ...float64) jsonText {
	j = j.raw("[")
	for _, x := range list {
		j = j.comma().number(x)
	}
	return j.raw("]")
}

func (j jsonText) number(x float64) jsonText {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(AppendNumber(j.raw(`"`), x), '"')
	}
	return AppendNumber(j, x)
}

// AppendNumber writes what [sim.Field.Value] returns, without making a string.
func AppendNumber(dst []byte, x float64) []byte {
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
