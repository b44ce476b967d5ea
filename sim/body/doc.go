// Package body adds replicated rigid bodies to any game.
//
// [With] wraps a game. The server simulates the scenario's spheres and boxes and sends their state, quantised, in
// packets of its own. Each client keeps its copies in step by a [Strategy]: one of the seven that are built in, or
// one that you [Define]. The wrapper learns of the game's pawns from its rows. They push and kick bodies, and are not
// blocked by them.
//
// # Physics
//
// A tick is cut into substeps of 1/120 s, or down to 1 ms when something is fast for its size. No centre ever crosses a
// triangle that stands still. There is no gyroscopic torque, and at most a second of one tick is simulated. Between two
// bodies, friction is the geometric mean of theirs and restitution the larger. Bodies that touch sleep together. Gravity
// is the game's, or 980 cm/s² if it declares none.
//
// Forces and a driver's input act on the server, the input once it has crossed the link. Forward accelerates a vehicle
// along its own +X, and right asks for a rate of turn. That input moves the driver's pawn too, unless the player is static.
//
// # Packets
//
// The wrapped game must not start a packet with any of these bytes:
//
//	0xB0  update   stamp, tick length, part number; for each body its index, count of teleports, position, rotation
//	               and sleep flag; if it is awake, both velocities, and the accelerations or forces that its
//	               strategy asks for
//	0xB1  receipt  stamp, whether it wants an echo, and the stamp of the newest update of which every part came
//	0xB2  echo     the receipt's stamp and the server's
//
// Each is at most 1200 bytes and has a checksum. Old, repeated and damaged ones are ignored. Stamps are 32 bits of
// microseconds, and wrap. A vector is a bit count and three integers of that width. A rotation is yaw, pitch and roll, of
// which a zero takes one bit. A body that goes over 1000 km from the origin ends the match with an error.
//
// Updates go out at the scenario's snapshot rate, with every body that has been awake since the last one acknowledged. So
// a resting state is repeated until it arrives, and then costs nothing. Echoes, four a second, give the round trip and the
// server's clock.
package body
