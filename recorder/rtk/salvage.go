package rtk

import (
	"errors"
	"fmt"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
)

// Check reads all of a file. The error for any fault in it wraps [recorder.ErrDamaged].
func Check(path string) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Verify(); err != nil {
		return err
	}
	return codec.ReadAll(f)
}

// Salvage hands what is left of a damaged file to keep, which can [Export] it or import it into a store, and says how
// much that is. After each lost chunk, the recording goes on from the next keyframe. It needs the header to be sound.
func Salvage(path string, keep func(recorder.Recording) error) (recorder.Summary, error) {
	file, size, err := textfile.OpenRaw(path)
	if err != nil {
		return recorder.Summary{}, err
	}
	defer file.Close()
	if _, err := Read(file, size, path); errors.Is(err, recorder.ErrNewerFormat) {
		return recorder.Summary{}, err
	}
	remains, err := gather(codec.Carve(file, size))
	if err != nil {
		return recorder.Summary{}, fmt.Errorf("%s: %w", path, err)
	}
	return remains.Summary(), keep(remains)
}

func gather(pieces []codec.Piece) (*codec.Remains, error) {
	var owner uint64
	if len(pieces) > 0 {
		owner = pieces[0].Sum
	}
	remains, err := codec.Gather(pieces, owner)
	if err != nil {
		return nil, err
	}
	remains.Unfinished = true
	if last := pieces[len(pieces)-1]; last.Kind == codec.IndexBlock && last.Owner == owner {
		if block, err := last.Load(); err == nil {
			x, err := codec.Unpack[index](block)
			remains.Unfinished = err != nil || x.Unfinished || !remains.Reaches(x.Tallies)
		}
	}
	return remains, nil
}
