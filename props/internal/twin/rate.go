package twin

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// At another frame rate a pawn meets each edge and each landing at another moment of its tick, and may rightly go another
// way from there. So rates are compared on a plain floor: first a player's input without its jumps, then one jump.

// usualRate is what every other is compared with. Each has a tick that starts on every multiple of beat.
const usualRate, beat = 60, 100 * time.Millisecond

// otherRate returns the rate that a player's input is tried at: about its own, unless that is about the usual one.
func otherRate(p *sim.Player) float64 {
	hz := cmp.Or(p.Hz, usualRate)
	if len(p.Frames) > 0 {
		hz = 1 / p.Frames[0].Seconds()
	}
	if hz = min(max(edit.Round(hz, 10), 20), 1000); hz > 40 && hz < 100 {
		return 2 * usualRate
	}
	return hz
}

// Tolerance is how far two rates may part: a distance, and a share of the way gone or of the jump's height.
type Tolerance struct{ Distance, Share float64 }

// CompareRates returns a finding if a player's input moves it differently at its own rate than at the usual one.
func CompareRates(ctx context.Context, game *sim.Game, sc *sim.Scenario, player *sim.Player, tolerance Tolerance) (*sim.Finding, error) {
	traits, err := edit.Traits(game, sc.Tuning)
	if err != nil {
		return nil, err
	}
	plain, jumpAt := onPlainFloor(sc, player, &traits)
	hz := otherRate(player)
	usual, err := runAt(ctx, game, plain, usualRate)
	if err != nil {
		return nil, err
	}
	other, err := runAt(ctx, game, plain, hz)
	if err != nil || len(usual) == 0 || len(other) == 0 {
		return nil, err
	}
	c := rates{usual: usual, other: other, hz: hz, tick: 1 / min(hz, usualRate), Tolerance: tolerance}
	f := c.partOnGround(jumpAt, &traits)
	if f == nil {
		f = c.partInJump(jumpAt, &traits)
	}
	if f != nil {
		f.Node, f.Role, f.Entity, f.Unit = sim.ServerName, sim.Authority, player.Name, "cm"
	}
	return f, nil
}

// onPlainFloor returns the match to compare, and when its jump is. Every cue falls on a beat.
func onPlainFloor(sc *sim.Scenario, player *sim.Player, traits *sim.Traits) (*sim.Scenario, time.Duration) {
	const settle, longest = 5 * beat, 10 * time.Second
	p := sim.Player{Name: player.Name, At: geom.V(0, 0, 0.9*traits.FloorGap), WeaponPenalty: player.WeaponPenalty}
	jumps, end := false, settle
	for _, cue := range player.Script {
		jumps = jumps || cue.Input.Jump
		cue.Time, cue.Input.Jump = settle+(cue.Time-player.Script[0].Time).Round(beat), false
		if n := len(p.Script); n > 0 && p.Script[n-1].Time == cue.Time {
			p.Script = p.Script[:n-1]
		}
		if cue.Time < longest {
			p.Script, end = append(p.Script, cue), cue.Time
		}
	}
	end = min(max(end+settle, settle+(sc.Duration/2).Round(beat)), longest+settle)
	plain := &sim.Scenario{Duration: end + beat, Seed: sc.Seed, Tuning: sc.Tuning}
	if jumps && traits.Gravity > 0 {
		p.Script = append(p.Script, sim.Cue{Time: end}, sim.Cue{Time: end + settle, Input: sim.Input{Jump: true}})
		plain.Duration = end + settle + 2*beat + time.Duration(min(1.5*traits.JumpSpeed/traits.Gravity, 10)*1e9)
	}
	reach := edit.Round(min(2*cmp.Or(traits.MaxSpeed, 2000)*plain.Duration.Seconds()+1000, 1e6), cmp.Or(traits.Grid, 1))
	floor := geom.Bounds{Min: geom.V(-reach, -reach, -cmp.Or(traits.Grid, 20)), Max: geom.V(reach, reach, 0)}
	plain.Level, plain.Players = &sim.Level{Boxes: []sim.Box{{Bounds: floor}}}, []sim.Player{p}
	return plain, end
}

// timed is where the server's pawn was after some move time.
type timed struct {
	time time.Duration
	pos  geom.Vec3
}

type timedPath []timed

func runAt(ctx context.Context, game *sim.Game, sc *sim.Scenario, hz float64) (path timedPath, _ error) {
	sc = edit.Clone(sc)
	sc.Server.Hz, sc.Players[0].Hz = min(hz, usualRate), hz
	var clock time.Duration
	err := replay.Run(ctx, game, sc, replay.Options{Node: sim.ServerName}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for i := range e.Rows {
			row := &e.Rows[i]
			if clock += row.Dt; !row.Has.All(sim.HasDt) {
				clock = row.Time
			}
			if len(path) == 0 || clock > path[len(path)-1].time {
				path = append(path, timed{clock, row.Pos})
			}
		}
		return nil
	}))
	return path, err
}

func (p timedPath) at(t time.Duration) geom.Vec3 {
	i, _ := slices.BinarySearchFunc(p, t, func(s timed, t time.Duration) int { return cmp.Compare(s.time, t) })
	if i == 0 || i == len(p) {
		return p[max(i-1, 0)].pos
	}
	return p[i-1].pos.Lerp(p[i].pos, float64(t-p[i-1].time)/float64(p[i].time-p[i-1].time))
}

// peak returns how high it got after a time, from where it was then.
func (p timedPath) peak(from time.Duration) (top timed, rise float64) {
	floor := p.at(from).Z
	for _, s := range p {
		if s.time >= from && s.pos.Z-floor >= rise {
			top, rise = s, s.pos.Z-floor
		}
	}
	return top, rise
}

type rates struct {
	usual, other timedPath
	// hz is the other rate, and tick the length of the longer tick, in seconds.
	hz, tick float64
	Tolerance
}

// partOnGround allows each change of velocity to come a tick early or late, as it does with any way of integrating.
func (c *rates) partOnGround(until time.Duration, traits *sim.Traits) *sim.Finding {
	// A game that declares that it caps a substep's speed before the drag is slower by half that drag.
	share := c.Share + traits.Handling.Drag*min(traits.Handling.Substep.Seconds(), c.tick)/2
	allowed := c.Distance
	var before geom.Vec3
	for t := beat; t <= until; t += beat {
		// It looks a beat ahead, since a change in the last tick hardly shows in the mean.
		move := c.usual.at(t + beat).Sub(c.usual.at(t)).Flat()
		allowed += share*move.Len() + 1.5*move.Dist(before)*c.tick/beat.Seconds()
		before = move
		if want, got := c.usual.at(t), c.other.at(t); want.Sub(got).Flat().Len() > allowed {
			return &sim.Finding{
				Kind: "paths part", Message: fmt.Sprintf("on a plain floor, its input takes it elsewhere at %.0f Hz than at %d", c.hz, usualRate),
				Field: "pos", Want: place(want), Got: place(got), Size: want.Sub(got).Flat().Len() - allowed,
				Time: t,
			}
		}
	}
	return nil
}

func (c *rates) partInJump(from time.Duration, traits *sim.Traits) *sim.Finding {
	_, want := c.usual.peak(from)
	top, got := c.other.peak(from)
	// The true top may lie between two rows, and the server may run two frames' moves at once.
	between := traits.Gravity * max(c.tick, 2.0/usualRate) * max(c.tick, 2.0/usualRate) / 8
	allowed := c.Distance/2 + c.Share*want + between
	if math.Abs(want-got) <= allowed {
		return nil
	}
	return &sim.Finding{
		Kind: "jump height", Message: fmt.Sprintf("it jumps %.1f cm at %.0f Hz, and %.1f at %d", got, c.hz, want, usualRate),
		Field: "peak", Want: fmt.Sprintf("%.3f", want), Got: fmt.Sprintf("%.3f", got), Size: math.Abs(want-got) - allowed,
		Time: top.time,
	}
}
