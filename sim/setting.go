package sim

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// Setting declares a number that a scenario can set: a tuning constant, or one of the game's own inputs.
type Setting struct {
	// Name is the key, such as "max_speed".
	Name string
	// Doc is one line with the meaning and the unit.
	Doc               string
	Default, Min, Max float64
	// Whole allows only whole numbers.
	Whole bool
	// Switch makes it true (1) or false (0), whatever Min and Max are. As an input, a switch is a button.
	Switch bool
	// Names are words that stand for values, such as "pvp".
	Names map[string]float64
	// Wire marks a setting that changes what packets mean. Isolated replay refuses to change it.
	Wire bool
}

// Check returns an error unless the setting may take this value.
func (s Setting) Check(value float64) error {
	switch {
	case s.Switch && value != 0 && value != 1:
		return fmt.Errorf("%s must be true or false, not %v", s.Name, value)
	case s.Switch:
		return nil
	case math.IsNaN(value) || value < s.Min || value > s.Max:
		return fmt.Errorf("%s must be from %v to %v, not %v", s.Name, s.Min, s.Max, value)
	case s.Whole && value != math.Trunc(value):
		return fmt.Errorf("%s must be a whole number, not %v", s.Name, value)
	}
	return nil
}

// Settings are values by name.
type Settings map[string]float64

// Resolve returns the game's defaults with the overrides put on them.
func (g *Game) Resolve(overrides Settings) (Settings, error) {
	settings := make(Settings, len(g.Settings))
	for _, s := range g.Settings {
		settings[s.Name] = s.Default
	}
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		i := slices.IndexFunc(g.Settings, func(s Setting) bool { return s.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("the game %q has no setting %q", g.Name, name)
		}
		if err := g.Settings[i].Check(overrides[name]); err != nil {
			return nil, err
		}
		settings[name] = overrides[name]
	}
	return settings, nil
}
