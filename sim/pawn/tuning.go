package pawn

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/sim"
)

// Slice lengths, in seconds, for games against players and against the environment.
const pvpSlice, pveSlice = 0.0085, 0.034

// tuning is the settings of one match.
type tuning struct {
	radius, height, crouchHeight                 float64
	acceleration, maxSpeed, decay, stopSpeed     float64
	walkFactor, crouchFactor                     float64
	maxStep, walkableZ                           float64
	minGap, maxGap, skin, floorSlide             float64
	gravity, terminalSpeed                       float64
	jumpSpeed, airControl                        float64
	flySpeed, swimSpeed, fluidFriction, buoyancy float64
	proxyFriction, proxyMinAcceleration          float64
	maxSlice                                     float64
}

// settingField ties a setting to its field.
type settingField struct {
	field               *float64
	name                string
	byDefault, min, max float64
	doc                 string
}

func (t *tuning) fields() []settingField {
	return []settingField{
		{&t.radius, "radius", 34, 1, 1000, "radius of the capsule, in cm"},
		{&t.height, "height", 176, 2, 5000, "standing height, in cm; at least twice the radius"},
		{&t.crouchHeight, "crouch_height", 100, 2, 5000, "crouched height, in cm; kept between twice the radius and the height"},
		{&t.acceleration, "acceleration", 4096, 0, 1e6, "acceleration at full input, in cm/s²"},
		{&t.maxSpeed, "max_speed", 600, 1, 1e5, "cap on walking speed, in cm/s"},
		{&t.decay, "decay", 5.75, 0, 1000, "rate at which a walker's velocity decays, per second"},
		{&t.stopSpeed, "stop_speed", 10, 0, 1e4, "speed under which a pawn with no input stops, in cm/s"},
		{&t.walkFactor, "walk_factor", 0.5, 0, 1, "share of speed and acceleration left with the walk key down"},
		{&t.crouchFactor, "crouch_factor", 0.5, 0, 1, "share of speed and acceleration left while crouched"},
		{&t.maxStep, "max_step", 35, 0, 1000, "highest ledge that a walker steps onto, in cm"},
		{&t.walkableZ, "walkable_z", 0.71, 0.05, 1, "least Z of a floor's normal: the cosine of the steepest slope"},
		{&t.minGap, "min_floor_gap", 1.9, 0.01, 50, "least height of a walker over its floor, in cm; no less than the skin"},
		{&t.maxGap, "max_floor_gap", 2.4, 0.01, 50, "greatest height of a walker over its floor, in cm"},
		{&t.skin, "skin", 0.1, 0.001, 10, "distance from a surface at which a sweep stops, in cm"},
		{&t.floorSlide, "floor_slide", 3, 0, 100, "how far a walker slides down a steep face to a floor, or aside to rise by a wall, in cm"},
		{&t.gravity, "gravity", 980, 1, 1e5, "downward acceleration, in cm/s²"},
		{&t.terminalSpeed, "terminal_speed", 4000, 1, 1e5, "fastest fall, in cm/s"},
		{&t.jumpSpeed, "jump_speed", 420, 0, 1e5, "upward speed at the start of a jump, in cm/s"},
		{&t.airControl, "air_control", 0.05, 0, 1, "share of the acceleration left while falling"},
		{&t.flySpeed, "fly_speed", 600, 1, 1e5, "cap on flying speed, in cm/s"},
		{&t.swimSpeed, "swim_speed", 300, 1, 1e5, "cap on swimming speed, in cm/s"},
		{&t.fluidFriction, "fluid_friction", 0.3, 0, 100, "share of a flyer's or swimmer's velocity lost in a second"},
		{&t.buoyancy, "buoyancy", 1, 0, 10, "share of gravity that water cancels; over 1 floats, under 1 sinks"},
		{&t.proxyFriction, "proxy_friction", 8, 0, 1000, "rate at which a proxy's velocity turns to its acceleration, per second"},
		{&t.proxyMinAcceleration, "proxy_min_acceleration", 400, 0, 1e6, "acceleration up to which a proxy brakes instead, in cm/s²"},
		{&t.maxSlice, "max_slice", pvpSlice, 0.001, 0.125, `longest slice of a move, in seconds, or "pvp" or "pve"`},
	}
}

func settings() []sim.Setting {
	var t tuning
	var list []sim.Setting
	for _, k := range t.fields() {
		setting := sim.Setting{Name: k.name, Doc: k.doc, Default: k.byDefault, Min: k.min, Max: k.max}
		if k.field == &t.maxSlice {
			setting.Names = map[string]float64{"pvp": pvpSlice, "pve": pveSlice}
		}
		list = append(list, setting)
	}
	return list
}

// tuningOf gives a setting that is absent its default.
func tuningOf(settings sim.Settings) tuning {
	var t tuning
	for _, k := range t.fields() {
		*k.field = k.byDefault
		if value, ok := settings[k.name]; ok {
			*k.field = value
		}
	}
	t.crouchHeight = min(t.height, max(t.crouchHeight, t.radius+t.radius))
	return t
}

// check refuses settings that are each in range, but don't fit together.
func (t *tuning) check() error {
	switch {
	case t.height < t.radius+t.radius:
		return fmt.Errorf("height (%v) must be at least twice the radius (%v)", t.height, t.radius)
	case t.minGap > t.maxGap:
		return fmt.Errorf("min_floor_gap (%v) must not be over max_floor_gap (%v)", t.minGap, t.maxGap)
	case t.skin > t.minGap:
		return fmt.Errorf("skin (%v) must not be over min_floor_gap (%v), which includes it", t.skin, t.minGap)
	}
	return nil
}

func (t *tuning) heightOf(s *State) float64 {
	if s.crouched {
		return t.crouchHeight
	}
	return t.height
}

func (t *tuning) meanGap() float64 { return float64((t.minGap + t.maxGap) / 2) }

// minFloorZ is the least Z of a floor's unit normal. The margin keeps a slope that is just at the limit from being a floor
// in some places only.
func (t *tuning) minFloorZ() float64 { return t.walkableZ - 1e-9 }

func (t *tuning) walkable(z float64) bool { return z >= t.minFloorZ() }

// walkableFall reports whether a line is no steeper than a floor may be. It takes the Z of the line's unit direction.
func (t *tuning) walkableFall(z float64) bool { return t.walkable(math.Sqrt(max(0, 1-float64(z*z)))) }

// slices returns the fewest equal slices that a move can be cut into.
func (t *tuning) slices(dt time.Duration) time.Duration {
	longest := time.Duration(math.Round(t.maxSlice * 1e9))
	return max(1, (dt+longest-1)/longest)
}

func traits(settings sim.Settings) sim.Traits {
	t := tuningOf(settings)
	return sim.Traits{
		Shape:    sim.Shape{Radius: t.radius, Height: t.height, CrouchHeight: t.crouchHeight},
		MaxSpeed: t.maxSpeed, FlySpeed: t.flySpeed, SwimSpeed: t.swimSpeed,
		JumpSpeed: t.jumpSpeed, Gravity: t.gravity, TerminalSpeed: t.terminalSpeed,
		MaxStep: t.maxStep, WalkableZ: t.walkableZ, FloorGap: t.maxGap,
		Handling: sim.Handling{
			Acceleration: t.acceleration, Drag: t.decay, FluidDrag: t.fluidFriction, StopSpeed: t.stopSpeed,
			AirControl: t.airControl, WalkFactor: t.walkFactor, CrouchFactor: t.crouchFactor, Buoyancy: t.buoyancy,
			Substep: time.Duration(math.Round(t.maxSlice * 1e9)), FacesYaw: true, ClimbsBanks: true,
		},
		Proxies: sim.Replica{
			Method: sim.Simulates, Blocks: true,
			Steering: sim.Steering{Friction: t.proxyFriction, MinAcceleration: t.proxyMinAcceleration},
		},
		Extent: 1e8,
		Accepts: sim.Triangles | sim.MovingBoxes | sim.Water | sim.Triggers | sim.NoStepBoxes | sim.SolidPawns |
			sim.ActorOptions,
	}
}
