// Package pawn is the reference game's character: a capsule that walks, falls, flies and swims.
//
// It reaches retick only through [sim.Mover], as any game does. The server and the owning client run the same step: cut
// the move into slices (step 1), and in each work out the velocity (2), move (3), step up or slide when blocked (4), and
// find the base (5). Other clients run a cheaper step of four parts. Trace lines carry those numbers.
//
// Start reading at step.go and walk.go. A probe asks the scene questions and returns what it finds; a motion acts on the
// answers, and changes the pawn's State. Names such as max_step are keys of a scenario's tuning.
//
// # Walking
//
// In a slice of h seconds, with k the decay, a the acceleration times the input, and s the share of speed that the weapon
// penalty and the least move factor leave:
//
//	u    = v + a·s·h, capped at max_speed·s
//	move = u·(1 − e^(−k·h))/k
//	v    = u·e^(−k·h), which is stored and replicated; with no input, under stop_speed, zero
//
// So the stored speed is a little under the real one. At the cap the real one depends a little on h, which is why the
// server slices by the client's own dt. To a walker every wall is vertical. The floor check reaches down by max_step plus
// max_floor_gap, and resets a gap outside the two floor gaps to their mean.
//
// # Floors
//
// Triangles are solid from both sides. A floor is any of these:
//
//   - A contact whose normal has a Z of at least walkable_z.
//   - An edge under the capsule, if a walkable face ends in it. The round foot meets a stair's edge at a steep angle, so
//     without this a slow pawn could climb no stairs.
//   - A wedge: steep faces that leave no way down, or only a crease that is walkable.
//   - A floor within the gap behind what the sweep met first, or one that a slide of floor_slide down that comes to. So
//     the foot of a steep face is no fall.
//
// A walker refuses a contact that is more than max_step above the one that it last stood on. On another pawn, or a box
// with step_up = false, it refuses any that is over a millimetre higher.
//
// It follows that a jump catches a ledge up to about a radius above its peak, and that a walker rolls round the edge of
// a drop before it falls. Very short treads are climbed very fast. A walker doesn't duck, so it needs its height plus the
// floor gap to pass under a lintel. A low obstacle with a steep side, or a sheet that stands on edge, is no step.
//
// # Bases and other actors
//
// Landing on a moving box hands back as much of its velocity as the pawn still has. A rider faces as it was turned until
// it next steers, and its input is never turned. A box pushes what it meets, at any speed. Running into a pawn or a box
// that is moving away loses only the closing speed.
//
// A pawn is pushed out of an overlap by up to ten heights after a spawn or a teleport, and by up to its width otherwise.
// Failing that, it may go up or sideways through solids that adjoin the one that it is in. A player's collide_world and
// collide_actors choose what blocks it; with both off it touches no triggers either. A static pawn refuses every move,
// teleport and impulse.
//
// # Rows
//
// A row's extra always has floor_z, the height of the contact last stood on. While they are in use it also has
// weapon_penalty, buff.*, turned (degrees, by the base), touching (triggers, by their number among the boxes),
// pushed_from, and NAME.x, .y and .z for each attachment.
//
// # Departures from the usual account of Unreal Engine 3
//
//   - A tight corner keeps to the crease and a wide one is slid along. Accounts that have it the other way round measure
//     the angle between the normals, not between the walls.
//   - The shape is a capsule, not a cylinder, whose flat underside catches on edges and seams.
//   - The floor check sweeps the capsule. A line would miss the edge or the wedge that holds the pawn.
//   - A proxy takes a small acceleration as none. If it kept the old one, a player who has stopped would be seen to run on.
//   - A step that meets a wall up there is dropped, slid along that wall at floor level, and tried again. The path is the
//     same, and nothing has to be undone.
//   - If rising by max_step fails, the pawn rises just enough, or comes down sooner. Otherwise a doorway with a sill, a
//     leaning wall or short treads would stop it.
//   - A pawn stops in a wide corner that its input pushes into, and a slow one is never slid back against its input. It
//     would swing from wall to wall, or bob.
package pawn
