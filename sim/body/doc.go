// Package body adds replicated rigid bodies to any game.
//
// [With] wraps a game. The server simulates the scenario's spheres and boxes and sends their state, quantised, in
// packets of its own. Each client keeps its copies in step by a [Strategy]: one of the seven that are built in, or
// one that you [Define]. The game's pawns push and kick bodies, and are not blocked by them.
//
// The wrapped game must not start a packet with a byte from 0xB0 to 0xB2.
package body
