package process

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/retick/retick/internal/memo"
	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// hello is a mover's description of itself, and what follows from it.
type hello struct {
	Reply    int64  `json:"reply"`
	Protocol int    `json:"protocol"`
	Name     string `json:"name"`
	Version  string `json:"version"`
	Space    struct {
		Unit   float64 `json:"unit"`
		Up     string  `json:"up"`
		Handed string  `json:"handed"`
	} `json:"space"`
	Shape    string            `json:"shape"`
	Limits   map[string]amount `json:"limits"`
	Accepts  []string          `json:"accepts"`
	Settings []declaration     `json:"settings"`
	Inputs   []declaration     `json:"inputs"`
	Events   []sim.EventKind   `json:"events"`
	Save     bool              `json:"save"`
	Floats   string            `json:"floats"`
	Echo     bool              `json:"echo"`
	OneSided bool              `json:"one_sided"`
	// Modes and Notices are the mover's own words.
	Modes   []string `json:"modes"`
	Notices []string `json:"notices"`

	space            geom.Space
	accepts          sim.Features
	settings, inputs []sim.Setting
	levels           memo.Cache[sim.Level, geometry]
	exactLevels      memo.Cache[sim.Scenario, geometry]
	warnings         warnings
}

// declaration is one of the mover's own settings or inputs.
type declaration struct {
	Name    string          `json:"name"`
	Doc     string          `json:"doc"`
	Default json.RawMessage `json:"default"`
	Min     float64         `json:"min"`
	Max     float64         `json:"max"`
	Whole   bool            `json:"whole"`
}

const maxSettings, maxInputs = 256, 32

var (
	features = map[string]sim.Features{
		"triangles": sim.Triangles, "moving_boxes": sim.MovingBoxes, "water": sim.Water, "triggers": sim.Triggers,
		"no_step_boxes": sim.NoStepBoxes, "solid_pawns": sim.SolidPawns,
	}
	eventKinds = []string{string(sim.Teleport), string(sim.Impulse), string(sim.WeaponPenalty), string(sim.Fly), string(sim.Buff)}
	// cueKeys are the keys that a script's entries have in every game.
	cueKeys = []string{"time", "forward", "right", "yaw", "pitch", "jump", "crouch", "walk"}

	plainName = regexp.MustCompile(`^[\w.+-][\w.+ -]{0,63}$`)
	plainKey  = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)
)

// parseHello refuses keys that it doesn't know: a misspelt one would silently turn a rule or a role off.
func parseHello(text []byte) (*hello, error) {
	if usesBits(text) {
		text = appendFromBits(nil, text)
	}
	h := new(hello)
	err := json.Unmarshal(text, h)
	switch strays := strayKeys(text, reflect.TypeFor[hello](), ""); {
	case len(strays) > 0 && (h.Protocol == 0 || h.Protocol == protocolVersion):
		return nil, strays[0]
	case h.Protocol != protocolVersion && (err == nil || h.Protocol != 0):
		return nil, fmt.Errorf(`"protocol" is %d, and this retick speaks %d`, h.Protocol, protocolVersion)
	case err != nil:
		return nil, plainWords(err)
	case !plainName.MatchString(h.Name):
		return nil, errors.New(`"name" must be 1 to 64 letters, digits, spaces or any of "_.+-"`)
	}
	if h.settings, err = declare("settings", h.Settings, maxSettings, []string{"correction_distance"}); err != nil {
		return nil, err
	}
	if h.inputs, err = declare("inputs", h.Inputs, maxInputs, cueKeys); err != nil {
		return nil, err
	}
	err = cmp.Or(h.readSpace(), h.readAbilities(), h.checkLimits())
	h.vetLimits()
	return h, err
}

func (h *hello) readSpace() error {
	s := h.Space
	h.space = geom.Space{YUp: s.Up == "y", LeftHanded: s.Handed == "left", Unit: cmp.Or(s.Unit, 1)}
	if h.space.Unit < 1e-3 || h.space.Unit > 1e5 {
		return fmt.Errorf(`"unit" is the centimetres in one of the mover's units, from 0.001 to 100000, not %v`, s.Unit)
	}
	return cmp.Or(
		oneOf("up", cmp.Or(s.Up, "z"), []string{"y", "z"}),
		oneOf("handed", cmp.Or(s.Handed, "right"), []string{"left", "right"}))
}

func (h *hello) readAbilities() error {
	err := cmp.Or(
		oneOf("shape", cmp.Or(h.Shape, "capsule"), []string{"capsule", "box"}),
		oneOf("floats", cmp.Or(h.Floats, "decimal"), []string{"decimal", "bits"}))
	for _, name := range h.Accepts {
		h.accepts |= features[name]
		err = cmp.Or(err, oneOf("accepts", name, slices.Sorted(maps.Keys(features))))
	}
	for _, kind := range h.Events {
		err = cmp.Or(err, oneOf("events", string(kind), eventKinds))
	}
	return err
}

func oneOf(key, word string, known []string) error {
	if slices.Contains(known, word) {
		return nil
	}
	return fmt.Errorf("%q has the unknown word %.64q; the nearest is %q", key, word, nearest.Name(clip(word), known))
}

func declare(key string, list []declaration, limit int, taken []string) ([]sim.Setting, error) {
	if len(list) > limit {
		return nil, fmt.Errorf("%q has %d entries, and the limit is %d", key, len(list), limit)
	}
	var settings []sim.Setting
	for _, d := range list {
		s, err := d.setting()
		if err == nil && slices.Contains(taken, d.Name) {
			err = errors.New("that name is taken")
		}
		if err != nil {
			return nil, fmt.Errorf("%.64q in %q: %w", d.Name, key, err)
		}
		settings, taken = append(settings, s), append(slices.Clip(taken), d.Name)
	}
	return settings, nil
}

// setting is a switch if its default is true or false.
func (d declaration) setting() (sim.Setting, error) {
	s := sim.Setting{Name: d.Name, Doc: d.Doc, Min: d.Min, Max: d.Max, Whole: d.Whole}
	switch text := string(d.Default); {
	case !plainKey.MatchString(d.Name):
		return s, errors.New("a name is up to 64 small letters, digits and underscores, starting with a letter")
	case text == "true":
		s.Switch, s.Default = true, 1
	case text == "false":
		s.Switch = true
	case text == "null" || json.Unmarshal(d.Default, &s.Default) != nil:
		return s, errors.New(`"default" must be a number, true or false`)
	}
	if err := s.Check(s.Default); err != nil {
		return s, fmt.Errorf("the default of %w", err)
	}
	return s, nil
}
