package sim

import (
	"time"

	"github.com/retick/retick/sim/geom"
)

// Game is all that retick knows of the code under test.
type Game struct {
	// Name is kept in recordings, so that another game doesn't replay them.
	Name string
	// Wire is the version of the packet format. Isolated replay refuses a recording of another version.
	Wire int
	// Settings are the keys of a scenario's [tuning].
	Settings []Setting
	// Inputs are the game's own inputs, beyond the fields of [Input].
	Inputs []Setting
	// Events lists the kinds of event that the server handles. Others are refused.
	Events []EventKind
	// Strategies lists the values of a body's sync key, the default first. With none, bodies are refused.
	Strategies []string
	// Replicas tells the rules what each of those strategies promises under the given settings.
	Replicas map[string]func(Settings) Replica
	// Traits tells the rules and the fuzzer what the game promises under the given settings.
	Traits func(Settings) Traits
	// NewNode makes the server or one client. Matches run in parallel, so nodes must share nothing that changes.
	NewNode func(NodeConfig) (Node, error)
	// TickLimit is how long, on the wall clock, one tick may take before it counts as a runaway loop. Zero means 20 s,
	// and a negative value no limit.
	TickLimit time.Duration
	// Warnings, if set, returns what the game has so far said or been told that had no effect, such as an unknown key
	// from a mover in another process. Whoever gives a verdict on the game shows them with it.
	Warnings func() []string
	// Rehearse, if set, is called before a match is played. It may play the match on a cheap stand-in for the game, to
	// learn which calls are coming: a mover in another process sends its moves ahead that way. It must change no result.
	Rehearse func(sc *Scenario, play func(standIn *Game) error)
}

// Traits are a game's shape, limits and abilities. A limit of zero is not declared, and rules that need it are reported
// as not checked; the exceptions are MaxStep, JumpSpeed, FloorGap and Skin, where zero means none.
type Traits struct {
	Shape Shape

	// MaxSpeed is the highest horizontal speed that input alone can give, in cm/s.
	MaxSpeed float64
	// FlySpeed and SwimSpeed are the same for those modes, in three dimensions.
	FlySpeed, SwimSpeed float64
	// JumpSpeed is the upward speed at the start of a jump.
	JumpSpeed float64
	// Gravity is in cm/s², positive.
	Gravity float64
	// TerminalSpeed is the fastest fall.
	TerminalSpeed float64
	// MaxStep is the highest ledge that a walker steps onto.
	MaxStep float64
	// WalkableZ is the least Z of a floor's unit normal: the cosine of the steepest slope.
	WalkableZ float64
	// FloorGap is how far above its floor a walker may hover.
	FloorGap float64
	// Skin is the room that the game keeps between its shape and every surface. A narrower way doesn't count as free.
	Skin float64
	// Handling is the law by which input moves a pawn. Zero means that it is measured.
	Handling Handling
	// OneSided says that the backs of triangles and polygons don't collide. The front is the side from which the corners
	// run counter-clockwise.
	OneSided bool

	// TickHz is the rate of a game that steps by a fixed dt. Zero means that any dt will do.
	TickHz float64
	// Accepts is what a level or a player may use, beyond solid boxes that stand still.
	Accepts Features
	// Grid is the edge of a voxel, for a game whose boxes and their corners must lie on a grid.
	Grid float64
	// Extent is how far from the origin the game still works as it does there. The fuzzer builds levels out to it.
	// Zero means 100 m, which suits float32.
	Extent float64

	// CorrectionDistance is how far a client's own pawn may stray before the server corrects it.
	CorrectionDistance float64
	// CorrectionSmoothing is the time in which a client's Shown closes the jump of a correction to its own pawn, and
	// CorrectionSnap the distance past which it shows the jump.
	CorrectionSmoothing time.Duration
	CorrectionSnap      float64
	// WireStep is the precision of a pawn's position in a snapshot, and BodyWireStep that of a body's.
	WireStep, BodyWireStep float64
	// BodyPatience is how long a client may, by design, leave a body away from where it sleeps on the server.
	BodyPatience time.Duration
	// ClockAllowance is the most move time that the server grants beyond its own, in any stretch of a match.
	ClockAllowance time.Duration
	// AuthorityOnly says that clients only send input: there is no prediction and there are no proxies.
	AuthorityOnly bool
	// ReplayHidesTouches says that a client marks every touch in a replay as a repeat, even one that its prediction had
	// not raised. After a correction its fresh touches need not begin and end in turn.
	ReplayHidesTouches bool

	// Proxies is how a client follows the other players' pawns.
	Proxies Replica
	// MoveTimeout is how long the server waits for a move before it steps the pawn itself. It is part of ClockAllowance.
	MoveTimeout time.Duration
	// MoveHistory is how much move time a client keeps, and sends again until the server has it.
	MoveHistory time.Duration
	// MoveBuffer is the longest that a server which queues moves, to run one each tick, holds one that has arrived.
	MoveBuffer time.Duration
	// MaxMove is the most time that a client's frame moves its pawn by. A longer frame loses the rest.
	MaxMove time.Duration
	// ShotInput names the switch, among the game's Inputs, that fires a shot with lag compensation.
	ShotInput string
	// MaxRewind is the farthest back that the server goes for a shot.
	MaxRewind time.Duration
	// AimsAtLastFrame says that a shot is judged against what its client showed in the frame before the one that fired.
	AimsAtLastFrame bool
	// Bodies is the physics of its rigid bodies.
	Bodies BodyTraits
}

// Shape is a pawn's upright collision shape. Its position is the middle of its underside.
type Shape struct {
	// Box selects an axis-aligned box in place of a capsule.
	Box bool
	// Radius is the capsule's radius, or half the box's width.
	Radius float64
	// Height is the full standing height, and CrouchHeight the crouched one; zero means no crouching.
	Height, CrouchHeight float64
}

// Bounds returns the box round the standing shape at pos.
func (s Shape) Bounds(pos geom.Vec3) geom.Bounds {
	return geom.Bounds{Min: pos.Sub(geom.V(s.Radius, s.Radius, 0)), Max: pos.Add(geom.V(s.Radius, s.Radius, s.Height))}
}

// Features is a set of things that a scenario can ask of a game.
type Features uint32

// The features.
const (
	Triangles      Features = 1 << iota // meshes and polygons
	MovingBoxes                         // boxes with a path or a spin
	Water                               // boxes of kind "water"
	Triggers                            // boxes of kind "trigger"
	NoStepBoxes                         // boxes with step_up = false
	SolidPawns                          // pawns block each other
	ActorOptions                        // a player's static, collide_world, collide_actors and attachments
	OneSidedMeshes                      // meshes with one_sided = true, beside others whose backs collide
)

// Has reports whether f holds all of want.
func (f Features) Has(want Features) bool { return f&want == want }
