package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// amount is a number, or the name of the setting that gives one.
type amount struct {
	number  float64
	setting string
	null    bool
}

func (a *amount) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &a.setting)
	}
	a.null = text[0] == 'n'
	return json.Unmarshal(text, &a.number)
}

func (a amount) isZero() bool { return a.number == 0 && a.setting == "" }

func (a amount) under(settings sim.Settings) float64 {
	if a.setting != "" {
		return settings[a.setting]
	}
	return a.number
}

// lengths are the limits that are measured in the mover's unit.
func lengths(t *sim.Traits) map[string]*float64 {
	return map[string]*float64{
		"radius": &t.Shape.Radius, "height": &t.Shape.Height, "crouch_height": &t.Shape.CrouchHeight,
		"max_speed": &t.MaxSpeed, "fly_speed": &t.FlySpeed, "swim_speed": &t.SwimSpeed, "jump_speed": &t.JumpSpeed,
		"gravity": &t.Gravity, "terminal_speed": &t.TerminalSpeed,
		"max_step": &t.MaxStep, "floor_gap": &t.FloorGap, "skin": &t.Skin, "grid": &t.Grid, "extent": &t.Extent,
	}
}

func (h *hello) traits(settings sim.Settings) sim.Traits {
	t := sim.Traits{
		Shape: sim.Shape{Box: h.Shape == "box"}, TickHz: h.Limits["tick_hz"].under(settings),
		Accepts: h.accepts, AuthorityOnly: !h.Save, OneSided: h.OneSided,
	}
	for name, field := range lengths(&t) {
		*field = float64(h.Limits[name].under(settings) * h.space.Unit)
	}
	if slope, declared := h.Limits["max_slope"]; declared {
		_, t.WalkableZ = geom.SinCos(slope.under(settings))
	}
	return t
}

// checkLimits demands that each limit is in range at both ends of its setting's.
func (h *hello) checkLimits() error {
	known := append(slices.Sorted(maps.Keys(lengths(new(sim.Traits)))), "max_slope", "tick_hz")
	for _, name := range slices.Sorted(maps.Keys(h.Limits)) {
		if err := oneOf("limits", name, known); err != nil {
			return err
		}
		least, most, err := h.span(h.Limits[name])
		if low, high := rangeOf(name); err == nil && (least < low || most > high) {
			err = fmt.Errorf("it must stay between %v and %v", low, high)
		}
		if err != nil {
			return fmt.Errorf(`%q in "limits": %w`, name, err)
		}
	}
	if h.Limits["radius"].isZero() || h.Limits["height"].isZero() {
		return errors.New(`"limits" must give the shape's "radius" and "height"`)
	}
	return nil
}

func (h *hello) span(a amount) (least, most float64, err error) {
	if a.setting == "" {
		return a.number, a.number, nil
	}
	i := slices.IndexFunc(h.settings, func(s sim.Setting) bool { return s.Name == a.setting })
	if i < 0 {
		return 0, 0, fmt.Errorf("there is no setting %.64q", a.setting)
	}
	return h.settings[i].Min, h.settings[i].Max, nil
}

func rangeOf(limit string) (low, high float64) {
	switch limit {
	case "max_slope":
		return 0, 90
	case "tick_hz":
		return 5, 1000
	}
	return 0, 1e9
}
