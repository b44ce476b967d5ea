package sim

import "github.com/retick/retick/sim/geom"

// Tracer is a [Node] that can say what it does.
type Tracer interface {
	// SetTrace makes the node add to the trace from now on. Nil turns tracing off.
	SetTrace(*Trace)
}

// Trace collects the lines that explain a tick. Test it for nil before working out a line, and tracing costs nothing
// while it is off.
type Trace struct {
	Lines []TraceLine
	// Entity, Move and Repeat are stamped on each line added. The node sets them before each step.
	Entity string
	Move   int64
	Repeat bool
}

// TraceLine is one thing that a step did.
type TraceLine struct {
	Entity string
	// Move is the move's number, counting from one; zero outside a player's move.
	Move int64
	// Repeat marks a client's replay of a move.
	Repeat bool
	// Step names the part of the code, such as "step 4, step up".
	Step string
	// Text says which branch was taken. Numbers belong in Values, so that two traces can be lined up by Step and Text.
	Text   string
	Values Fields
	// Sweep is set if the line is a collision query.
	Sweep *Sweep
}

// Sweep is a shape moved through the level, and what stopped it.
type Sweep struct {
	// From and To are the move asked for, and End is how far it got.
	From, To, End geom.Vec3
	// Shape names what was hit; it is empty if nothing was.
	Shape string
	// Triangle is the index in [Level.Faces], or −1 for anything else.
	Triangle      int
	Point, Normal geom.Vec3
}

// Note adds a line. It does nothing on a nil trace.
func (t *Trace) Note(step, text string, values ...Field) {
	if t != nil {
		t.add(TraceLine{Step: step, Text: text, Values: append(Fields(nil), values...)})
	}
}

// NoteVec adds a line whose value is a vector, as the fields NAME.x, NAME.y and NAME.z, then any more.
func (t *Trace) NoteVec(step, text, name string, v geom.Vec3, more ...Field) {
	if t != nil {
		values := Fields{Number(name+".x", v.X), Number(name+".y", v.Y), Number(name+".z", v.Z)}
		t.add(TraceLine{Step: step, Text: text, Values: append(values, more...)})
	}
}

// NoteSweep adds a line for a collision query. It does nothing on a nil trace.
func (t *Trace) NoteSweep(step, text string, sweep Sweep) {
	if t != nil {
		kept := sweep
		t.add(TraceLine{Step: step, Text: text, Sweep: &kept})
	}
}

func (t *Trace) add(line TraceLine) {
	line.Entity, line.Move, line.Repeat = t.Entity, t.Move, t.Repeat
	t.Lines = append(t.Lines, line)
}
