package link

import (
	"bytes"
	"io"
	"strconv"
	"time"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

const (
	maxTraceBytes = 256 << 20
	maxSlots      = 1 << 24
	maxProbes     = 1 << 21
)

// LoadTrace reads a measured connection: the output of ping on Linux, macOS or Windows, or a Mahimahi trace. It tells
// which from the content.
func LoadTrace(path string) (*sim.LinkTrace, error) {
	text, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	return parseTrace(text, path)
}

func parseTrace(text io.Reader, file string) (*sim.LinkTrace, error) {
	limited := &io.LimitedReader{R: text, N: maxTraceBytes + 1}
	lines := textfile.NewLines(limited, file)
	var slots slotList
	var pings pingLog
	for lines.Next() {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		if !slots.add(line, lines) {
			if err := pings.add(string(line)); err != nil {
				return nil, lines.Errorf("%w", err)
			}
		}
	}
	switch {
	case lines.Err() != nil:
		return nil, lines.Err()
	case limited.N == 0:
		return nil, textfile.Errorf(file, 0, "is larger than the limit of %d bytes", maxTraceBytes)
	case pings.started():
		return pings.trace(file)
	}
	return slots.trace(file)
}

// slotList gathers a Mahimahi trace. Its first fault is held back, since the file may turn out to be a ping log.
type slotList struct {
	slots []int32
	fault error
}

// add reports whether the line is a slot.
func (s *slotList) add(line []byte, at *textfile.Lines) bool {
	if s.fault != nil {
		return false
	}
	ms, err := strconv.ParseInt(string(line), 10, 32)
	switch {
	case err != nil || ms < 0:
		s.fault = at.Errorf("%.60q is not a whole number of milliseconds, as in a Mahimahi trace, and the file has no replies from ping", line)
	case len(s.slots) > 0 && int32(ms) < s.slots[len(s.slots)-1]:
		s.fault = at.Errorf("%d is less than the line before; a Mahimahi trace's times never fall", ms)
	case len(s.slots) == maxSlots:
		s.fault = at.Errorf("the trace has more than the limit of %d lines", maxSlots)
	default:
		s.slots = append(s.slots, int32(ms))
	}
	return s.fault == nil
}

func (s *slotList) trace(file string) (*sim.LinkTrace, error) {
	switch {
	case s.fault != nil:
		return nil, s.fault
	case len(s.slots) == 0:
		return nil, textfile.Errorf(file, 1, "is empty; expected the output of ping, or a Mahimahi trace")
	case s.slots[len(s.slots)-1] == 0:
		return nil, textfile.Errorf(file, 1, "the trace lasts no time; its last line must be above 0")
	}
	return &sim.LinkTrace{File: file, Slots: s.slots, Period: time.Duration(s.slots[len(s.slots)-1]) * time.Millisecond}, nil
}
