// Package rtk reads and writes a recording as one self-contained file. Reading one opens no other file.
//
// # Layout
//
// Numbers are little-endian, and every checksum is XXH3.
//
//	file    = start, progress, header block, chunk blocks..., index block, footer
//
//	start   | "\x89RTK\r\n\x1a\n" | version: 4 | checksum of those 12 bytes, low half: 4 |
//	progress| reached: 8 | its checksum: 8 |
//	footer  | offset of the index block: 8 |
//
//	block   | "\xb7RTb" | kind: 1 | flags: 1 | node: 2 | seq: 4 | entries: 4 | start: 8 | end: 8 |
//	        | raw: 4 | stored: 4 | owner: 8 | check: 4 | content | sum: 8 |
//
// A block's kind is 'H', 'C' or 'I'. Its content is stored bytes of zstd frames, which unpack to raw bytes. Check is the
// low half of the checksum of the 48 bytes before it, so a reader can step from block to block, and sum covers all of
// the block before it. Owner is the header block's sum, so that no block fits another recording. The index must end
// where the footer starts, which leaves no byte of a file unchecked, and no shorter file valid.
//
// Reached is zero in a finished file. A file that is written in place has no index or footer until it is finished, and
// reached is then the length that is known to be on the disk: damage before it is an error, and after it a torn end.
//
// The header and the index are structs by field name, so later releases can add fields. The index has, for each node,
// the count and hash of its chunks, and the places of up to a thousand keyframes, evenly spread. It also says whether
// the file is a copy of an unfinished recording.
//
// A chunk is a run of one node's entries, and seq counts that node's chunks. Start and end are match times in
// nanoseconds. Flag 1 says that the first entry has a keyframe, and flag 2 that it follows a gap; no later entry of a
// chunk does either. Each chunk can be read alone:
//
//	chunk   | three lengths: varints | flags | numbers | words | bytes |
//
// Each field of each entry and row is coded against the same field in the entry before. A bit in flags says whether it
// changed. If so, an integer's difference is a varint in numbers, a float's exclusive-or is 8 bytes in words, and a
// text is a varint that names one seen before or brings a new one. Packets and keyframes go into bytes.
//
// Version 2, which only a lean recording needs, adds flag 4: the packets received are then not in bytes, but come first,
// by peer in order of appearance.
//
//	chunk   | peers: varint | for each, a count and that many lengths: varints | fronts | middles | backs | as above |
//
// A length is the zigzag difference from the peer's packet before, doubled, plus one if the packet ended in the CRC-32C
// of the rest, which is then left off. Its front is its first 20 bytes, and its back up to 8 last bytes after those.
// From each, the same bytes of the packet before are subtracted, as a little-endian number. Backs go by column: all the
// eighth-last bytes, then all the seventh-last.
package rtk
