// Package golden keeps the approved rows of a match as text, and compares a new run with them as it streams by.
//
// A golden has a block for each entity on each node, and in it a line for each row: the tick, the time in seconds, and
// the fields that changed since the line above. A minus sign takes a field away.
//
//	retick golden 1
//
//	node=server entity=a role=authority
//	0 0.05 pos.x=0 pos.y=0 pos.z=2.15 mode=walking base=floor cut=1 events="" via=""
//	1 0.1 pos.x=5.12 cut=0
//	2 0.15
//
//	end
//
// The first line gives the format's version. A newer one is refused by name, even by an update.
//
// Numbers are in the shortest form that gives the same bits, or NaN, +Inf or -Inf; true and false are 1 and 0. Text is
// bare, or quoted as in Go if it is empty, looks like a number, or has a space, an equals sign, a quote or anything but
// ASCII. There is no checksum, so a value that is edited fails at its own row. Line endings and a byte order mark change
// nothing.
//
// A golden of over 128 KB is the same text, compressed with zstd, under the same name with ".zst" added. It comes in
// parts of about 2 MB, so that only one need be in memory: the line "until T" ends a part whose latest row has the time
// T, and the blocks then start afresh.
//
// A part may have up to 32 MB and 65,536 blocks, and a row up to 16,384 fields. A file may unpack to 2000 times its size.
package golden

const (
	formatName    = "retick golden"
	formatVersion = 1
	endLine       = "end"
	untilPrefix   = "until "
	blockPrefix   = "node="

	compressedSuffix = ".zst"
	// plainLimit is the most text that is left uncompressed.
	plainLimit = 128 << 10
	// partSize is the size of text at which a part ends, once time moves on.
	partSize = 2 << 20

	maxPart   = 32 << 20
	maxBlocks = 1 << 16
	maxFields = 1 << 14
	// maxInflation bounds the text of a compressed golden, as a multiple of the file's size.
	maxInflation = 2000
)
