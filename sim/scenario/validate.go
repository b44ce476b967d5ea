package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

const serverName = "server"

// Validate applies the checks of [Load] to a scenario that was built in Go or read from a recording. It opens no file.
// The error names the value by its keys, as in "player[0].hz".
func Validate(sc *sim.Scenario, game *sim.Game) error {
	if sc == nil || sc.Level == nil {
		return errors.New("the scenario has no level; an empty one is &sim.Level{}")
	}
	return schema{game, &files{}}.scenario().check(sc)
}

// verify checks how the parts of a scenario, each sound by itself, fit each other and the game.
func (s schema) verify(sc *sim.Scenario) error {
	traits, err := s.traits(sc.Tuning)
	if err != nil {
		return inKey("tuning", err)
	}
	c, err := castOf(sc)
	if err != nil {
		return err
	}
	game := abilities{s.game.Name, traits}
	return cmp.Or(
		c.checkBoxNames(sc.Level),
		each("body", sc.Bodies, c.checkDriver),
		each("event", sc.Events, func(e *sim.Event) error { return c.checkEvent(e, s.game) }),
		each("expect", sc.Expects, c.checkExpect),
		game.checkLevel(sc.Level),
		each("player", sc.Players, game.checkPlayer),
		checkCornerWork(sc.Level.Polygons),
		checkWork(sc, traits),
	)
}

func (s schema) traits(tuning sim.Settings) (sim.Traits, error) {
	settings, err := s.game.Resolve(tuning)
	if err != nil || s.game.Traits == nil {
		return sim.Traits{Accepts: math.MaxUint32}, err
	}
	return s.game.Traits(settings), nil
}

// each returns the first error among the items of a list.
func each[T any](key string, items []T, check func(*T) error) error {
	for i := range items {
		if err := check(&items[i]); err != nil {
			return inKey(key, inItem(i, err))
		}
	}
	return nil
}

// cast is the entities by name. A body's entry is nil.
type cast map[string]*sim.Player

func castOf(sc *sim.Scenario) (cast, error) {
	c := cast{}
	return c, cmp.Or(
		each("player", sc.Players, func(p *sim.Player) error { return c.add(p.Name, p) }),
		each("body", sc.Bodies, func(b *sim.Body) error { return c.add(b.Name, nil) }),
	)
}

func (c cast) add(name string, p *sim.Player) error {
	if name == serverName {
		return faultf("name", "%q is reserved", name)
	}
	if err := c.checkFree(name); err != nil {
		return err
	}
	c[name] = p
	return nil
}

func (c cast) checkFree(name string) error {
	switch p, taken := c[name]; {
	case p != nil:
		return faultf("name", "%q is already the name of a player", name)
	case taken:
		return faultf("name", "%q is already the name of a body", name)
	}
	return nil
}

func (c cast) names() []string { return slices.Sorted(maps.Keys(c)) }

func (c cast) players() []string {
	return slices.DeleteFunc(c.names(), func(name string) bool { return c[name] == nil })
}

// checkBoxNames makes sure that the name of a row's base means one thing.
func (c cast) checkBoxNames(level *sim.Level) error {
	taken := map[string]bool{}
	return each("box", level.Boxes, func(b *sim.Box) error {
		switch {
		case b.Name == "":
			return nil
		case taken[b.Name]:
			return faultf("name", "%q is already the name of a box", b.Name)
		case namesUnnamedShape(level, b.Name):
			return faultf("name", "%q is how rows already name a shape that has no name of its own", b.Name)
		}
		taken[b.Name] = true
		return c.checkFree(b.Name)
	})
}

func namesUnnamedShape(level *sim.Level, name string) bool {
	kind := strings.TrimRight(name, "0123456789")
	n, err := strconv.Atoi(name[len(kind):])
	if err != nil || name[len(kind)] == '0' {
		return false
	}
	return kind == "mesh" && n <= len(level.Meshes) || kind == "polygon" && n <= len(level.Polygons) ||
		kind == "box" && n <= len(level.Boxes) && level.Boxes[n-1].Name == ""
}

func (c cast) checkDriver(b *sim.Body) error {
	if b.Driver != "" && c[b.Driver] == nil {
		return inKey("driver", unknown("player", b.Driver, c.players()))
	}
	return nil
}

// checkEvent asks for a handler only where a pawn is meant: any body can be teleported or pushed.
func (c cast) checkEvent(e *sim.Event, game *sim.Game) error {
	switch p, known := c[e.Entity]; {
	case !known:
		return inKey("entity", unknown("entity", e.Entity, c.names()))
	case p == nil && (e.Kind == sim.WeaponPenalty || e.Kind == sim.Fly || e.Kind == sim.Buff):
		return faultf(string(e.Kind), "is for players, and %q is a body", e.Entity)
	case p != nil && !slices.Contains(game.Events, e.Kind):
		return faultf(string(e.Kind), "the game %q has no handler for this event", game.Name)
	}
	return nil
}

func (c cast) checkExpect(e *sim.Expect) error {
	p, known := c[e.Entity]
	viewer := c[e.Node]
	switch {
	case !known:
		return inKey("entity", unknown("entity", e.Entity, c.names()))
	case viewer == nil && e.Node != "" && e.Node != serverName:
		return inKey("node", unknown("node", e.Node, append(c.players(), serverName)))
	case viewer != nil && viewer.Blind && viewer != p:
		return faultf("node", "%q has observes = false, so it never sees %q", e.Node, e.Entity)
	case p == nil && e.Corrections != nil:
		return faultf("corrections", "is for players, and %q is a body", e.Entity)
	}
	return nil
}

// abilities is what a game takes.
type abilities struct {
	name string
	sim.Traits
}

// need refuses a key that is in use, if the game lacks the feature.
func (a abilities) need(used bool, feature sim.Features, key, what string) error {
	if used && !a.Accepts.Has(feature) {
		return faultf(key, "the game %q does not accept %s", a.name, what)
	}
	return nil
}

func (a abilities) checkLevel(level *sim.Level) error {
	moving := 0
	return cmp.Or(
		a.need(len(level.Meshes) > 0, sim.Triangles, "mesh", "meshes"),
		a.need(len(level.Polygons) > 0, sim.Triangles, "polygon", "polygons"),
		each("box", level.Boxes, func(b *sim.Box) error {
			if b.Moves() {
				if moving++; moving > maxMovingBoxes {
					return fmt.Errorf("more than %d boxes move", maxMovingBoxes)
				}
			}
			return a.checkBox(b)
		}),
	)
}

func (a abilities) checkBox(b *sim.Box) error {
	return cmp.Or(
		a.need(b.Kind == sim.WaterBox, sim.Water, "kind", "water"),
		a.need(b.Kind == sim.TriggerBox, sim.Triggers, "kind", "triggers"),
		a.need(b.NoStepUp, sim.NoStepBoxes, "step_up", "boxes that forbid stepping up"),
		a.need(b.Spin != 0, sim.MovingBoxes, "spin", "moving boxes"),
		a.need(len(b.Path) > 0, sim.MovingBoxes, "path", "moving boxes"),
		inKey("min", a.checkOnGrid(b.Min.X, b.Min.Y, b.Min.Z)),
		inKey("max", a.checkOnGrid(b.Max.X, b.Max.Y, b.Max.Z)),
	)
}

func (a abilities) checkOnGrid(coordinates ...float64) error {
	const slack = 1e-6 // of a cell, for a grid such as 0.1 that no float holds exactly
	for _, x := range coordinates {
		if cells := x / a.Grid; a.Grid > 0 && math.Abs(cells-math.Round(cells)) > slack {
			return fmt.Errorf("%v is not on the %v cm grid of the game %q", tomltree.NewNumber(x), a.Grid, a.name)
		}
	}
	return nil
}

func (a abilities) checkPlayer(p *sim.Player) error {
	return cmp.Or(
		a.need(p.Static, sim.ActorOptions, "static", "static players"),
		a.need(p.PassesWorld, sim.ActorOptions, "collide_world", "collision flags"),
		a.need(p.PassesActors, sim.ActorOptions, "collide_actors", "collision flags"),
		a.need(len(p.Attachments) > 0, sim.ActorOptions, "attachments", "attachments"),
	)
}
