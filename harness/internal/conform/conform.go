// Package conform checks the glue between retick and a game: that units, axes and shapes mean the same on both sides,
// that a saved state is whole, and that each thing which the game says it accepts reaches it. It asks nothing of the
// quality of the movement, so its scenarios are roomy and its ranges wide.
package conform

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/template"

	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// Result is how one check ended.
type Result struct {
	Name string
	// Skipped says why the check doesn't apply to the game. If it does, Scenario is the text of the match that it ran.
	Skipped, Scenario string
	// Finding is nil if the check passed. Its Cause says what to look at.
	Finding *sim.Finding
}

// Run makes every check that applies to the game, at its default settings.
func Run(ctx context.Context, game *sim.Game) ([]Result, error) {
	settings, err := game.Resolve(nil)
	if err != nil {
		return nil, err
	}
	sizes := sizesOf(game, game.Traits(settings))
	var results []Result
	for _, c := range checks {
		result := Result{Name: c.name}
		if c.needs != nil {
			result.Skipped = c.needs(sizes)
		}
		if result.Skipped == "" {
			if result.Scenario, result.Finding, err = c.run(ctx, sizes); err != nil {
				return nil, fmt.Errorf("checking %s: %w", c.name, err)
			}
		}
		results = append(results, result)
	}
	return results, nil
}

// sizes fit the scenarios to a game.
type sizes struct {
	game *sim.Game
	sim.Traits
	// unit is the measure of the levels: about a metre, or more for a large pawn, and on the game's grid.
	unit float64
	// Walk is the seconds in which a pawn covers five units and more.
	Walk float64
	// Rest is the range of heights at which a pawn stands over a floor.
	Rest float64
}

func sizesOf(game *sim.Game, t sim.Traits) *sizes {
	s := &sizes{game: game, Traits: t, unit: math.Ceil(max(100, 2*t.Shape.Radius, t.Shape.Height/2)), Walk: 5}
	if t.Grid > 0 {
		s.unit = t.Grid * math.Ceil(s.unit/t.Grid)
	}
	if t.MaxSpeed > 0 {
		s.Walk = min(math.Ceil(5*s.unit/t.MaxSpeed)+1, 30)
	}
	s.Rest = math.Ceil(t.FloorGap + t.Skin + s.unit/10)
	return s
}

// U returns a length given in units, plus some given in centimetres.
func (s *sizes) U(units float64, plus ...float64) float64 {
	length := units * s.unit
	for _, more := range plus {
		length += more
	}
	return length
}

// Back is how far from a wall a pawn's feet are when it touches that, as a negative length.
func (s *sizes) Back() float64 { return -s.Shape.Radius }

// After returns the time some seconds after a walk has ended.
func (s *sizes) After(seconds float64) float64 { return s.Walk + seconds }

// Speed returns a share of the top speed.
func (s *sizes) Speed(share float64) float64 { return share * s.MaxSpeed }

// check is a scenario whose expectations must hold.
type check struct {
	name string
	// needs returns why the check doesn't apply, or "".
	needs func(*sizes) string
	// text is a template of the scenario.
	text string
	// rules are the invariants that must hold as well, and more judges the server's rows further.
	rules []string
	more  func(ctx context.Context, game *sim.Game, sc *sim.Scenario, rows []sim.Row) (*sim.Finding, error)
	// advice says what is likely to be wrong if the check fails.
	advice string
}

func (c *check) run(ctx context.Context, s *sizes) (text string, found *sim.Finding, err error) {
	var filled strings.Builder
	if err := template.Must(template.New(c.name).Parse(c.text)).Execute(&filled, s); err != nil {
		return "", nil, err
	}
	text = strings.TrimSpace(filled.String()) + "\n"
	sc, err := scenario.Parse(c.name+".toml", []byte(text), s.game)
	if err != nil {
		return "", nil, err
	}
	var rows []sim.Row
	only := slices.Concat([]string{"finite"}, c.rules)
	if len(sc.Expects) > 0 {
		only = append(only, sim.RuleExpect)
	}
	report, err := props.Run(ctx, s.game, sc, props.Options{Only: only}, serverRows(&rows))
	switch {
	case err != nil:
	case len(report.Findings) > 0:
		found = &report.Findings[0]
	case c.more != nil:
		found, err = c.more(ctx, s.game, sc, rows)
	}
	if found != nil && found.Rule != "finite" {
		found.Cause = c.advice
	}
	return text, found, err
}

func serverRows(rows *[]sim.Row) recorder.Sink {
	return recorder.SinkFunc(func(e *recorder.Entry) error {
		if e.Node == sim.ServerName {
			*rows = append(*rows, e.Rows...)
		}
		return nil
	})
}

// sameAgain plays the match a second time, on whatever the first has left behind.
func sameAgain(ctx context.Context, game *sim.Game, sc *sim.Scenario, first []sim.Row) (*sim.Finding, error) {
	var second []sim.Row
	if err := replay.Run(ctx, game, sc, replay.Options{}, serverRows(&second)); err != nil {
		return nil, err
	}
	var comparer replay.Comparer
	comparer.AddEntries(&recorder.Entry{Node: sim.ServerName, Rows: first}, &recorder.Entry{Node: sim.ServerName, Rows: second})
	difference := comparer.Result()
	if f, differs := difference.Finding(sim.RuleReplay, "goes another way when it is played again"); differs {
		return &f, nil
	}
	return nil, nil
}

// touchesInTurn demands one entry into the trigger, and then one exit.
func touchesInTurn(_ context.Context, _ *sim.Game, _ *sim.Scenario, rows []sim.Row) (*sim.Finding, error) {
	const want = "begin-touch gate, end-touch gate"
	var touches []string
	for i := range rows {
		for _, n := range rows[i].Events {
			if n.Kind == sim.BeginTouch || n.Kind == sim.EndTouch {
				touches = append(touches, string(n.Kind)+" "+n.Other)
			}
		}
	}
	if got := strings.Join(touches, ", "); got != want {
		f := sim.Finding{Rule: sim.RuleExpect, Message: "a walk through a trigger gives other notices", Field: "events", Want: want, Got: "[" + got + "]"}
		return new(f.At(&rows[len(rows)-1])), nil
	}
	return nil, nil
}
