package link

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link/internal/capture"
)

const (
	maxTraceBytes = 256 << 20
	maxSlots      = 1 << 24
	maxProbes     = 1 << 21
)

// LoadTrace reads a measured connection: the output of ping, a Mahimahi trace, or a packet capture. It tells which from
// the content. Of a capture it returns the direction that loses more; [Read] returns both.
func LoadTrace(path string) (*sim.LinkTrace, error) {
	r, err := Read(Source{File: path})
	if err != nil {
		return nil, err
	}
	return r.Worse(), nil
}

// Source names a trace, and says how to read it. All but File may be left out.
type Source struct {
	File string
	// Encoding is that of a text file with no byte order mark. The output of ping reads the same without it.
	Encoding string

	// Flow chooses among a capture's UDP flows, as SERVER or CLIENT-SERVER, where each is a port, an address, or both.
	// The default is the busiest.
	Flow string
	// OtherEnd is a capture of the same flow on the other machine, which shows each packet's delay and loss.
	OtherEnd string
	// Hz is how often each end sends, for a capture at one end whose jitter hides that.
	Hz float64
}

// Kind is a kind of trace file.
type Kind string

// The kinds.
const (
	Ping     Kind = "ping"
	Mahimahi Kind = "mahimahi"
	Capture  Kind = "capture"
)

// Reading is what a trace file says of a link.
type Reading struct {
	Kind Kind
	// Flow is the one that was read from a capture, as CLIENT-SERVER.
	Flow string
	// Up and Down are the same, unless a capture shows both.
	Up, Down *sim.LinkTrace
	// Measured says what the file shows, and Assumed what stands in for the rest.
	Measured, Assumed []string
	// Notes say what in the file could not be used, or disagrees with the rest of it.
	Notes []string
}

// Worse returns the direction that loses more, or Down.
func (r *Reading) Worse() *sim.LinkTrace {
	if r.Up != r.Down && Summarize(r.Up).Loss() > Summarize(r.Down).Loss() {
		return r.Up
	}
	return r.Down
}

// Read reads a trace of any kind.
func Read(source Source) (*Reading, error) {
	encoding, err := textfile.EncodingOf(source.Encoding)
	switch {
	case err != nil:
		return nil, err
	case source.Hz != 0 && !(source.Hz >= 0.1 && source.Hz <= 10_000):
		return nil, fmt.Errorf("hz must be from 0.1 to 10000, not %v", source.Hz)
	case source.Hz != 0 && source.OtherEnd != "":
		return nil, errors.New("captures from both ends need no hz")
	}
	file, size, err := textfile.OpenRaw(source.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw := bufio.NewReader(io.LimitReader(file, size))
	switch head, _ := raw.Peek(12); { // an error comes up again when the rest is read
	case capture.Is(head):
		return readCapture(source)
	case source.Flow != "" || source.OtherEnd != "" || source.Hz != 0:
		return nil, textfile.Errorf(source.File, 0, "is not a pcap or pcapng capture, so it takes no flow, other end or hz")
	}
	return parseTrace(encoding.Decode(raw), source.File)
}

func parseTrace(text io.Reader, file string) (*Reading, error) {
	limited := &io.LimitedReader{R: text, N: maxTraceBytes + 1}
	lines := textfile.NewLines(limited, file)
	var slots slotList
	var pings pingLog
	for lines.Next() {
		line := lines.Plain()
		if line == "" || line[0] == '#' {
			continue
		}
		if !slots.add(line, lines) {
			if err := pings.add(line, lines.Number()); err != nil {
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
		return pings.reading(file)
	}
	trace, err := slots.trace(file)
	if err != nil {
		return nil, err
	}
	return &Reading{
		Kind: Mahimahi, Up: trace, Down: trace,
		Measured: []string{"when 1504 bytes could leave the queue"},
		Assumed:  []string{"nothing is lost, and a packet takes no time once it leaves: add delay_ms and loss"},
	}, nil
}

// slotList gathers a Mahimahi trace. Its first fault is held back, since the file may turn out to be a ping log.
type slotList struct {
	slots []int32
	fault error
}

// add reports whether the line is a slot.
func (s *slotList) add(line string, at *textfile.Lines) bool {
	if s.fault != nil {
		return false
	}
	ms, err := strconv.ParseInt(line, 10, 32)
	switch {
	case err != nil || ms < 0:
		s.fault = at.Errorf("%.60q is not a whole number of milliseconds, as in a Mahimahi trace, and the file is no capture and has no replies from ping", line)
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
