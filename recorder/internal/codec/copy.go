package codec

import (
	"time"

	"github.com/retick/retick/recorder"
)

// Copy writes a recording's entries to a sink, node by node: from the last keyframe at or before from, to the last
// tick that starts before to. A to of zero means the end. It returns the number of entries that end after from.
func Copy(sink recorder.Sink, rec recorder.Recording, from, to time.Duration) (inside int64, err error) {
	if from == 0 {
		from = Dawn
	}
	for _, node := range rec.Header().Nodes {
		first := true
		for e, err := range rec.Scan(node, from) {
			if err != nil {
				return 0, err
			}
			if to != 0 && e.Frame.Start >= to {
				break
			}
			entry := *e
			if first && from != Dawn && e.Keyframe != nil && e.Frame.Tick != 0 {
				entry.AfterGap = true
			}
			if first = false; e.Frame.End > from {
				inside++
			}
			if err := sink.Write(&entry); err != nil {
				return 0, err
			}
		}
	}
	return inside, nil
}

// Dawn is earlier than every tick.
const Dawn time.Duration = -1 << 63

// ReadAll reads a whole recording, to see that it can be.
func ReadAll(rec recorder.Recording) error {
	_, err := Copy(recorder.SinkFunc(func(*recorder.Entry) error { return nil }), rec, 0, 0)
	return err
}
