package scenario

import (
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

func (s schema) player() table[sim.Player] {
	type S = sim.Player
	return table[S]{
		keys: slices.Concat(
			[]key[S]{
				required("name", name, func(p *S) *string { return &p.Name }).
					means("the name of its pawn and of its client"),
				optional("at", point, func(p *S) *geom.Vec3 { return &p.At }).
					means("where its feet start"),
			},
			embed(clockKeys, func(p *S) *sim.Clock { return &p.Clock }),
			[]key[S]{
				optional("clock_rate", orUnset(number(0.01, 100)), func(p *S) *float64 { return &p.ClockRate }).
					means("multiplies the time that the client claims for its moves, as a speed hack does").byDefault("1"),
				optional("weapon_penalty", number(0, 1), func(p *S) *float64 { return &p.WeaponPenalty }).
					means("the share of its speed that it loses"),
				optional("join", instant, func(p *S) *time.Duration { return &p.Join }).
					means("when it joins the match"),
				optional("leave", orUnset(afterStart), func(p *S) *time.Duration { return &p.Leave }).
					means("when it leaves").byDefault("never"),
				optional("observes", negated, func(p *S) *bool { return &p.Blind }).
					means("false hides every other entity from its client, which saves rows"),
				optional("static", boolean, func(p *S) *bool { return &p.Static }).
					means("whether it refuses to move"),
				optional("collide_world", negated, func(p *S) *bool { return &p.PassesWorld }).
					means("whether the level blocks it"),
				optional("collide_actors", negated, func(p *S) *bool { return &p.PassesActors }).
					means("whether other actors block it"),
				optional("attachments", list(maxAttachments, attachmentTable.codec()),
					func(p *S) *[]sim.Attachment { return &p.Attachments }).
					means("points that follow it"),
				encodingKey[S](&s.files.encoding).
					means("the encoding of its input file and its traces").byDefault("the match's"),
				optional("link", s.link(), func(p *S) *sim.Link { return &p.Link }).
					means("its connection to the server; the keys hold for each direction").byDefault("\"perfect\""),
				optional("script", s.script(), func(p *S) *[]sim.Cue { return &p.Script }).
					means("its input; an entry changes only the keys that it names"),
				readOnly("input", inWords("path"), func(v *value, p *S) (err error) {
					p.Script, err = s.files.script(v, s.cue())
					return err
				}).
					means("a CSV file whose columns are the keys of `script`, in place of that"),
			},
		),
		finish: func(v *value, _ *S) error {
			s.files.encoding = s.files.usualEncoding
			return oneOrOther(v, "script", "input")
		},
		verify: verifyPlayer,
	}
}

func verifyPlayer(p *sim.Player) error {
	if p.Leave != 0 && p.Leave <= p.Join {
		return faultf("leave", "must be after join, which is %v", instant.write(&p.Join))
	}
	for i, a := range p.Attachments {
		if slices.ContainsFunc(p.Attachments[:i], func(b sim.Attachment) bool { return b.Name == a.Name }) {
			return inKey("attachments", inItem(i, faultf("name", "%q is already the name of an attachment", a.Name)))
		}
	}
	return nil
}

var attachmentTable = table[sim.Attachment]{keys: []key[sim.Attachment]{
	required("name", name, func(a *sim.Attachment) *string { return &a.Name }).
		means("how rows name it"),
	optional("offset", vector(1e5), func(a *sim.Attachment) *geom.Vec3 { return &a.Offset }).
		means("from the pawn's feet, at yaw 0"),
}}

// cue is an entry of a script, or a row of an input file.
func (s schema) cue() table[sim.Cue] {
	type S = sim.Cue
	t := table[S]{
		keys: []key[S]{
			required("time", instant, func(c *S) *time.Duration { return &c.Time }).
				means("it holds from the first client tick that starts at or after this time"),
			optional("forward", number(-1, 1), func(c *S) *float64 { return &c.Input.Forward }).
				means("the stick, forward or back"),
			optional("right", number(-1, 1), func(c *S) *float64 { return &c.Input.Right }).
				means("the stick, right or left"),
			optional("yaw", number(-maxAngle, maxAngle), func(c *S) *float64 { return &c.Input.Yaw }).
				means("the heading: 0 faces +X, and it grows counter-clockwise"),
			optional("pitch", number(-360, 360), func(c *S) *float64 { return &c.Input.Pitch }).
				means("the view's angle up from level"),
			optional("jump", boolean, func(c *S) *bool { return &c.Input.Jump }).
				means("whether the jump button is down; a press shorter than a tick still counts for one"),
			optional("crouch", boolean, func(c *S) *bool { return &c.Input.Crouch }).
				means("whether the crouch button is down"),
			optional("walk", boolean, func(c *S) *bool { return &c.Input.Walk }).
				means("whether the walk button is down"),
		},
		verify: s.verifyOwnInputs,
	}
	for i, input := range s.game.Inputs {
		t.initial.Input.Extra = append(t.initial.Input.Extra, sim.Number(input.Name, input.Default))
		t.keys = append(t.keys, ownInput(i, input).means(input.Doc))
	}
	return t
}

// ownInput is the key of the game's input at index i. A cue that is built in Go may stop short of it.
func ownInput(i int, input sim.Setting) key[sim.Cue] {
	c := setting(input)
	k := optional(input.Name, c, func(cue *sim.Cue) *float64 {
		if i < len(cue.Input.Extra) {
			return &cue.Input.Extra[i].Number
		}
		return &input.Default
	})
	k.read = func(v *value, cue *sim.Cue) error {
		field := sim.Number(input.Name, 0)
		if err := c.read(v, &field.Number); err != nil || field.Equal(cue.Input.Extra[i]) {
			return err
		}
		cue.Input.Extra = slices.Clone(cue.Input.Extra)
		cue.Input.Extra[i] = field
		return nil
	}
	return k
}

func (s schema) verifyOwnInputs(c *sim.Cue) error {
	for i, field := range c.Input.Extra {
		if i >= len(s.game.Inputs) || field.Name != s.game.Inputs[i].Name || field.IsText {
			return fmt.Errorf("the input %q is out of place: the game's own inputs are the numbers %q, in that order",
				tomltree.Shorten(field.Name), settingNames(s.game.Inputs))
		}
	}
	return nil
}

// script is a list of cues, each of which is written as its changes to the one before.
func (s schema) script() codec[[]sim.Cue] {
	t := s.cue()
	before := func(cues []sim.Cue, i int) *sim.Cue {
		if i == 0 {
			return &t.initial
		}
		return &cues[i-1]
	}
	c := timeline(maxLongList, t.codec(), func(c *sim.Cue) time.Duration { return c.Time })
	c.read = func(v *value, dst *[]sim.Cue) (err error) {
		*dst, err = readList(v, maxLongList, func(v *value, cues []sim.Cue) error {
			last := len(cues) - 1
			cues[last] = *before(cues, last)
			return t.readOver(v, &cues[last])
		})
		return err
	}
	c.write = func(src *[]sim.Cue) *value {
		out := tomltree.NewList()
		for i := range *src {
			out.Add("", t.changes(before(*src, i), &(*src)[i]))
		}
		return out
	}
	return c
}
