package compare_test

import (
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/compare"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

var game = reference.Game()

// run compares strategies on a case of the corpus, and returns the results for each in the order of the sweep.
func run(t *testing.T, name string, strategies []string, sweep string, sets ...string) []compare.Result {
	t.Helper()
	sc, err := scenario.Load("../../../corpus/bodies/"+name+".toml", game, sets...)
	if err != nil {
		t.Fatal(err)
	}
	variants, err := compare.Variants(game, sc, strategies, sweep)
	if err != nil {
		t.Fatal(err)
	}
	results, err := compare.Run(t.Context(), game, variants, compare.Options{Series: true})
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// measure is one figure of a result.
type measure func(compare.Result) float64

func rms(r compare.Result) float64           { return r.PositionRMS }
func headingJitter(r compare.Result) float64 { return r.HeadingJitter }
func lag(r compare.Result) float64           { return *r.Lag }
func hardSnaps(r compare.Result) float64     { return float64(r.HardSnaps) }
func penetration(r compare.Result) float64   { return r.Penetration }

func last(track compare.Track) compare.Point { return track.Series[len(track.Series)-1] }

func lastError(r compare.Result) float64 {
	return last(r.Tracks[0]).Shown.Pos.Dist(last(r.Tracks[0]).Server.Pos)
}

// steps returns how far the first copy moves in each tick, once packets are flowing.
func steps(r compare.Result) (lengths []float64) {
	series := r.Tracks[0].Series
	for i := 20; i < len(series); i++ {
		lengths = append(lengths, series[i].Shown.Pos.Dist(series[i-1].Shown.Pos))
	}
	return lengths
}

func longestStep(r compare.Result) float64 { return slices.Max(steps(r)) }

func stalledTicks(r compare.Result) float64 {
	return float64(len(slices.DeleteFunc(steps(r), func(length float64) bool { return length > 0 })))
}

// overshoot is how much further along X the copy ever goes than the server's.
func overshoot(r compare.Result) float64 {
	shown, server := math.Inf(-1), math.Inf(-1)
	for _, p := range r.Tracks[0].Series {
		shown, server = max(shown, p.Shown.Pos.X), max(server, p.Server.Pos.X)
	}
	return shown - server
}

func secondsFarOff(r compare.Result) (seconds float64) {
	for _, p := range r.Tracks[0].Series {
		if p.Shown.Pos.Dist(p.Server.Pos) > 20 {
			seconds += 1.0 / 60
		}
	}
	return seconds
}

func TestEachWeaknessAppearsAndAgedHasNone(t *testing.T) {
	for _, c := range []struct {
		weakness, file, strategy string
		measure                  measure
		// The strategy's figure is at least weak, and that of aged at most sound.
		weak, sound float64
	}{
		{"parts for good", "none-parts-for-good", "none", lastError, 500, 5},
		{"stutters", "snap-stutters", "snap", longestStep, 60, 11},
		{"stands between packets", "snap-stutters", "snap", stalledTicks, 55, 0},
		{"lags", "interpolate-lags-and-stalls", "interpolate", lag, 0.05 + 0.1 - 1.0/60, 0.005},
		{"stalls", "interpolate-lags-and-stalls", "interpolate", stalledTicks, 12, 0},
		{"misses a bounce", "interpolate-misses-a-bounce", "interpolate", func(r compare.Result) float64 { return -overshoot(r) }, 45, 5},
		{"goes through a wall", "extrapolate-through-a-wall", "extrapolate", overshoot, 2 * 20, 5},
		{"is seen in the wall", "extrapolate-through-a-wall", "extrapolate", penetration, 10, 0.25},
		{"jumps back", "extrapolate-through-a-wall", "extrapolate", longestStep, 100, 25},
		{"mends slowly", "blend-mends-slowly", "blend", secondsFarOff, 0.5, 0.1},
		{"trails", "unreal-weaving-vehicle", "unreal", lag, 0.06, 0.005},
		{"saws", "unreal-weaving-vehicle", "unreal", headingJitter, 1, 0.1},
		{"lets two clients part", "drift-parts-two-clients", "none", func(r compare.Result) float64 {
			return last(r.Tracks[0]).Shown.Pos.Dist(last(r.Tracks[1]).Shown.Pos)
		}, 30, 10},
	} {
		t.Run(c.strategy+" "+c.weakness, func(t *testing.T) {
			results := run(t, c.file, []string{c.strategy, "aged"}, "")
			if got, aged := c.measure(results[0]), c.measure(results[1]); !(got >= c.weak && aged <= c.sound) {
				t.Errorf("it has %v and aged %v; want at least %v and at most %v", got, aged, c.weak, c.sound)
			}
		})
	}
}

func TestUnrealSnapsWhenHeldBackOrFarOff(t *testing.T) {
	// The server teleports the body at 0.6 s, and the first tick that knows of it ends at 0.667 s.
	for file, wait := range map[string]float64{"unreal-held-back": 0.5, "unreal-far-off": 0} {
		result := run(t, file, []string{"unreal"}, "")[0]
		i := slices.IndexFunc(result.Tracks[0].Series, func(p compare.Point) bool { return p.HardSnap })
		if result.HardSnaps != 1 || math.Abs(result.Tracks[0].Series[i].Time.Seconds()-0.667-wait) > 0.02 {
			t.Errorf("%s: %d snaps, the first in tick %d", file, result.HardSnaps, i)
		}
	}
}

func TestEachOfBlendsThresholdsFiresAlone(t *testing.T) {
	snapped := func(sets ...string) (names []string) {
		for _, track := range run(t, "blend-thresholds", []string{"blend"}, "", sets...)[0].Tracks {
			if slices.ContainsFunc(track.Series, func(p compare.Point) bool { return p.HardSnap }) {
				names = append(names, track.Entity)
			}
		}
		return names
	}
	if all := snapped(); len(all) != 3 {
		t.Errorf("only %v snap", all)
	}
	for name, off := range map[string]string{"far": "snap_distance=1e6", "turned": "snap_angle=180", "reversed": "snap_velocity_angle=180"} {
		if rest := snapped("tuning." + off); len(rest) != 2 || slices.Contains(rest, name) {
			t.Errorf("with %s, %v snap", off, rest)
		}
	}
}

func TestALowerAngleLerpAboutHalvesTheSaw(t *testing.T) {
	results := run(t, "unreal-weaving-vehicle", nil, "tuning.angle_lerp=0.2,0.4")
	if share := results[0].HeadingJitter / results[1].HeadingJitter; share < 0.35 || share > 0.6 {
		t.Errorf("0.2 leaves %v of the jitter", share)
	}
}

func TestAgedBeatsUnrealOnTheVehicleAtAnyRate(t *testing.T) {
	results := run(t, "unreal-weaving-vehicle", []string{"aged", "unreal"}, "player.driver.hz=60,30,144")
	aged, unreal := results[:3], results[3]
	if aged[0].HeadingJitter > unreal.HeadingJitter/10 || aged[0].PositionRMS > unreal.PositionRMS/5 {
		t.Errorf("aged has %+v and unreal %+v", aged[0].Measures, unreal.Measures)
	}
	for _, r := range aged[1:] {
		// A tick of 30 Hz is 50 cm of travel, and up to 3.3 degrees of turn.
		if math.Abs(r.PositionRMS-aged[0].PositionRMS) > 2.5 || math.Abs(r.HeadingRMS-aged[0].HeadingRMS) > 0.6 || r.HardSnaps > 0 {
			t.Errorf("%s has %+v, and 60 Hz %+v", r.Name, r.Measures, aged[0].Measures)
		}
	}
}

func TestAgedIsNoWorseThanUnreal(t *testing.T) {
	const starlink = "../../../../shared/data/net/ping/starlink_2025-05-29_linux.txt"
	for name, link := range map[string]string{"average": "average", "bad": "bad", "starlink": `{trace = "` + starlink + `"}`} {
		for _, file := range []string{"bouncing", "kicked", "stacked"} {
			t.Run(file+" on "+name, func(t *testing.T) {
				if _, err := os.Stat(starlink); err != nil && name == "starlink" {
					t.Skip("the Starlink log is not beside the repository")
				}
				results := run(t, file, []string{"aged", "unreal"}, "", "player.*.link="+link, "seconds=6")
				if rms(results[0]) > rms(results[1]) || hardSnaps(results[0]) > hardSnaps(results[1]) {
					t.Errorf("aged has %+v and unreal %+v", results[0].Measures, results[1].Measures)
				}
			})
		}
	}
}

func TestMeasuresMatchWhatASnappedGlideMustGive(t *testing.T) {
	// At 10 cm a tick, with a packet each 6 ticks that is 3 ticks old when it is shown, the error saws from 30 to 80 cm.
	sc, err := scenario.Load("../../../corpus/bodies/snap-stutters.toml", game)
	if err != nil {
		t.Fatal(err)
	}
	results, err := compare.Run(t.Context(), game, []compare.Variant{{Scenario: sc}}, compare.Options{From: 505 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	r := results[0]
	for name, pair := range map[string][2]float64{
		"rms":    {r.PositionRMS, 10 * math.Sqrt((9+16+25+36+49+64)/6.0)},
		"worst":  {r.PositionWorst, 80},
		"lag":    {*r.Lag, 5.5 / 60},
		"jitter": {r.PositionJitter, 60 * math.Sqrt(2.0/6)},
		"snaps":  {float64(r.HardSnaps), 10},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.02 {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
	if r.Converged != nil || r.InputDelay != nil || r.Tracks != nil {
		t.Errorf("it has what the match can't give: %+v", r)
	}
}

func TestInputDelayAndConvergenceGrowWithTheLink(t *testing.T) {
	driven := run(t, "unreal-weaving-vehicle", []string{"snap"}, "player.driver.link={delay_ms = 50},{delay_ms = 150}", "server.snapshot_hz=60", "seconds=1")
	if more := *driven[1].InputDelay - *driven[0].InputDelay; math.Abs(more-0.2) > 0.02 {
		t.Errorf("200 ms more of round trip adds %v s of input delay", more)
	}
	rested := run(t, "last-packets-lost", []string{"snap", "none"}, "player.a.link={delay_ms = 200},{delay_ms = 400}")
	if more := *rested[1].Converge - *rested[0].Converge; math.Abs(more-0.2) > 0.02 || *rested[2].Converged {
		t.Errorf("200 ms more of delay adds %v s to converge, and none converged: %v", more, *rested[2].Converged)
	}
}
