package golden

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/sim"
)

// subject is whose rows a block holds.
type subject struct {
	node, entity string
	role         sim.Role
}

func subjectOf(r *sim.Row) subject { return subject{r.Node, r.Entity, r.Role} }

// compare puts the server first, and the rest by name.
func (s subject) compare(t subject) int {
	rank := func(node string) string {
		if node == sim.ServerName {
			return ""
		}
		return " " + node
	}
	return cmp.Or(cmp.Compare(rank(s.node), rank(t.node)), cmp.Compare(s.entity, t.entity), cmp.Compare(s.role, t.role))
}

func (s subject) appendHeading(dst []byte) []byte {
	dst = appendWord(append(dst, "\n"+blockPrefix...), s.node)
	dst = appendWord(append(dst, " entity="...), s.entity)
	dst = appendWord(append(dst, " role="...), string(s.role))
	return append(dst, '\n')
}

// draft is a block that is being written.
type draft struct {
	subject
	text []byte
	last sim.Fields
}

// encoder gathers rows into the blocks of one part.
type encoder struct {
	blocks map[subject]*draft
	size   int
	latest time.Duration
	spare  sim.Fields
}

// full reports whether the part should end before a row of that time.
func (e *encoder) full(next time.Duration) bool { return e.size >= partSize && next > e.latest }

func (e *encoder) add(row *sim.Row) error {
	if e.blocks == nil {
		e.blocks, e.latest = map[subject]*draft{}, row.Time
	}
	who := subjectOf(row)
	block := e.blocks[who]
	if block == nil {
		block = &draft{subject: who, text: who.appendHeading(nil)}
		e.blocks[who] = block
		e.size += len(block.text)
	}
	fields, before := rowfield.Append(e.spare[:0], row), len(block.text)
	block.text = appendLine(block.text, row, block.last, fields)
	block.last, e.spare = fields, block.last
	e.size += len(block.text) - before
	e.latest = max(e.latest, row.Time)
	if e.size > maxPart/2 || len(e.blocks) > maxBlocks || len(fields) > maxFields {
		return fmt.Errorf("the rows at %.3f s are too many or too large for a golden", row.Time.Seconds())
	}
	return nil
}

// flush writes the part's blocks and its last line, and starts a new part.
func (e *encoder) flush(w io.Writer, last bool) error {
	blocks := make([]*draft, 0, len(e.blocks))
	for _, block := range e.blocks {
		blocks = append(blocks, block)
	}
	slices.SortFunc(blocks, func(a, b *draft) int { return a.compare(b.subject) })
	for _, block := range blocks {
		if _, err := w.Write(block.text); err != nil {
			return err
		}
	}
	closing := endLine
	if !last {
		closing = string(seconds.Append([]byte(untilPrefix), e.latest))
	}
	*e = encoder{}
	_, err := fmt.Fprintf(w, "\n%s\n", closing)
	return err
}

func appendLine(dst []byte, row *sim.Row, before, now sim.Fields) []byte {
	dst = seconds.Append(append(strconv.AppendInt(dst, row.Tick, 10), ' '), row.Time)
	if !slices.EqualFunc(before, now, func(f, g sim.Field) bool { return f.Name == g.Name }) {
		return append(appendReshaped(dst, before, now), '\n')
	}
	for i, f := range now {
		if !f.Equal(before[i]) {
			dst = appendField(append(dst, ' '), f)
		}
	}
	return append(dst, '\n')
}

// appendReshaped writes a row that has other fields than the one before. A reader puts a game's new field at the end,
// so to keep their order, those from the first that is out of place are taken away and given again.
func appendReshaped(dst []byte, before, now sim.Fields) []byte {
	standardBefore, ownBefore := splitOwn(before)
	standardNow, ownNow := splitOwn(now)
	kept := 0
	for kept < min(len(ownBefore), len(ownNow)) && ownBefore[kept].Name == ownNow[kept].Name {
		kept++
	}
	for i, f := range slices.Concat(standardBefore, ownBefore[kept:]) {
		if _, stays := standardNow.Get(f.Name); !stays || i >= len(standardBefore) {
			dst = appendWord(append(dst, " -"...), f.Name)
		}
	}
	for _, f := range standardNow {
		if old, _ := standardBefore.Get(f.Name); !f.Equal(old) {
			dst = appendField(append(dst, ' '), f)
		}
	}
	for i, f := range ownNow {
		if i >= kept || !f.Equal(ownBefore[i]) {
			dst = appendField(append(dst, ' '), f)
		}
	}
	return dst
}

// splitOwn parts the fields that every game has from those that a game names itself.
func splitOwn(fields sim.Fields) (standard, own sim.Fields) {
	i := slices.IndexFunc(fields, func(f sim.Field) bool {
		return strings.HasPrefix(f.Name, rowfield.InputPrefix) || strings.HasPrefix(f.Name, rowfield.ExtraPrefix)
	})
	if i < 0 {
		return fields, nil
	}
	return fields[:i], fields[i:]
}
