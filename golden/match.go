package golden

import (
	"errors"
	"io/fs"
	"time"

	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// matcher pairs each row of a run with the golden's row of the same node, entity and tick.
type matcher struct {
	// reader is nil once the golden has been read, or has proved unreadable.
	reader   *reader
	blocks   map[[2]string]*block
	comparer replay.Comparer
	// first is the earliest pair that the comparer does not accept.
	first *[2]sim.Row

	// fault is why the golden is unreadable, and faultRow the row of the line at fault, if it is a row's.
	fault    error
	faultRow *sim.Row
}

func (m *matcher) open(path string) error {
	if m.reader, m.fault = openReader(path); m.fault == nil {
		m.nextPart()
	}
	return m.fault
}

func (m *matcher) close() {
	if m.reader != nil {
		m.reader.close()
		m.reader, m.blocks = nil, nil
	}
}

func (m *matcher) add(got *sim.Row) {
	for m.reader != nil && got.Time > m.reader.until {
		m.nextPart()
	}
	if m.reader == nil {
		return
	}
	b := m.blockOf(got)
	for b != nil && b.ok && b.row.Tick < got.Tick {
		m.take(b, nil)
	}
	switch {
	case b != nil && b.ok && b.row.Tick == got.Tick:
		m.take(b, got)
	case b == nil || !b.damaged:
		m.comparer.Add(nil, got)
	}
}

// blockOf returns the block that should have the row. An entity whose role changed has one for each role.
func (m *matcher) blockOf(got *sim.Row) *block {
	first := m.blocks[[2]string{got.Node, got.Entity}]
	for b := first; b != nil; b = b.sibling {
		if b.role == got.Role {
			return b
		}
	}
	return first
}

// take compares a block's present row, and moves on.
func (m *matcher) take(b *block, got *sim.Row) {
	if m.first == nil && got != nil && len(m.comparer.Differences(&b.row, got)) > 0 {
		m.first = &[2]sim.Row{b.row, *got}
	}
	m.comparer.Add(&b.row, got)
	m.advance(b)
}

// advance lets the other blocks go on after a damaged line, since they may differ earlier.
func (m *matcher) advance(b *block) {
	err := m.reader.advance(b)
	if b.damaged = err != nil; b.damaged && (m.faultRow == nil || b.row.Time < m.faultRow.Time) {
		row := b.row
		m.fault, m.faultRow = err, &row
	}
}

// nextPart counts what is left of this part as missing from the run, and then loads the next, if there is one.
func (m *matcher) nextPart() {
	for _, b := range m.reader.blocks {
		for b.ok {
			m.take(b, nil)
		}
	}
	if m.reader.last {
		m.close()
		return
	}
	if err := m.reader.nextPart(); err != nil {
		if m.fault == nil {
			m.fault = err
		}
		m.close()
		return
	}
	m.blocks = map[[2]string]*block{}
	for _, b := range m.reader.blocks {
		key := [2]string{b.node, b.entity}
		b.sibling, m.blocks[key] = m.blocks[key], b
		m.advance(b)
	}
}

func (m *matcher) finish() Result {
	for m.reader != nil {
		m.nextPart()
	}
	result := Result{Difference: m.comparer.Result()}
	if f, differs := result.Difference.Finding(sim.RuleGolden, "differs from its golden"); differs && !m.faultBefore(f.Time) {
		if m.first != nil && m.first[0].Equal(result.First) {
			f.Then += othersChanged(&m.first[0], &m.first[1], f.Field)
		}
		result.Finding = &f
	} else if m.fault != nil {
		result.Finding = m.faultFinding()
	}
	return result
}

func (m *matcher) faultBefore(t time.Duration) bool { return m.faultRow != nil && m.faultRow.Time <= t }

func (m *matcher) faultFinding() *sim.Finding {
	f := sim.Finding{Rule: sim.RuleGolden, Kind: "damaged", Message: "its golden is damaged", Cause: m.fault.Error()}
	switch {
	case errors.Is(m.fault, fs.ErrNotExist):
		f.Kind, f.Message = "missing", "its golden is missing"
	case errors.Is(m.fault, errEmpty):
		f.Kind, f.Message = "empty", "its golden is empty"
	case errors.Is(m.fault, errCutOff):
		f.Kind, f.Message = "cut off", "its golden is cut off"
	case m.faultRow != nil:
		f = f.At(m.faultRow)
	}
	return &f
}
