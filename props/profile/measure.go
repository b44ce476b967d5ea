package profile

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Measurement is what [Measure] found.
type Measurement struct {
	Profile *Profile
	// Differences are the figures that are not what the game declares. From is the declared value.
	Differences []Change
	// Suspects are what looked like bugs. None of them has gone into the profile.
	Suspects []Suspect
}

// Measure runs a game on all the courses, with a tuning on top of its defaults. That is about three minutes of play.
func Measure(ctx context.Context, game *sim.Game, tuning sim.Settings) (*Measurement, error) {
	b, err := newBench(game, tuning)
	if err != nil {
		return nil, err
	}
	b.ctx = ctx
	b.measureBasics(b.fallTime())
	for _, extra := range extras {
		extra.measure(b)
	}
	b.measureConventions()
	b.measureGap()
	b.measureStep()
	b.measureSlope()
	b.measureSlideUp()
	b.measurePushOut()
	// These can't be told from bugs, so only a profile that a person has seen may have them.
	b.measureAirJumps()
	b.measureCoyoteTime()
	b.measureCrouchLift()
	b.measureAirStep()
	b.checkLanding()
	b.checkCompass()
	b.checkAirCompass()
	b.checkRates()
	if b.err != nil {
		return nil, fmt.Errorf("measuring the game %q: %w", game.Name, b.err)
	}
	// The true top of a jump lies between two ticks, so its last digit would only be noise.
	b.JumpPeak, b.TapPeak = edit.Round(b.JumpPeak, 0.1), edit.Round(b.TapPeak, 0.1)
	for _, k := range b.keys() {
		k.set(b.Profile, min(rounded(k.get(b.Profile)), max(k.most, 1)))
	}
	return &Measurement{Profile: b.Profile, Differences: b.differences(), Suspects: b.suspects}, nil
}

// measureBasics runs the courses that every match needs.
func (b *bench) measureBasics(fallTime float64) {
	b.measureInnerTick()
	b.measureRun()
	b.measureClockGrain()
	b.measureFall(fallTime)
	b.measureJump()
	b.measureLedge()
}

// measureConventions runs the courses whose results a change of tuning leaves much the same.
func (b *bench) measureConventions() {
	b.checkDrop()
	b.measureStrafing()
	b.measureCrouchClamp()
	b.measureJumpBoost()
	b.measureWallDrag()
	b.measureImpulse()
	b.measureTeleport()
	b.measureBase()
	b.measurePitch()
}

// nearestTo returns the index of the value that is nearest to a declared one, or of the first if none is declared.
func nearestTo(declared float64, values []float64) (best int) {
	for i, v := range values {
		if declared > 0 && math.Abs(v-declared) < math.Abs(values[best]-declared) {
			best = i
		}
	}
	return best
}

// checkCompass runs in eight directions. If they differ, the speeds that were measured along X can't all be trusted.
func (b *bench) checkCompass() {
	var speeds []float64
	for yaw := 0.0; yaw < 360; yaw += 45 {
		speeds = append(speeds, b.speedWith(fmt.Sprintf("at yaw %.0f", yaw), sim.Input{Forward: 1, Yaw: yaw}))
	}
	slowest, fastest := slices.Min(speeds), slices.Max(speeds)
	if fastest > slowest*(1+sameSpeed) {
		b.suspect("compass", "top speed depends on the compass: %.0f cm/s at yaw %d, and %.0f at yaw %d",
			slowest, 45*slices.Index(speeds, slowest), fastest, 45*slices.Index(speeds, fastest))
		b.TopSpeed = speeds[nearestTo(b.traits.MaxSpeed, speeds)]
	}
	if left := b.speedWith("sideways", sim.Input{Right: -1, Yaw: -90}); math.Abs(left-b.SideSpeed) > sameSpeed*b.SideSpeed {
		b.suspect("lopsided", "it goes left at %.0f cm/s, and right at %.0f", left, b.SideSpeed)
		b.SideSpeed = max(left, b.SideSpeed)
	}
}

// checkRates runs and jumps at other frame rates.
func (b *bench) checkRates() {
	if b.traits.TickHz > 0 || b.InnerTick > 0 {
		return
	}
	rates := []float64{60, 20, 30, 125, 250}
	speeds, peaks := []float64{b.velocityWith(forward, 0).Len()}, []float64{b.JumpPeak}
	for _, hz := range rates[1:] {
		speeds = append(speeds, b.velocityWith(forward, hz).Len())
		peaks = append(peaks, firstPeak(b.jumps(b.JumpTime+0.1, hz, 0)))
	}
	differ := func(kind, what, unit string, values []float64, allowed float64) bool {
		low, high := slices.Min(values), slices.Max(values)
		if high-low > allowed {
			b.suspect(kind, "%s depends on the frame rate: %.1f %s at %.0f Hz, and %.1f at %.0f Hz",
				what, low, unit, rates[slices.Index(values, low)], high, rates[slices.Index(values, high)])
		}
		return high-low > allowed
	}
	differ("speed by rate", "top speed", speed, speeds, 2*sameSpeed*b.TopSpeed)
	// The true peak may fall between two rows.
	if differ("jump by rate", "the jump's peak", length, peaks, 0.03*b.JumpPeak+b.Gravity/(8*rates[1]*rates[1])) {
		peak := peaks[nearestTo(declaredPeak(&b.traits), peaks)]
		b.JumpPeak, b.TapPeak = peak, b.TapPeak*peak/max(b.JumpPeak, leastRise)
	}
}

// declaredPeak returns the height of a jump that follows gravity exactly.
func declaredPeak(t *sim.Traits) float64 {
	if t.Gravity == 0 {
		return 0
	}
	return t.JumpSpeed * t.JumpSpeed / (2 * t.Gravity)
}

// declaredBy returns the figures that follow from a game's traits alone.
func declaredBy(game *sim.Game, traits sim.Traits) *Profile {
	p := &Profile{Game: game.Name}
	values := map[string]float64{
		"top_speed": traits.MaxSpeed, "swim_speed": traits.SwimSpeed, "fly_speed": traits.FlySpeed,
		"gravity": traits.Gravity, "terminal_speed": traits.TerminalSpeed, "jump_peak": declaredPeak(&traits), "max_step": traits.MaxStep,
	}
	if z := traits.WalkableZ; z > 0 {
		values["max_slope"] = geom.Atan2(math.Sqrt(max(0, 1-z*z)), z)
	}
	for _, k := range fixedKeys {
		if value := values[k.name]; value > 0 || k.name == "max_step" {
			k.set(p, value)
		} else {
			p.omitted = append(p.omitted, k.name)
		}
	}
	return p
}

// differences compares the profile with what the game declares, to 2% or to what a grid lets be measured.
func (b *bench) differences() []Change {
	declared := declaredBy(b.game, b.traits)
	if grid := b.traits.Grid; grid > 0 {
		declared.MaxStep = math.Floor(declared.MaxStep/grid) * grid
	}
	var list []Change
	for _, k := range fixedKeys {
		want, got := k.get(declared), k.get(b.Profile)
		if k.name == "top_speed" {
			// What is declared is the most that any input gives.
			for _, with := range b.InputSpeeds {
				got = max(got, with)
			}
		}
		if k.name == "gravity" && math.Abs(b.RisingGravity-want) < math.Abs(got-want) {
			got = b.RisingGravity // a game with two may declare either
		}
		if declared.Has(k.name) && b.Has(k.name) && math.Abs(got-want) > max(0.02*want, k.grain) {
			list = append(list, Change{k.name, rounded(want), got, k.unit, k.words() + " is " + k.withUnit(got) + ", and the game declares " + k.text(want)})
		}
	}
	if hz := math.Round(1 / b.InnerTick); b.InnerTick > 0 {
		list = append(list, Change{"tick_hz", 0, hz, "Hz", fmt.Sprintf("it moves %.0f times a second, and declares no tick: the rules are sharper if it does", hz)})
	}
	return list
}
