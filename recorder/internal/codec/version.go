package codec

import (
	"fmt"
	"slices"

	"github.com/retick/retick/recorder"
	"github.com/zeebo/xxh3"
)

// Version is the newest version of the formats. Version 2 adds the chunks of [Head.ByPeer].
const Version = 2

// VersionFor returns the oldest version that can hold what is written, so that older builds can read all that they may.
func VersionFor(lean bool) uint32 {
	if lean {
		return 2
	}
	return 1
}

// StartSize is the size of what [Start] returns.
const StartSize = 16

// Start returns the first bytes of a file: its 8 bytes of magic, the version, and a checksum. They keep this form in
// every version, so that a newer file is told from a damaged one.
func Start(magic string, version uint32) []byte {
	start := le.AppendUint32([]byte(magic), version)
	return le.AppendUint32(start, uint32(xxh3.Hash(start)))
}

// CheckStart refuses a file that this release cannot read.
func CheckStart(data []byte, magic string) error {
	if len(data) < StartSize || string(data[:len(magic)]) != magic {
		return fmt.Errorf("this is not a file of retick's, or its start is %w", recorder.ErrDamaged)
	}
	switch version := le.Uint32(data[len(magic):]); {
	case version == 0 || !slices.Equal(data[:StartSize], Start(magic, version)):
		return Damaged("its format version reads %d (this build reads up to version %d), but fails its checksum", version, Version)
	case version > Version:
		return fmt.Errorf("%w: it has format version %d, and this build reads up to version %d",
			recorder.ErrNewerFormat, version, Version)
	}
	return nil
}

// CountSize is the size of what [Count] returns.
const CountSize = 16

// Count returns a number and its checksum. It is written over in place, within one sector, so a crash cannot tear it.
func Count(n uint64) []byte {
	count := le.AppendUint64(nil, n)
	return le.AppendUint64(count, xxh3.Hash(count))
}

// ParseCount undoes [Count].
func ParseCount(data []byte) (uint64, error) {
	if len(data) < CountSize || !slices.Equal(data[:CountSize], Count(le.Uint64(data))) {
		return 0, Damaged("its mark of progress fails its checksum")
	}
	return le.Uint64(data), nil
}
