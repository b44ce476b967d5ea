package testmover

// Families has a sound mover for each common kind of controller.
var Families = map[string]Options{
	"instant":    {},
	"steady":     {Style: Steady, Float32: true, NotesEvents: true},
	"arena":      {Style: Arena, StepsInAir: true},
	"blocks":     {Style: Blocks, Creep: 0.3},
	"surf":       {Style: Surf, TickHz: 64, Float32: true, Jumping: Jumping{Tuck: 40}},
	"committed":  {Style: Committed, Jumping: Jumping{Buffer: 0.15}},
	"forced":     {Style: Forced, TickHz: 30, NotesEvents: true},
	"inner-tick": {Style: Steady, InnerTick: 0.02},
	"platformer": {Style: Steady, TickHz: 60, Jumping: Jumping{Coyote: 0.3, Buffer: 0.2, Cut: 0.5, FallGravity: 0.8, Hang: 60}},
	"double":     {Style: Eased, TickHz: 50, Jumping: Jumping{InAir: 1, FallGravity: 1.5, ReleasedGravity: 1}},
	"snapping":   {Style: Steady, TickHz: 60, Capsule: true, Snap: 20, Float32: true},
	"skipping":   {Style: Steady, TickHz: 50, Capsule: true},
	"one-sided":  {Style: Steady, TickHz: 60, Capsule: true, Snap: 20, OneSided: true},
}
