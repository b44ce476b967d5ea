// Package collide moves upright capsules and axis-aligned boxes through a level. Any mover may use it.
//
// A [Scene] holds the level's two-sided triangles and solid boxes under a bounding volume hierarchy, its moving boxes
// at one time, and any other actors. [Scene.Sweep] finds what blocks a move, [Scene.Contacts] what is near, and
// [Scene.PushOut] the way out of an overlap. [Slide] fits a move to the surfaces met.
//
// An answer depends only on the level, the time, the actors and the question. It is the same on every CPU and after any
// earlier queries, and equal hits go to the lowest triangle index. Distances are worked out relative to each solid, so
// they hold far from the origin. A triangle with no area is as solid as its edges. Once its buffers have grown, a scene
// doesn't allocate.
package collide
