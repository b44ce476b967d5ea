// Package netcode turns a step function into a networked game: an authoritative server, clients that predict their own
// pawn and are corrected, and proxies of the other players.
//
// # Moves
//
// A packet holds axes in 8 bits, yaw and pitch in 16, and times in microseconds. A move lasts at most 0.125 s, and a
// longer frame loses the rest. A game with a fixed tick makes as many whole moves as the frame covers, and a press in a
// frame with none waits for the next. A client keeps 2 s of moves, counts older ones as dropped, and sends at most 60
// times a second.
//
// The server never queues a move: one that its clock guard refuses is counted as dropped, and acknowledged. Over any
// stretch of a match a pawn gains at most 0.5 s on the server's clock, and from its start at most 0.25 s. A move may
// place moving boxes from 2 s behind the server's clock to 0.5 s ahead, and never earlier than the move before. Past that
// the server holds the time, and raises [sim.ClockHeld].
//
// # Corrections
//
// A correction has a number, and goes with every answer until moves echo it. Moves made before then are run but not
// judged, so one error costs one correction. The state goes by field name, so reordering fields changes no packet. One
// that is larger than a packet goes in up to 32 parts, about 35 KB in all.
//
// For a mover with Touching, fresh begin-touch and end-touch notices alternate whatever is replayed: an entry that first
// happens in a replay is fresh, and one that a correction undoes gets its end-touch.
//
// # Snapshots
//
// Positions and velocities have two decimals. A position more than 1000 km from the origin ends the match with an error.
// A proxy appears with its first snapshot, goes with the first that lacks it, and stops accelerating after 0.5 s without
// one. A client's own pawn runs into proxies, and proxies into each other.
//
// # Packets
//
// A packet is at most 1200 bytes, and ends in a CRC-32C. It starts with a byte under 0x80, which leaves the rest to a game
// that wraps this one. Damaged, old, repeated and reordered packets are ignored. Counters and timestamps are 32 bits and
// may wrap; a scenario's counter_start starts them near that point.
package netcode
