// Package store keeps named recordings in a Pebble database, safe from crashes. It is the only package of retick that
// imports Pebble. One process at a time can have a store open.
//
// # Layout
//
// A store is a folder. Pebble, at its format FormatVirtualSSTables, holds the blocks that the rtk package describes,
// under keys that sort by recording, node and time, so that any stretch of a node is one scan. Numbers in keys are
// big-endian, and a time has its sign bit flipped.
//
//	| number: 8 | 'H' |                                   the header
//	| number: 8 | 'S' |                                   a copy of the first seal, which gives salvage the name
//	| number: 8 | 'C' | node: 2 | start: 8 | seq: 4 |     a chunk
//
// Pebble can lose synced keys to one flipped bit in its log or manifest without a word, so what the store should hold
// is written down outside it:
//
//	SEALS     | "\x89RTS\r\n\x1a\n" | version: 4 | checksum: 4 | block |
//	OPEN-n    | chunks synced: 8 | checksum: 8 | block |
//
// The block of SEALS lists, by field name, each recording with its name, number, and the count and hash of each node's
// chunks; and, unless a writer has the store open or has crashed, the size and hash of each of Pebble's files. It is
// replaced by rename, and a recording exists from that moment. OPEN-n is the seal of recording n while it is written.
//
// A removal on a full disk leaves empty files, until the next write: REMOVED-n takes recording n out of the seals, and
// DROPPED-size-name stands for a table that was deleted behind Pebble's back.
//
// Pebble is opened read-only until something is to be written, and for writing only once the seals are known to hold.
package store
