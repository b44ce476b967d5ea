package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// events may be written in any order, such as by entity. Those of equal time keep theirs.
func (s schema) events() codec[[]sim.Event] {
	c := timeline(maxLongList, s.event().codec(), func(e *sim.Event) time.Duration { return e.Time })
	read := c.read
	c.read = func(v *value, dst *[]sim.Event) error {
		if v.Kind == tomltree.List {
			if err := v.Expand(); err != nil {
				return err
			}
			// It is the document that is sorted, so that an event's index still leads to its line.
			slices.SortStableFunc(v.Items, func(a, b *value) int { return cmp.Compare(writtenTime(a), writtenTime(b)) })
		}
		return read(v, dst)
	}
	return c
}

func writtenTime(event *value) (t time.Duration) {
	if v := event.Get("time"); v != nil {
		_ = instant.read(v, &t) // reported when the event is read
	}
	return t
}

func (s schema) event() table[sim.Event] {
	type S = sim.Event
	actions := table[S]{keys: []key[S]{
		action(sim.Teleport, point, eventVector).
			means("moves a player or a body to this place"),
		action(sim.Impulse, vector(1e6), eventVector).
			means("adds this to the velocity of a player or a body, in cm/s"),
		action(sim.WeaponPenalty, number(0, 1), eventValue).
			means("sets the share of its speed that a player loses"),
		action(sim.Fly, zeroOrOne, eventValue).
			means("starts or ends a player's flying"),
		action(sim.Buff, boostTable.codec(), func(e *S) *sim.Boost { return &e.Buff }).
			means("a change to a player's speed and acceleration, for a time"),
	}}
	for _, kind := range s.game.Events {
		if kind != sim.Join && kind != sim.Leave && !slices.Contains(actions.names(), string(kind)) {
			actions.keys = append(actions.keys, action(kind, ownEvent(), func(e *S) *S { return e }).
				means("an event of one of the game's own kinds, under that kind's name"))
		}
	}
	kinds := actions.names()
	common := []key[S]{
		required("time", instant, func(e *S) *time.Duration { return &e.Time }).
			means("when it happens; events of equal time happen in the order written"),
		required("entity", name, func(e *S) *string { return &e.Entity }).
			means("the player or body that it happens to"),
	}
	return table[S]{
		keys: slices.Concat(common, actions.keys),
		finish: func(v *value, _ *S) error {
			if len(v.Items) != len(common)+1 {
				return fmt.Errorf("needs exactly one of %s", anyOf(kinds))
			}
			return nil
		},
		verify: func(e *S) error {
			if kind := string(e.Kind); !slices.Contains(kinds, kind) {
				return mustBe("of the kind "+anyOf(kinds), tomltree.NewString(kind))
			}
			return nil
		},
	}
}

func eventVector(e *sim.Event) *geom.Vec3 { return &e.Vector }

func eventValue(e *sim.Event) *float64 { return &e.Value }

// action is a key whose presence gives an event its kind.
func action[T any](kind sim.EventKind, c codec[T], field func(*sim.Event) *T) key[sim.Event] {
	return key[sim.Event]{keyDoc{name: string(kind)}, codec[sim.Event]{
		read: func(v *value, e *sim.Event) error {
			e.Kind = kind
			return c.read(v, field(e))
		},
		write: func(e *sim.Event) *value {
			if e.Kind != kind {
				return nil
			}
			return c.write(field(e))
		},
		check: func(e *sim.Event) error {
			if e.Kind != kind {
				return nil
			}
			return c.check(field(e))
		},
		form: c.form,
	}}
}

var boostTable = table[sim.Boost]{
	initial: sim.Boost{Acceleration: 1, Speed: 1},
	keys: []key[sim.Boost]{
		optional("acceleration", number(0, 1000), func(b *sim.Boost) *float64 { return &b.Acceleration }).
			means("the factor on acceleration"),
		optional("speed", number(0, 1000), func(b *sim.Boost) *float64 { return &b.Speed }).
			means("the factor on top speed"),
		required("seconds", instant, func(b *sim.Boost) *time.Duration { return &b.Duration }).
			means("how long it lasts"),
	},
}

// ownEvent is what an event of a game's own kind carries.
func ownEvent() codec[sim.Event] {
	t := table[sim.Event]{keys: []key[sim.Event]{
		optional("vector", vector(maxCoordinate), eventVector).
			means("a vector for the game's handler"),
		optional("value", number(-1e15, 1e15), eventValue).
			means("a number for the game's handler"),
	}}
	return t.patching()
}
