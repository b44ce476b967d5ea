package profile

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// bench runs courses on one game with one tuning, and fills in a profile.
type bench struct {
	ctx    context.Context
	game   *sim.Game
	traits sim.Traits
	*Profile
	// suspects are what looked like bugs.
	suspects []Suspect
	// err is the first course's that failed. Later ones don't run, and give no samples.
	err error

	// cruise is the run that gave the top speed.
	cruise path
}

func newBench(game *sim.Game, tuning sim.Settings) (*bench, error) {
	traits, err := edit.Traits(game, tuning)
	p := &Profile{Game: game.Name, Tuning: tuning, omitted: unusedKeys(game, &traits)}
	return &bench{game: game, traits: traits, Profile: p}, err
}

// course is a match of one pawn. Its times count from when the pawn has settled.
type course struct {
	seconds float64
	level   sim.Level
	// at is where the pawn starts, above its usual gap.
	at     geom.Vec3
	cues   []cue
	events []sim.Event
	// hz is the rate of both nodes. Zero means the usual one.
	hz float64
	// wait is added to the time that the pawn has to settle.
	wait float64
}

type cue struct {
	time  float64
	input sim.Input
}

// settling is how long, in seconds, a pawn is left alone before a course begins.
const settling = 0.2

func duration(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }

var (
	forward = sim.Input{Forward: 1}
	up      = geom.V(0, 0, 1)
)

// tick returns the length of a tick at the usual rate.
func (b *bench) tick() float64 {
	if inner := b.InnerTick; inner > 0 {
		return math.Ceil(0.999/60/inner) * inner
	}
	return 1 / cmp.Or(b.traits.TickHz, 60)
}

// sample is one step of the server's pawn.
type sample struct {
	// time is that of its end, on the course's clock.
	time, dt float64
	pos      geom.Vec3
	// speed is the mean velocity over the step, and stored the one that the game keeps.
	speed, stored geom.Vec3
	mode          sim.Mode
	input         sim.Input
	// event says that an event came just before it.
	event bool
}

type path []sample

func (b *bench) run(c course) path {
	if b.err != nil {
		return nil
	}
	var p path
	var last geom.Vec3
	clock, event := -settling-c.wait, false
	b.err = replay.Run(b.ctx, b.game, b.scenario(&c), replay.Options{Node: sim.ServerName}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for i := range e.Rows {
			row, dt := &e.Rows[i], e.Frame.Dt.Seconds()
			if row.Entity != pawnName {
				continue
			}
			if row.Has.All(sim.HasDt) {
				dt = row.Dt.Seconds()
			}
			event = event || slices.ContainsFunc(e.Calls, func(c recorder.Call) bool { return c.Event != nil && c.Event.Kind != sim.Join })
			if clock += dt; dt > 0 && e.Frame.Tick > 0 && row.Pos.IsFinite() {
				s := sample{clock, dt, row.Pos, row.Pos.Sub(last).Scale(1 / dt), row.Vel, row.Mode, row.Input, event}
				if !row.Has.All(sim.HasInput) {
					s.input = c.inputAt(clock - 1.5*dt) // it took a tick to come
				}
				p, event = append(p, s), false
			}
			last = row.Pos
		}
		return nil
	}))
	return p
}

func (c *course) inputAt(time float64) (in sim.Input) {
	for _, cue := range c.cues {
		if cue.time <= time {
			in = cue.input
		}
	}
	return in
}

const pawnName = "a"

func (b *bench) scenario(c *course) *sim.Scenario {
	clock := sim.Clock{Hz: c.hz}
	if b.InnerTick > 0 && c.hz == 0 {
		// Frames end halfway between the game's own ticks, so that rounding can't move one of those to the next frame.
		clock.Frames = slices.Repeat([]time.Duration{duration(b.tick())}, int((settling+c.wait+c.seconds)/b.tick())+4)
		clock.Frames[0] += duration(b.InnerTick / 2)
	}
	player := sim.Player{Name: pawnName, At: c.at.AddScaled(up, 0.9*b.traits.FloorGap), Clock: clock}
	// Cues come a little early, so that rounding can't move one to the next tick.
	at := func(time float64) time.Duration { return duration(max(0, settling+c.wait+time-1e-4)) }
	for _, cue := range c.cues {
		player.Script = append(player.Script, sim.Cue{Time: at(cue.time), Input: b.complete(cue.input)})
	}
	sc := &sim.Scenario{
		Duration: duration(settling + c.wait + c.seconds + b.tick()), Seed: edit.DefaultSeed, Tuning: b.Tuning, Level: &c.level,
		Server: sim.Server{Clock: clock}, Players: []sim.Player{player},
	}
	for _, e := range c.events {
		e.Time, e.Entity = at(e.Time.Seconds()), pawnName
		sc.Events = append(sc.Events, e)
	}
	return sc
}

// complete gives an input each of the game's own, in their order.
func (b *bench) complete(in sim.Input) sim.Input {
	given := in.Extra
	in.Extra = nil
	for _, s := range b.game.Inputs {
		field, found := given.Get(s.Name)
		if !found {
			field = sim.Number(s.Name, s.Default)
		}
		in.Extra = append(in.Extra, field)
	}
	return in
}

// snap rounds a length to the grid of a game that has one, away from zero.
func (b *bench) snap(x float64) float64 {
	grid := cmp.Or(b.traits.Grid, 1)
	return math.Copysign(math.Ceil(math.Abs(x)/grid-1e-9)*grid, x)
}

// reach returns a distance that the pawn won't cover in a time.
func (b *bench) reach(seconds float64) float64 {
	return b.snap(1.5*max(cmp.Or(b.traits.MaxSpeed, 1000), b.TopSpeed)*seconds + 4*b.traits.Shape.Radius)
}

// slab returns a box whose top is at a height, and which is wide enough for a run along X.
func (b *bench) slab(from, to, top float64) sim.Box {
	side := b.snap(6 * b.traits.Shape.Radius)
	return sim.Box{Bounds: geom.Bounds{Min: geom.V(from, -side, b.snap(-20)), Max: geom.V(to, side, top)}}
}

// runway returns a floor for running along X for a time.
func (b *bench) runway(seconds float64) sim.Level {
	return sim.Level{Boxes: []sim.Box{b.slab(-b.reach(0), b.reach(seconds), 0)}}
}

// field returns a floor for running any way for a time.
func (b *bench) field(seconds float64) sim.Level {
	r := b.reach(seconds)
	return sim.Level{Boxes: []sim.Box{{Bounds: geom.Bounds{Min: geom.V(-r, -r, b.snap(-20)), Max: geom.V(r, r, 0)}}}}
}

// during returns the samples that end after one time, and no later than another.
func (p path) during(from, to float64) path {
	const rounding = 1e-3
	p = p.from(func(s sample) bool { return s.time > from+rounding })
	return p.until(func(s sample) bool { return s.time > to+rounding })
}

// from returns the samples from the first that passes a test, and until those before it.
func (p path) from(is func(sample) bool) path { return p[len(p.until(is)):] }

func (p path) until(is func(sample) bool) path {
	if i := slices.IndexFunc(p, is); i >= 0 {
		return p[:i]
	}
	return p
}

func (p path) last() sample {
	if len(p) == 0 {
		return sample{}
	}
	return p[len(p)-1]
}

// tail returns the samples of the last seconds.
func (p path) tail(seconds float64) path { return p.during(p.last().time-seconds, math.Inf(1)) }

// velocity returns the mean over all samples.
func (p path) velocity() geom.Vec3 {
	var moved geom.Vec3
	for _, s := range p {
		moved = moved.AddScaled(s.speed, s.dt)
	}
	return moved.Scale(1 / max(p.seconds(), 1e-9))
}

func (p path) seconds() (sum float64) {
	for _, s := range p {
		sum += s.dt
	}
	return sum
}

// most returns the highest value of any sample, or zero.
func (p path) most(value func(sample) float64) (most float64) {
	for _, s := range p {
		most = max(most, value(s))
	}
	return most
}

func pace(s sample) float64 { return s.speed.Flat().Len() }

func steers(s sample) bool { return s.input.Forward != 0 || s.input.Right != 0 }

func coasts(s sample) bool { return !steers(s) }
