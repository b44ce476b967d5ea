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
// Numbers are in their shortest exact form. There is no checksum, so a value that is edited fails at its own row.
//
// A long golden is the same text, compressed with zstd, under the same name with ".zst" added. It comes in parts of a
// few megabytes, so that only one need be in memory: the line "until T" ends a part whose latest row has the time T,
// and the blocks then start afresh.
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
