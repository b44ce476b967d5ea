package rows

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Options says how another program's log differs from retick's own rows. The zero value reads those.
type Options struct {
	// Encoding is that of a file with no byte order mark, such as "windows-1251". The default is UTF-8.
	Encoding string
	// Space is the log's axes and unit of length.
	Space geom.Space
	// Front is the heading, in retick's degrees, of a pawn that the log calls unrotated.
	Front float64
	// Radians says that the log's angles and spins are not in degrees.
	Radians bool
	// SpinRadians says that of its spins alone, as in Unity.
	SpinRadians bool
	// Centre says that a pawn's position is its middle. Its feet are then half its height lower: the row's own height,
	// or else Height, in centimetres.
	Centre bool
	Height float64
	// Bodies names the entities that are not pawns, so that Front and Centre leave them alone. Those that are awake or
	// asleep needn't be listed.
	Bodies []string

	// TimePower is the power of ten of the log's unit of time: 0 for seconds, −3 for milliseconds.
	TimePower int
	// Hz gives a time to rows that have only a tick: tick k ends at (k+1)/Hz.
	Hz float64
	// Offsets is added to the times of each node, by name. The name "" stands for all others.
	Offsets map[string]time.Duration

	// Columns gives, for a field ("pos.x") or a vector ("pos"), the log's name for it.
	Columns map[string]string
	// Modes translates the log's modes, and Names its nodes and entities.
	Modes map[string]sim.Mode
	Names map[string]string
	// Nodes gives the node that wrote each file, by its path or base name. The name "" stands for all others.
	Nodes map[string]string
	// Entity is whom the server's rows are about, where they don't say. The default is "player".
	Entity string

	// engine names the preset, if one was set.
	engine string
	// topSpeed is how fast the game's pawns run, and heightOfGame says that Height is theirs. For sets both.
	topSpeed     float64
	heightOfGame bool
	// players are the scenario's, if For was given one.
	players []string
}

// Set changes one option, by the key and the text that the command line takes:
//
//	engine     unreal, unity or godot: sets the next six, and its numbers for modes, roles and the server
//	units      mm, cm, m, in, ft, or the centimetres in one unit
//	up         y or z
//	handed     left or right
//	origin     feet or centre
//	angles     degrees or radians
//	front      degrees
//	height     centimetres
//	time-unit  s, ms, us or ns
//	hz         ticks a second
//	offset     SECONDS, or NODE=SECONDS
//	column     FIELD=COLUMN
//	mode       THEIRS=OURS
//	rename     THEIRS=OURS
//	log-node   NODE, or FILE=NODE
//	encoding   a name such as windows-1251
func (o *Options) Set(key, value string) error {
	set, ok := setters[key]
	if !ok {
		return fmt.Errorf("unknown log option %q; the nearest is %q", key, nearest.Name(key, slices.Sorted(maps.Keys(setters))))
	}
	if err := set(o, strings.TrimSpace(value)); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// For fills in what the options leave out and a match can tell: the pawn's height and speed, the bodies, and the
// only player. The scenario may be nil.
func (o Options) For(game *sim.Game, scenario *sim.Scenario) Options {
	if scenario == nil {
		scenario = &sim.Scenario{}
	}
	if settings, err := game.Resolve(scenario.Tuning); err == nil && game.Traits != nil {
		traits := game.Traits(settings)
		if o.topSpeed = traits.MaxSpeed; o.Height == 0 {
			o.Height, o.heightOfGame = traits.Shape.Height, true
		}
	}
	for _, body := range scenario.Bodies {
		o.Bodies = append(slices.Clip(o.Bodies), body.Name)
	}
	for _, player := range scenario.Players {
		o.players = append(slices.Clip(o.players), player.Name)
	}
	if len(scenario.Players) == 1 && o.Entity == "" {
		o.Entity = scenario.Players[0].Name
	}
	return o
}

var setters = map[string]func(*Options, string) error{
	"engine": (*Options).setEngine,
	"units":  (*Options).setUnits,
	"encoding": func(o *Options, v string) error {
		o.Encoding = v
		_, err := textfile.EncodingOf(v)
		return err
	},
	"up": func(o *Options, v string) error {
		return choose(&o.Space.YUp, v, map[string]bool{"y": true, "z": false})
	},
	"handed": func(o *Options, v string) error {
		return choose(&o.Space.LeftHanded, v, map[string]bool{"left": true, "right": false})
	},
	"origin": func(o *Options, v string) error {
		return choose(&o.Centre, v, map[string]bool{"feet": false, "centre": true, "center": true})
	},
	"angles": func(o *Options, v string) error {
		o.SpinRadians = false
		return choose(&o.Radians, v, map[string]bool{"degrees": false, "radians": true})
	},
	"time-unit": func(o *Options, v string) error {
		return choose(&o.TimePower, v, map[string]int{"s": 0, "ms": -3, "us": -6, "ns": -9})
	},
	"front":  func(o *Options, v string) error { return within(&o.Front, v, -360, 360) },
	"height": func(o *Options, v string) error { return within(&o.Height, v, 0.001, 1e6) },
	"hz":     func(o *Options, v string) error { return within(&o.Hz, v, 0.001, 1e6) },
	"offset": (*Options).setOffset,
	"column": (*Options).setColumn,
	"mode":   func(o *Options, v string) error { return putPair(&o.Modes, v) },
	"rename": func(o *Options, v string) error { return putPair(&o.Names, v) },
	"log-node": func(o *Options, v string) error {
		file, node := splitPair(v)
		if node == "" {
			return fmt.Errorf("%q is neither NODE nor FILE=NODE", v)
		}
		put(&o.Nodes, file, node)
		return nil
	},
}

var engines = map[string]Options{
	"unreal": {
		Space: geom.Space{LeftHanded: true, Unit: 1}, Centre: true,
		Modes: map[string]sim.Mode{"1": sim.Walking, "2": sim.Walking, "3": sim.Falling, "4": sim.Swimming, "5": sim.Flying},
	},
	"unity": {Space: geom.Space{YUp: true, LeftHanded: true, Unit: 100}, Front: 90, SpinRadians: true},
	"godot": {Space: geom.Space{YUp: true, Unit: 100}, Front: 90, Radians: true},
}

// engineServers are what each engine calls the server: Godot's peer, Unity's client number, and Unreal's net modes.
var engineServers = map[string][]string{
	"godot":  {"1"},
	"unity":  {"0"},
	"unreal": {"dedicatedserver", "listenserver", "standalone"},
}

func (o *Options) setEngine(name string) error {
	var engine Options
	if err := choose(&engine, name, engines); err != nil {
		return err
	}
	o.engine, o.SpinRadians = strings.ToLower(name), engine.SpinRadians
	o.Space, o.Front, o.Radians, o.Centre = engine.Space, engine.Front, engine.Radians, engine.Centre
	for theirs, ours := range engine.Modes {
		put(&o.Modes, theirs, cmp.Or(o.Modes[theirs], ours))
	}
	return nil
}

func (o *Options) setUnits(value string) error {
	err := choose(&o.Space.Unit, value, map[string]float64{"mm": 0.1, "cm": 1, "m": 100, "in": 2.54, "ft": 30.48})
	if err != nil && within(&o.Space.Unit, value, 1e-6, 1e6) != nil {
		return fmt.Errorf("%w, or the centimetres in one unit", err)
	}
	return nil
}

func (o *Options) setOffset(value string) error {
	node, text := splitPair(value)
	offset, ok := seconds.Parse(text)
	if !ok {
		return fmt.Errorf("%q is not SECONDS or NODE=SECONDS", value)
	}
	put(&o.Offsets, node, offset)
	return nil
}

func (o *Options) setColumn(value string) error {
	field, column, ok := strings.Cut(value, "=")
	if !ok || column == "" {
		return fmt.Errorf("%q is not FIELD=COLUMN", value)
	}
	put(&o.Columns, strings.TrimSpace(field), strings.TrimSpace(column))
	_, err := newNaming(o)
	return err
}

func choose[T any](into *T, value string, choices map[string]T) error {
	chosen, ok := choices[strings.ToLower(value)]
	if !ok {
		return fmt.Errorf("%q is not one of %s", value, strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
	}
	*into = chosen
	return nil
}

func within(into *float64, value string, low, high float64) error {
	x, err := strconv.ParseFloat(value, 64)
	if err != nil || !(low <= x && x <= high) {
		return fmt.Errorf("%q is not a number from %v to %v", value, low, high)
	}
	*into = x
	return nil
}

// splitPair cuts at the last "=". With none, the key is empty.
func splitPair(text string) (key, value string) {
	at := strings.LastIndexByte(text, '=')
	return strings.TrimSpace(text[:max(at, 0)]), strings.TrimSpace(text[at+1:])
}

func putPair[T ~string](into *map[string]T, text string) error {
	theirs, ours := splitPair(text)
	if theirs == "" || ours == "" {
		return fmt.Errorf("%q is not THEIRS=OURS", text)
	}
	put(into, theirs, T(ours))
	return nil
}

// put leaves the old map alone, since a copy of the options may share it.
func put[T any](into *map[string]T, key string, value T) {
	fresh := make(map[string]T, len(*into)+1)
	maps.Copy(fresh, *into)
	fresh[key] = value
	*into = fresh
}
