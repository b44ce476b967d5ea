// Package profile measures how a game moves on a few plain courses, and keeps the figures in a file.
//
// [Measure] runs the courses. The rules take their limits from a [Profile], and [Profile.Drift] says where a game has
// moved away from one. Units are retick's: centimetres, seconds and degrees.
package profile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/retick/retick/sim"
)

// Profile is what a game does on the courses, at 60 Hz or its own tick. Speeds come from positions, so they are what a
// player sees. Each field's key in profile.toml and in JSON is its name in snake case.
type Profile struct {
	// Game is the name of the game, and Tuning the settings that it was measured with, on top of its defaults.
	Game   string
	Tuning sim.Settings

	// TopSpeed is that of running forward. Acceleration is the mean from rest to 90% of it, and Braking the mean from
	// there down to 10% with no input.
	TopSpeed, Acceleration, Braking float64
	// These are the top speeds backward, sideways, forward and sideways at once, at half input, with the walk key, and
	// crouched.
	BackSpeed, SideSpeed, DiagonalSpeed, HalfInputSpeed, WalkSpeed, CrouchSpeed float64
	// InputSpeeds has the top speed with each of the game's own switches held.
	InputSpeeds map[string]float64
	// RampSpeed is the horizontal top speed up a ramp of 20°.
	RampSpeed float64
	// AirSpeed is what input gives a faller in 1.5 s. AirBraking is measured from TopSpeed.
	AirSpeed, AirAcceleration, AirBraking float64
	// AirControl is the ground that a faller covers in its first ticks of input, as a share of what a walker does.
	AirControl                               float64
	SwimSpeed, SwimAcceleration, SwimBraking float64
	FlySpeed, FlyAcceleration, FlyBraking    float64
	// Gravity is that of a fall. RisingGravity is that on the way up with the jump key down, and ReleasedGravity with it up.
	Gravity, RisingGravity, ReleasedGravity float64
	// FallDrag is the rate at which vertical speed decays, per second. A TerminalSpeed of zero means none.
	FallDrag, TerminalSpeed float64
	// JumpPeak is the height with the key held, and TapPeak with it down for one tick. JumpTime is from take-off to landing.
	JumpPeak, TapPeak, JumpTime float64
	// MaxStep is the highest ledge that a runner gets onto, MaxSlope the steepest ramp, and RestingGap how far above its
	// floor it stands.
	MaxStep, MaxSlope, RestingGap float64

	Conventions

	// Waivers are those of the file.
	Waivers []sim.Waiver

	// omitted has the keys that the game has no use for, or that a file leaves out.
	omitted []string
}

// Conventions are the ways in which sound games differ. Each widens one allowance by the amount that it states, and the
// zero value widens none.
type Conventions struct {
	// VelocityLoss is the share by which the stored velocity is below the real speed, when it is stored after drag.
	VelocityLoss float64
	// GroundedLate, ImpulseLate and JumpLate are by how many ticks the mode lags at a ledge, an impulse takes effect
	// late, and a jump follows its press late.
	GroundedLate, ImpulseLate, JumpLate float64
	// ClockGrain is the unit, in seconds, to which the game rounds time, and SpeedGrain that for velocities.
	ClockGrain, SpeedGrain float64
	// InnerTick is the length, in seconds, of a fixed tick that the game doesn't declare. It saves up the time between two.
	InnerTick float64
	// StrafeGain and TurnGain are the accelerations with which steering may pass the top speed, in the air and on the
	// ground, while the speed along the input is under it.
	StrafeGain, TurnGain float64
	// JumpBoost is the horizontal speed that a running jump adds.
	JumpBoost float64
	// WallDrag is the share of a runner's speed along a wall that it loses by meeting the wall at 45°.
	WallDrag float64
	// CoyoteTime is for how many seconds after walking off a ledge a press still jumps.
	CoyoteTime float64
	// AirJumps is how many more jumps a pawn has before it lands.
	AirJumps float64
	// HangSpeed is the vertical speed under which gravity is weaker, at the top of a jump.
	HangSpeed float64
	// CrouchLift is how far a crouch in the air pulls the feet up.
	CrouchLift float64
	// DropSpeed is the downward speed with which a pawn walks off a ledge.
	DropSpeed float64
	// StaysInside says that a pawn that is put inside a wall is not pushed out.
	StaysInside bool
	// RampsLaunch says that a runner leaves the ground at the top of a ramp.
	RampsLaunch bool
	// SlidesUp says that a face too steep to walk on turns a pawn's speed upward.
	SlidesUp bool
	// StepsInAir says that a pawn steps onto a ledge from the air too, and so gets onto one a step above its jump.
	StepsInAir bool
	// CrouchClamps says that a crouch limits each axis of the stick, and so bends a diagonal, where most games scale both.
	CrouchClamps bool
	// JumpRepeats says that holding the key jumps again on landing.
	JumpRepeats bool
	// TeleportStops says that a teleport takes the velocity away.
	TeleportStops bool
	// BaseStays says that a pawn that jumps off a moving base doesn't keep its velocity.
	BaseStays bool
	// IgnoresPitch says that swimmers and flyers don't go the way that they look, up or down.
	IgnoresPitch bool
}

// Figure is one line of a profile.
type Figure struct {
	// Key is its name in the file, and Doc says what it is.
	Key, Doc string
	// Value is 1 or 0 if IsSwitch.
	Value    float64
	Unit     string
	IsSwitch bool
	// Group is the heading that it stands under.
	Group string
}

// Text returns the value as the file has it.
func (f Figure) Text() string {
	if f.IsSwitch {
		return strconv.FormatBool(f.Value != 0)
	}
	return format(f.Value)
}

// format keeps four digits, which is more than any figure can be trusted to.
func format(x float64) string { return strconv.FormatFloat(rounded(x), 'f', -1, 64) }

func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(math.Round(x*1e6)/1e6, 'g', 4, 64), 64)
	return x + 0 // adding zero turns −0 into 0
}

// Figures returns the figures that the profile has, in the order of the file.
func (p *Profile) Figures() []Figure {
	var list []Figure
	for _, k := range p.keys() {
		if p.Has(k.name) {
			list = append(list, Figure{Key: k.name, Doc: k.doc, Value: k.get(p), Unit: k.unit, IsSwitch: k.flag != nil, Group: k.group})
		}
	}
	return list
}

// Has reports whether the profile has a figure. It lacks those that the game has no use for, and those that its file
// leaves out.
func (p *Profile) Has(key string) bool { return !slices.Contains(p.omitted, key) }

// MarshalJSON writes one object with the game's name and each figure.
func (p *Profile) MarshalJSON() ([]byte, error) {
	name, err := json.Marshal(p.Game)
	var b bytes.Buffer
	fmt.Fprintf(&b, `{"game":%s`, name)
	for _, f := range p.Figures() {
		key, _ := json.Marshal(f.Key)
		fmt.Fprintf(&b, ",%s:%s", key, f.Text())
	}
	return append(b.Bytes(), '}'), err
}

func (p *Profile) clone() *Profile {
	c := *p
	c.InputSpeeds, c.omitted = maps.Clone(p.InputSpeeds), slices.Clone(p.omitted)
	return &c
}

// take copies the figures that another profile has, and that pass a test.
func (p *Profile) take(from *Profile, wanted func(*key) bool) {
	for _, k := range from.keys() {
		if from.Has(k.name) && wanted(&k) {
			k.set(p, k.get(from))
			p.omitted = slices.DeleteFunc(p.omitted, func(name string) bool { return name == k.name })
		}
	}
}

// Change is a figure that differs between two profiles, or between one and what its game declares.
type Change struct {
	Key  string  `json:"key"`
	From float64 `json:"from"`
	To   float64 `json:"to"`
	Unit string  `json:"unit,omitempty"`
	// Text says it in a few words, such as "jump peak 90 → 84 cm".
	Text string `json:"text"`
}

// Drift returns the figures that now has moved from p by more than 1%, or by more than they can be measured to.
func (p *Profile) Drift(now *Profile) []Change {
	var changes []Change
	for _, k := range p.keys() {
		from, to := k.get(p), k.get(now)
		if p.Has(k.name) && math.Abs(to-from) > max(0.01*math.Abs(from), k.grain) {
			changes = append(changes, Change{k.name, from, to, k.unit, k.words() + " " + k.text(from) + " → " + k.withUnit(to)})
		}
	}
	return changes
}
