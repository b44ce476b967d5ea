package live

import (
	"cmp"
	"errors"
	"time"

	"github.com/retick/retick/recorder"
)

// Destination starts one of a recording's parts, under a name that is new. [Folder] returns one, and a store's method
// Begin is one. After an error, a writer is neither committed nor used again.
type Destination func(name string, h *recorder.Header) (recorder.Writer, error)

// Options adjust a [Recording]. The zero value keeps everything, in one part.
type Options struct {
	// Lean keeps hashes in place of rows and outgoing packets. Replay then tells the tick of a difference, not its field.
	Lean bool
	// Keyframes is the match time from one saved state to the next: the steps in which a recording can be entered,
	// cut and rolled. Zero means 2 seconds.
	Keyframes time.Duration
	// RollBytes and RollAge finish a part, and start the next, at the last keyframe that keeps it under that size or
	// that much match time. Each part replays alone. Zero means no limit.
	RollBytes int64
	RollAge   time.Duration
	// History is how much is kept in memory, compressed, for [Recording.ExportLast]. Zero means a minute.
	History time.Duration
	// MaxLoss is the most time that a crash may take from the end, on a disk that keeps up. Zero means 1 second.
	MaxLoss time.Duration
	// Queue is the number of ticks that may wait for the disk before there is a gap. Zero means 1024.
	Queue int
	// Labels and Revision go into each part's header. The revision is by default that of the build.
	Labels   map[string]string
	Revision string
}

func (o Options) withDefaults() (Options, error) {
	if min(o.Keyframes, o.RollAge, o.History, o.MaxLoss) < 0 || o.RollBytes < 0 || o.Queue < 0 {
		return o, errors.New("no option of a recording may be negative")
	}
	o.Keyframes, o.History = cmp.Or(o.Keyframes, 2*time.Second), cmp.Or(o.History, time.Minute)
	o.MaxLoss, o.Queue = cmp.Or(o.MaxLoss, time.Second), cmp.Or(o.Queue, 1024)
	if o.RollAge > 0 {
		o.Keyframes = min(o.Keyframes, o.RollAge)
	}
	return o, nil
}
