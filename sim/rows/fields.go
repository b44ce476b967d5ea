package rows

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// setFields gives a row all but what identifies it, still in the log's own space.
func (r *record) setFields(row *sim.Row, o *Options) error {
	for _, first := range vectorSlots {
		if n := r.count(first, 3); n == 1 || n == 2 {
			return fmt.Errorf("%s needs x, y and z, and has only %d of them", vectorName(first), n)
		}
	}
	for s := firstFieldSlot; int(s) < len(r.cells); s++ {
		if !r.has(s) {
			continue
		}
		if err := r.setField(row, s, o); err != nil {
			return err
		}
	}
	if row.Extra, row.Input.Extra = r.extras, r.inputs; len(r.inputs) > 0 {
		row.Has |= sim.HasInput
	}
	return nil
}

func (r *record) setField(row *sim.Row, s slot, o *Options) (err error) {
	switch text, column := r.text(s), &rowfield.Columns[s-firstFieldSlot]; {
	case column.IsTime:
		t, err := r.time(s, o.TimePower)
		column.SetTime(row, t)
		return err
	case s == viaSlot:
		row.Via, err = parseVia(text)
	case s == eventsSlot && jsonList.MatchString(text):
		row.Events, err = parseEvents(text)
	case column.IsText:
		err = column.Set(row, sim.Text("", text))
	default:
		var number float64
		if number, err = r.number(s); err == nil {
			err = column.Set(row, sim.Number("", number))
		}
	}
	return err
}

func (r *record) time(s slot, power int) (time.Duration, error) {
	t, ok := seconds.ParseScaled(r.text(s), power)
	if !ok {
		return 0, fmt.Errorf("%s: %.40q is not a number of seconds; for other units, see --time-unit", slotNames[s], r.cells[s].text)
	}
	return t, nil
}

func parseVia(text string) (points []geom.Vec3, err error) {
	parts := appendParts(nil, text)
	for ; len(parts) >= 3; parts = parts[3:] {
		x, okX := parseNumber(parts[0].numeral)
		y, okY := parseNumber(parts[1].numeral)
		z, okZ := parseNumber(parts[2].numeral)
		if !okX || !okY || !okZ {
			break
		}
		points = append(points, geom.V(x, y, z))
	}
	if len(parts) > 0 {
		return nil, fmt.Errorf("via: %.60q is not a list of points", text)
	}
	return points, nil
}

// jsonList tells events in JSON from the short form that CSV has.
var jsonList = regexp.MustCompile(`^\[\s*[{"\]]`)

// parseEvents takes a list of notices, or of their kinds alone.
func parseEvents(text string) (notices []sim.Notice, err error) {
	if json.Unmarshal([]byte(text), &notices) == nil {
		return notices, nil
	}
	var kinds []sim.EventKind
	if json.Unmarshal([]byte(text), &kinds) != nil {
		return nil, fmt.Errorf(`events: %.60q is not a list such as [{"kind":"teleport"}]`, text)
	}
	notices = nil
	for _, kind := range kinds {
		notices = append(notices, sim.Notice{Kind: kind})
	}
	return notices, nil
}

var modeWords = map[string]sim.Mode{
	"walking": sim.Walking, "navwalking": sim.Walking, "navmeshwalking": sim.Walking, "falling": sim.Falling,
	"flying": sim.Flying, "swimming": sim.Swimming, "awake": sim.Awake, "asleep": sim.Asleep,
}

func (s *source) setMode(row *sim.Row) error {
	r := &s.record
	if !r.has(modeSlot) {
		if !r.has(groundedSlot) {
			return nil
		}
		grounded, err := r.number(groundedSlot)
		row.Has, row.Mode, s.seen.knownMode = row.Has|sim.HasMode, sim.OnGround(grounded != 0), true
		return err
	}
	chosen, isChosen := s.options.Modes[string(row.Mode)]
	if s.seen.modes.add(string(row.Mode), isChosen); isChosen {
		row.Mode = chosen
	}
	if known, ok := modeWords[bareWord(string(row.Mode), "move_")]; ok {
		row.Mode, s.seen.knownMode = known, true
	} else {
		s.seen.ownModes.add(string(row.Mode), false)
	}
	return nil
}

// bareWord turns the likes of "EMovementMode::MOVE_NavWalking" and "Navmesh Walking" into one word in lower case.
func bareWord(word, prefix string) string {
	return strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(word[strings.LastIndexByte(word, ':')+1:]), prefix), " ", "")
}

// setAngles makes a quaternion where the log has angles instead: roll first, then pitch, then yaw.
func (s *source) setAngles(row *sim.Row) error {
	r, o := &s.record, s.options
	// Which axis each of roll, pitch and yaw is about.
	axes := [3]slot{0, 1, 2}
	if o.Space.YUp {
		axes = [3]slot{2, 0, 1}
	}
	parts := r.count(rotSlot, 3)
	switch {
	case r.has(rotSlot+3) && parts < 3:
		return errors.New("rot has a w, so it needs x, y and z too")
	case r.has(rotSlot + 3):
		return nil
	case parts == 2, parts == 1 && !r.has(rotSlot+axes[2]):
		// These may as well be a mouse's look, with the yaw under x.
		s.passed.partAngles, row.Has, row.Rot = true, row.Has&^sim.HasRot, geom.Quat{}
		clear(r.cells[rotSlot:][:3])
		parts = 0
	}
	if parts == 0 && !r.has(yawSlot) {
		return nil
	}
	s.passed.bareAngles = s.passed.bareAngles || r.bareAngles && !o.Space.YUp
	row.Has, row.Rot = row.Has|sim.HasRot, geom.Quat{W: 1}
	for i, axis := range axes {
		from := rollSlot + slot(i)
		if r.has(rotSlot + axis) {
			from = rotSlot + axis
		}
		angle, err := r.number(from)
		if err != nil {
			return err
		}
		if !r.has(from) || !r.cells[from].use.degrees {
			angle = o.degrees(angle)
		}
		if o.Space.LeftHanded && !o.Space.YUp && i < 2 {
			angle = -angle // as Unreal counts roll and pitch
		}
		row.Rot = geom.AxisAngle([3]geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}}[axis], angle).Mul(row.Rot)
	}
	return nil
}
