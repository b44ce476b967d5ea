package process

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// reply is any answer, less what only hello has.
type reply struct {
	ID      int64           `json:"reply"`
	Error   string          `json:"error"`
	Pose    *pose           `json:"pose"`
	Poses   []pose          `json:"poses"`
	State   json.RawMessage `json:"state"`
	Numbers []number        `json:"numbers"`
	// strays are the keys that were passed over.
	strays []strayKey
}

type pose struct {
	Pos     vector   `json:"pos"`
	Vel     vector   `json:"vel"`
	Yaw     *number  `json:"yaw"`
	Mode    sim.Mode `json:"mode"`
	Base    string   `json:"base"`
	Height  number   `json:"height"`
	Cap     number   `json:"cap"`
	Extra   values   `json:"extra"`
	Via     []vector `json:"via"`
	Notices []struct {
		Kind  sim.EventKind `json:"kind"`
		Other string        `json:"other"`
	} `json:"notices"`
	Trace []struct {
		Step   string `json:"step"`
		Text   string `json:"text"`
		Values values `json:"values"`
	} `json:"trace"`
}

// maxValues bounds a pose's own fields, and maxWord its names, in bytes.
const maxValues, maxWord = 256, 64

// replyKey is what makes a line a reply.
var replyKey = regexp.MustCompile(`"reply"\s*:`)

// splitReply parts a line into log and reply. It can hold both, since a library may print half a line.
func splitReply(line []byte) (log, text []byte) {
	start := bytes.IndexByte(line, '{')
	if start < 0 || !replyKey.Match(line[start:]) {
		return line, nil
	}
	return line[:start], line[start:]
}

// stringOrNonFinite matches a JSON string, or what C, Python and others print for a number that isn't finite.
var stringOrNonFinite = regexp.MustCompile(`(?i)"(?:[^"\\]|\\.)*"|[-+]?(?:nan(?:\(\w*\))?|inf(?:inity)?)`)

func parseReply(text []byte) (*reply, error) {
	r, strays, err := decode[reply](text)
	r.strays = strays
	return r, err
}

// decode reads one JSON value, and lists the keys that it passed over. It looks for those only if there are any.
func decode[T any](text []byte) (*T, []strayKey, error) {
	v := new(T)
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	if strict.Decode(v) == nil && int(strict.InputOffset()) == len(text) {
		return v, nil, nil
	}
	v = new(T)
	err := json.Unmarshal(text, v)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		// A NaN is the mover's fault in movement, not in the protocol, and should reach the rules.
		text = stringOrNonFinite.ReplaceAllFunc(text, quoted)
		err = json.Unmarshal(text, v)
	}
	return v, strayKeys(text, reflect.TypeFor[T](), ""), plainWords(err)
}

func quoted(token []byte) []byte {
	if token[0] == '"' {
		return token
	}
	return strconv.AppendQuote(nil, string(token))
}

// plainWords rids an error of the json package of the names of Go types.
func plainWords(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q can't be a JSON %s", wrong.Field, clip(wrong.Value))
	}
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		return fmt.Errorf("not one line of valid JSON: %w", err)
	}
	if err != nil {
		return errors.New(clip(err.Error()))
	}
	return nil
}

// number also takes null, and strings such as "NaN" and "-inf", which is how JSON writers put what isn't finite.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	word, isString := string(text), text[0] == '"'
	if isString {
		word = strings.ToLower(strings.Trim(word, `"`))
	}
	if word == "null" || isString && strings.HasPrefix(strings.TrimLeft(word, "+-"), "nan") {
		*n = number(math.NaN())
		return nil
	}
	v, err := strconv.ParseFloat(word, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || isString && !math.IsInf(v, 0) {
		return &json.UnmarshalTypeError{Value: "value like " + string(text), Type: reflect.TypeFor[float64]()}
	}
	*n = number(v)
	return nil
}

type vector []number

// UnmarshalJSON spares the usual vector, three plain numbers, the cost of reflection.
func (v *vector) UnmarshalJSON(text []byte) error {
	if text[0] == '[' && bytes.Count(text, []byte(",")) == 2 {
		plain := make(vector, 0, 3)
		for part := range bytes.SplitSeq(text[1:len(text)-1], []byte(",")) {
			if x, err := strconv.ParseFloat(string(bytes.TrimSpace(part)), 64); err == nil {
				plain = append(plain, number(x))
			}
		}
		if *v = plain; len(plain) == 3 {
			return nil
		}
	}
	return json.Unmarshal(text, (*[]number)(v))
}

func (v vector) in(space geom.Space) geom.Vec3 {
	return space.From(float64(v[0]), float64(v[1]), float64(v[2]))
}

// values are named numbers, booleans and strings.
type values sim.Fields

func (v *values) UnmarshalJSON(text []byte) error {
	var raw map[string]json.RawMessage
	if err := json.Unmarshal(text, &raw); err != nil {
		return err
	}
	if len(raw) > maxValues {
		return fmt.Errorf("an object has %d values, and the limit is %d", len(raw), maxValues)
	}
	*v = nil
	for _, name := range slices.Sorted(maps.Keys(raw)) {
		field, ok := fieldOf(name, raw[name])
		if !ok || name == "" || len(name) > maxWord {
			return fmt.Errorf("%q must be a number, true, false or a string, with a name of 1 to %d bytes", name, maxWord)
		}
		*v = append(*v, field)
	}
	return nil
}

func fieldOf(name string, raw json.RawMessage) (sim.Field, bool) {
	var (
		n    number
		flag bool
		text string
	)
	switch {
	case n.UnmarshalJSON(raw) == nil:
		return sim.Number(name, float64(n)), true
	case json.Unmarshal(raw, &flag) == nil:
		return sim.Flag(name, flag), true
	}
	err := json.Unmarshal(raw, &text)
	return sim.Text(name, text), err == nil
}

// lastPose returns the pose that a request left its last pawn in.
func (r *reply) lastPose() *pose {
	if len(r.Poses) > 0 {
		return &r.Poses[len(r.Poses)-1]
	}
	return r.Pose
}

// checkReply says what is wrong with the reply to a request about pawns.
func (h *hello) checkReply(req *request, r *reply) (err error) {
	switch {
	case req.Op == "save" && r.State == nil:
		err = errors.New(`it has no "state"`)
	case req.Op == "save":
	case req.Op != "step":
		r.Poses, err = nil, h.checkPose(r.Pose)
	case len(r.Poses) != len(req.Moves):
		err = fmt.Errorf(`"poses" must have one entry for each move: %d, not %d`, len(req.Moves), len(r.Poses))
	default:
		for i := 0; i < len(r.Poses) && err == nil; i++ {
			err = h.checkPose(&r.Poses[i])
		}
	}
	if err != nil && len(r.strays) > 0 {
		return fmt.Errorf("%w; it has the %w", err, r.strays[0])
	}
	return cmp.Or(err, h.warnings.vetKeys(r.strays))
}

func (h *hello) checkPose(p *pose) error {
	if err := p.check(); err != nil {
		return err
	}
	return h.vetPose(p)
}

func (p *pose) check() error {
	notPoint := func(v vector) bool { return len(v) != 3 }
	switch {
	case p == nil:
		return errors.New(`it has no "pose"`)
	case notPoint(p.Pos) || notPoint(p.Vel):
		return errors.New(`a pose needs "pos" and "vel", of three numbers each`)
	case slices.ContainsFunc(p.Via, notPoint):
		return errors.New(`each point of "via" needs three numbers`)
	case len(p.Mode) > maxWord || len(p.Base) > maxWord:
		return fmt.Errorf(`"mode" and "base" may have at most %d bytes`, maxWord)
	case p.Height < 0 || p.Cap < 0:
		return errors.New(`"height" and "cap" can't be negative`)
	}
	for _, n := range p.Notices {
		if n.Kind == "" || len(n.Kind) > maxWord || len(n.Other) > maxWord {
			return fmt.Errorf(`a notice needs a "kind", and that and "other" may have at most %d bytes`, maxWord)
		}
	}
	return nil
}

// sameJSON reports whether two texts hold the same value, in whatever order of keys.
func sameJSON(a, b []byte) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
