package profile

import (
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/sim"
)

// key describes one figure.
type key struct {
	name, unit, doc string
	// grain is the least change that counts, and most the highest value that a file may give.
	grain, most float64
	// Either number or flag returns its field. Neither is set for the speed of the game's own input.
	number func(*Profile) *float64
	flag   func(*Profile) *bool
	input  string
	group  string
	// needs, if set, reports whether a game has a use for it.
	needs func(*sim.Game, *sim.Traits) bool
}

// The groups of figures.
const (
	onGround    = "On the ground"
	inTheAir    = "In the air"
	afloat      = "Swimming and flying"
	level       = "The level"
	conventions = "Conventions: each widens one allowance by this much"
)

const (
	speed        = "cm/s"
	acceleration = "cm/s²"
	length       = "cm"
	ticks        = "ticks"
	// inputPrefix begins the key for the speed with one of the game's own inputs.
	inputPrefix = "speed_with_"
)

func figure(name, unit, doc string, field func(*Profile) *float64) key {
	k := key{name: name, unit: unit, doc: doc, number: field, grain: 0.005, most: 1e9}
	switch unit {
	case speed:
		k.grain = 0.5
	case acceleration:
		k.grain = 5
	case length:
		k.grain = 0.1
	}
	return k
}

func flag(name, doc string, field func(*Profile) *bool) key {
	return key{name: name, doc: doc, flag: field}
}

func (k key) upTo(most float64) key { k.most = most; return k }

func (k key) within(grain float64) key { k.grain = grain; return k }

func (k key) only(needs func(*sim.Game, *sim.Traits) bool) key { k.needs = needs; return k }

func slopes(_ *sim.Game, t *sim.Traits) bool  { return t.Accepts.Has(sim.Triangles) }
func swims(_ *sim.Game, t *sim.Traits) bool   { return t.Accepts.Has(sim.Water) }
func rides(_ *sim.Game, t *sim.Traits) bool   { return t.Accepts.Has(sim.MovingBoxes) }
func anyRate(_ *sim.Game, t *sim.Traits) bool { return t.TickHz == 0 }
func floats(g *sim.Game, t *sim.Traits) bool  { return swims(g, t) || handles(sim.Fly)(g, t) }

func handles(kind sim.EventKind) func(*sim.Game, *sim.Traits) bool {
	return func(g *sim.Game, _ *sim.Traits) bool { return slices.Contains(g.Events, kind) }
}

func group(name string, keys ...key) []key {
	for i := range keys {
		keys[i].group = name
	}
	return keys
}

// mostLate bounds the ticks by which anything may come late. More is a fault, not a convention.
const mostLate = 3

var groundKeys = group(onGround,
	figure("top_speed", speed, "running forward", func(p *Profile) *float64 { return &p.TopSpeed }),
	figure("acceleration", acceleration, "the mean, from rest to 90% of that", func(p *Profile) *float64 { return &p.Acceleration }),
	figure("braking", acceleration, "the mean, down to 10% with no input", func(p *Profile) *float64 { return &p.Braking }),
	figure("back_speed", speed, "", func(p *Profile) *float64 { return &p.BackSpeed }),
	figure("side_speed", speed, "", func(p *Profile) *float64 { return &p.SideSpeed }),
	figure("diagonal_speed", speed, "forward and sideways at once", func(p *Profile) *float64 { return &p.DiagonalSpeed }),
	figure("half_input_speed", speed, "", func(p *Profile) *float64 { return &p.HalfInputSpeed }),
	figure("walk_speed", speed, "with the walk key", func(p *Profile) *float64 { return &p.WalkSpeed }),
	figure("crouch_speed", speed, "", func(p *Profile) *float64 { return &p.CrouchSpeed }),
	figure("ramp_speed", speed, "horizontal, up 20°", func(p *Profile) *float64 { return &p.RampSpeed }).only(slopes),
)

var otherKeys = slices.Concat(
	group(inTheAir,
		figure("gravity", acceleration, "", func(p *Profile) *float64 { return &p.Gravity }),
		figure("rising_gravity", acceleration, "on the way up in a jump", func(p *Profile) *float64 { return &p.RisingGravity }),
		figure("released_gravity", acceleration, "the same once the key is let go", func(p *Profile) *float64 { return &p.ReleasedGravity }),
		figure("fall_drag", "/s", "the rate at which vertical speed decays", func(p *Profile) *float64 { return &p.FallDrag }),
		figure("terminal_speed", speed, "0 means none", func(p *Profile) *float64 { return &p.TerminalSpeed }),
		figure("jump_peak", length, "with the key held", func(p *Profile) *float64 { return &p.JumpPeak }),
		figure("tap_peak", length, "with the key down for one tick", func(p *Profile) *float64 { return &p.TapPeak }),
		figure("jump_time", "s", "from take-off to landing", func(p *Profile) *float64 { return &p.JumpTime }).within(0.02),
		figure("air_control", "", "as a share of control on the ground", func(p *Profile) *float64 { return &p.AirControl }).within(0.002),
		figure("air_speed", speed, "what input gives a faller in 1.5 s", func(p *Profile) *float64 { return &p.AirSpeed }),
		figure("air_acceleration", acceleration, "", func(p *Profile) *float64 { return &p.AirAcceleration }),
		figure("air_braking", acceleration, "from top speed, with no input", func(p *Profile) *float64 { return &p.AirBraking }),
	),
	group(afloat,
		figure("swim_speed", speed, "", func(p *Profile) *float64 { return &p.SwimSpeed }).only(swims),
		figure("swim_acceleration", acceleration, "", func(p *Profile) *float64 { return &p.SwimAcceleration }).only(swims),
		figure("swim_braking", acceleration, "", func(p *Profile) *float64 { return &p.SwimBraking }).only(swims),
		figure("fly_speed", speed, "", func(p *Profile) *float64 { return &p.FlySpeed }).only(handles(sim.Fly)),
		figure("fly_acceleration", acceleration, "", func(p *Profile) *float64 { return &p.FlyAcceleration }).only(handles(sim.Fly)),
		figure("fly_braking", acceleration, "", func(p *Profile) *float64 { return &p.FlyBraking }).only(handles(sim.Fly)),
	),
	group(level,
		figure("max_step", length, "the highest ledge that a runner gets onto", func(p *Profile) *float64 { return &p.MaxStep }),
		figure("max_slope", "°", "the steepest ramp that it walks up", func(p *Profile) *float64 { return &p.MaxSlope }).only(slopes).within(0.2).upTo(90),
		figure("resting_gap", length, "how far above its floor it stands", func(p *Profile) *float64 { return &p.RestingGap }).within(0.05),
	),
	group(conventions,
		figure("velocity_loss", "", "the share that vel is short of the real speed, when stored after drag", func(p *Profile) *float64 { return &p.VelocityLoss }).upTo(0.9),
		figure("grounded_late", ticks, "for which it still walks past a ledge", func(p *Profile) *float64 { return &p.GroundedLate }).upTo(mostLate),
		figure("impulse_late", ticks, "before an impulse acts", func(p *Profile) *float64 { return &p.ImpulseLate }).upTo(mostLate).only(handles(sim.Impulse)),
		figure("jump_late", ticks, "from a press to its jump", func(p *Profile) *float64 { return &p.JumpLate }).upTo(mostLate),
		figure("clock_grain", "s", "to which the game rounds time", func(p *Profile) *float64 { return &p.ClockGrain }).within(2e-4).upTo(0.01).only(anyRate),
		figure("inner_tick", "s", "a fixed tick that it doesn't declare", func(p *Profile) *float64 { return &p.InnerTick }).within(2e-4).upTo(longestInnerTick).only(anyRate),
		figure("speed_grain", speed, "to which it rounds velocities", func(p *Profile) *float64 { return &p.SpeedGrain }).within(0.05).upTo(mostSpeedGrain),
		figure("strafe_gain", acceleration, "with which steering in the air passes top speed", func(p *Profile) *float64 { return &p.StrafeGain }),
		figure("turn_gain", acceleration, "the same on the ground", func(p *Profile) *float64 { return &p.TurnGain }),
		figure("jump_boost", speed, "that a running jump adds", func(p *Profile) *float64 { return &p.JumpBoost }),
		figure("wall_drag", "", "the share of the speed along a wall that the wall takes", func(p *Profile) *float64 { return &p.WallDrag }).within(0.05).upTo(1),
		figure("coyote_time", "s", "after a ledge, in which a press still jumps", func(p *Profile) *float64 { return &p.CoyoteTime }).upTo(mostCoyoteTime),
		figure("air_jumps", "", "how many more jumps it has before it lands", func(p *Profile) *float64 { return &p.AirJumps }).upTo(mostAirJumps),
		figure("hang_speed", speed, "under which gravity is weaker, at the top of a jump", func(p *Profile) *float64 { return &p.HangSpeed }),
		figure("crouch_lift", length, "by which a crouch in the air raises the feet", func(p *Profile) *float64 { return &p.CrouchLift }),
		figure("drop_speed", speed, "downward, on walking off a ledge", func(p *Profile) *float64 { return &p.DropSpeed }),
		flag("stays_inside", "a pawn put inside a wall is not pushed out", func(p *Profile) *bool { return &p.StaysInside }),
		flag("ramps_launch", "a runner leaves the ground at a crest", func(p *Profile) *bool { return &p.RampsLaunch }).only(slopes),
		flag("slides_up", "a face too steep to walk on turns speed upward", func(p *Profile) *bool { return &p.SlidesUp }).only(slopes),
		flag("steps_in_air", "it gets onto a ledge up to a step above its jump", func(p *Profile) *bool { return &p.StepsInAir }),
		flag("crouch_clamps", "a crouch limits each axis of the stick, and doesn't scale it", func(p *Profile) *bool { return &p.CrouchClamps }),
		flag("jump_repeats", "holding the key jumps again on landing", func(p *Profile) *bool { return &p.JumpRepeats }),
		flag("teleport_stops", "a teleport takes the velocity away", func(p *Profile) *bool { return &p.TeleportStops }).only(handles(sim.Teleport)),
		flag("base_stays", "a jump off a moving base doesn't keep its velocity", func(p *Profile) *bool { return &p.BaseStays }).only(rides),
		flag("ignores_pitch", "swimmers and flyers stay level wherever they look", func(p *Profile) *bool { return &p.IgnoresPitch }).only(floats),
	),
)

var fixedKeys = slices.Concat(groundKeys, otherKeys)

func inputKey(input string) key {
	k := figure(inputPrefix+input, speed, "", nil)
	k.input, k.group = input, onGround
	return k
}

func (p *Profile) keys() []key {
	if len(p.InputSpeeds) == 0 {
		return fixedKeys
	}
	list := slices.Clone(groundKeys)
	for _, input := range slices.Sorted(maps.Keys(p.InputSpeeds)) {
		list = append(list, inputKey(input))
	}
	return append(list, otherKeys...)
}

func (k *key) get(p *Profile) float64 {
	switch {
	case k.number != nil:
		return *k.number(p)
	case k.flag == nil:
		return p.InputSpeeds[k.input]
	case *k.flag(p):
		return 1
	}
	return 0
}

func (k *key) set(p *Profile, value float64) {
	switch {
	case k.number != nil:
		*k.number(p) = value
	case k.flag != nil:
		*k.flag(p) = value != 0
	case p.InputSpeeds == nil:
		p.InputSpeeds = map[string]float64{k.input: value}
	default:
		p.InputSpeeds[k.input] = value
	}
}

func (k *key) words() string { return strings.ReplaceAll(k.name, "_", " ") }

func (k *key) text(value float64) string { return Figure{Value: value, IsSwitch: k.flag != nil}.Text() }

func (k *key) withUnit(value float64) string {
	if k.unit == "" || k.unit == "°" {
		return k.text(value) + k.unit
	}
	return k.text(value) + " " + k.unit
}

// unusedKeys returns the keys that a game has no use for.
func unusedKeys(game *sim.Game, traits *sim.Traits) []string {
	var names []string
	for _, k := range fixedKeys {
		if k.needs != nil && !k.needs(game, traits) {
			names = append(names, k.name)
		}
	}
	return names
}
