// Package live records a game while it is being played.
//
// A [Node] is a whole server or client with a tap on its boundary, on any transport. [Calls] is the cheaper way in for
// a server with netcode of its own: it records only the calls on its mover. Either can start a [Recording] at any time.
//
// The game's loop only copies each tick into a queue; another goroutine compresses and writes it. If that can't keep
// up, ticks are left out, and the recording goes on from a keyframe once there is room. No failure to record ever
// reaches the loop. With a [Folder] for its destination, a game doesn't import Pebble.
package live
