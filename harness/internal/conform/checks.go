package conform

import (
	"slices"

	"github.com/retick/retick/sim"
)

// Parts that the scenarios share. The floor's top is at zero.
const (
	floor = `
[[box]]
name = "floor"
min = [{{.U -40}}, {{.U -40}}, {{.U -1}}]
max = [{{.U 40}}, {{.U 40}}, 0]
`
	// runner walks along +Y, which tells a mirror or a swap of axes from the truth.
	runner = `
[[player]]
name = "a"
at = [0, 0, 3]
script = [{time = 0, forward = 1, yaw = 90}, {time = {{.Walk}}, forward = 0}]
`
	walk = "seconds = {{.After 1}}\n" + floor + runner
	// stopsAtThree expects the runner to stop at a face three units away.
	stopsAtThree = `
[[expect]]
entity = "a"
from = {{.Walk}}
x = [{{.U -0.5}}, {{.U 0.5}}]
y = [{{.U 2.5 .Back}}, {{.U 3.1 .Back}}]
`
	// busy has turns, jumps, uneven frames, and an outage that makes the server correct its client.
	busy = "seconds = 3\n" + floor + `
[[box]]
min = [{{.U 1}}, {{.U 1}}, 0]
max = [{{.U 3}}, {{.U 2}}, {{.U 3}}]

[[player]]
name = "a"
at = [0.123456789, -0.987654321, 31.4159]
link = {delay_ms = 60, outages = [[1.2, 1.9]]}
script = [
  {time = 0, forward = 1, right = -0.3, yaw = 17}, {time = 0.6, jump = true}, {time = 1.4, jump = false, yaw = 211},
  {time = 2.05, jump = true, crouch = true}, {time = 2.6, forward = 0, right = 0},
]

[[player]]
name = "b"
at = [{{.U -9}}, 0, 3]
hz = 47
script = [{time = 0.3, forward = -1, jump = true}, {time = 0.5, jump = false}, {time = 1.7, jump = true}]

[rules.restore]
first = 0.1
every = 0.2
length = 0.4
`
)

var checks = []check{
	{
		name: "feet", needs: hasGravity,
		advice: "a position is the middle of the shape's underside, not its centre; the hello's space must name the axis that is up",
		text: "seconds = 2\n" + floor + `
[[player]]
name = "a"
at = [{{.U 2}}, {{.U 3}}, {{.U 0.5}}]

[[expect]]
entity = "a"
from = 1.5
x = [{{.U 1.9}}, {{.U 2.1}}]
y = [{{.U 2.9}}, {{.U 3.1}}]
z = [{{.U -0.1}}, {{.Rest}}]
`,
	},
	{
		name: "axes",
		advice: "the wish and the boxes come in the mover's own axes and units, so the glue converts neither; " +
			"if the step uses yaw, that is 0 along +X and grows counter-clockwise. The hello's radius must be the shape's",
		text: walk + `
[[box]]
name = "wall"
min = [{{.U -2}}, {{.U 3}}, 0]
max = [{{.U 2}}, {{.U 4}}, {{.U 6}}]
` + stopsAtThree,
	},
	{
		name: "units", needs: declares("max_speed", func(s *sizes) bool { return s.MaxSpeed > 0 }),
		advice: "limits, positions and velocities are all in the unit of the hello's space, and times in seconds",
		text: "seconds = 3\n" + floor + `
[[player]]
name = "a"
at = [{{.U -35}}, 0, 3]
script = [{time = 0, forward = 1}]

[[expect]]
entity = "a"
from = 2
speed = [{{.Speed 0.2}}, {{.Speed 1.5}}]
travel = [{{.Speed 0.2}}, {{.Speed 1.5}}]
`,
	},
	{
		name: "save", needs: declares("save", func(s *sizes) bool { return !s.AuthorityOnly }),
		advice: "save must hold every bit that a later step depends on, the engine's own state included, and restore must set it all",
		text:   busy, rules: []string{"restore", "no-false-correction"},
	},
	{
		name:   "repeat",
		advice: "nothing may carry over from one pawn or match to the next, and a step may use neither chance nor the clock",
		text:   busy, more: sameAgain,
	},
	{
		name: "teleport", needs: handles(sim.Teleport),
		advice: `the event's "at" is the new place of the feet, in the mover's own space`,
		text: "seconds = 2\n" + floor + `
[[player]]
name = "a"
at = [0, 0, 3]

[[event]]
time = 0.5
entity = "a"
teleport = [{{.U 5}}, {{.U -7}}, 3]

[[expect]]
entity = "a"
from = 1.5
x = [{{.U 4.9}}, {{.U 5.1}}]
y = [{{.U -7.1}}, {{.U -6.9}}]
z = [{{.U -0.1}}, {{.Rest}}]
`,
	},
	{
		name: "triangles", needs: accepts("triangles", sim.Triangles),
		advice: "each triangle has three corners of three numbers; where backs don't collide, the front is where (b−a)×(c−a) points",
		text: walk + `
[[polygon]]
points = [[{{.U -2}}, {{.U 3}}, 0], [{{.U 2}}, {{.U 3}}, 0], [{{.U 2}}, {{.U 3}}, {{.U 6}}], [{{.U -2}}, {{.U 3}}, {{.U 6}}]]
` + stopsAtThree,
	},
	{
		name: "moving-boxes", needs: accepts("moving_boxes", sim.MovingBoxes),
		advice: "a box is where its path has taken it at the move's time, and carries whoever stands on it",
		text: `seconds = 5.5
[[box]]
name = "lift"
min = [{{.U -2}}, {{.U -2}}, {{.U -1}}]
max = [{{.U 2}}, {{.U 2}}, 0]
path = [{time = 0, offset = [0, 0, 0]}, {time = 1, offset = [0, 0, 0]}, {time = 5, offset = [0, 0, {{.U 2}}]}, {time = 9, offset = [0, 0, {{.U 2}}]}]

[[player]]
name = "a"
at = [0, 0, 3]

[[expect]]
entity = "a"
from = 2.95
to = 3.05
z = [{{.U 0.8}}, {{.U 1.1 .Rest}}]

[[expect]]
entity = "a"
from = 5.3
z = [{{.U 1.9}}, {{.U 2 .Rest}}]
`,
	},
	{
		name: "water", needs: accepts("water", sim.Water),
		advice: `a box of the kind "water" is not solid, and a pawn that is deep in one has the mode "swimming"`,
		text: "seconds = 1\n" + floor + `
[[box]]
kind = "water"
min = [{{.U 2}}, {{.U 2}}, 0]
max = [{{.U 8}}, {{.U 8}}, {{.U 20}}]

[[player]]
name = "a"
at = [{{.U 5}}, {{.U 5}}, {{.U 8}}]

[[expect]]
entity = "a"
from = 0.3
mode = "swimming"
z = [0, {{.U 15}}]
`,
	},
	{
		name: "triggers", needs: accepts("triggers", sim.Triggers),
		advice: `a box of the kind "trigger" is not solid; the move that enters one gives the notice "begin-touch" with its name, ` +
			`and the one that leaves it "end-touch"`,
		text: walk + `
[[box]]
name = "gate"
kind = "trigger"
min = [{{.U -2}}, {{.U 1}}, 0]
max = [{{.U 2}}, {{.U 2}}, {{.U 6}}]
`,
		more: touchesInTurn,
	},
	{
		name: "solid-pawns", needs: accepts("solid_pawns", sim.SolidPawns),
		advice: `each move's "others" are obstacles for that move; the mover's own pawns never meet`,
		text: walk + `
[[player]]
name = "b"
at = [0, {{.U 3 .Shape.Radius}}, 3]

[[expect]]
entity = "a"
from = {{.Walk}}
y = [{{.U 2.5 .Back}}, {{.U 3.1 .Back}}]
`,
	},
}

func declares(key string, has func(*sizes) bool) func(*sizes) string {
	return func(s *sizes) string {
		if has(s) {
			return ""
		}
		return "the game doesn't declare " + key
	}
}

var hasGravity = declares("gravity", func(s *sizes) bool { return s.Gravity > 0 })

func accepts(word string, feature sim.Features) func(*sizes) string {
	return declares(word, func(s *sizes) bool { return s.Accepts.Has(feature) })
}

func handles(kind sim.EventKind) func(*sizes) string {
	return declares("the event "+string(kind), func(s *sizes) bool { return slices.Contains(s.game.Events, kind) })
}
