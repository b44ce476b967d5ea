package golden

import (
	"bufio"
	"bytes"
	"container/heap"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

var (
	errEmpty  = errors.New("the file is empty")
	errCutOff = errors.New(`the file is cut off: its last line is not "end"`)
	errNewer  = errors.New("a newer retick wrote it")
)

// Read yields the rows of a golden in order of time, in memory that doesn't grow with its length. If there is no file
// at path, it reads the compressed one. A row is valid until the next is yielded; a copy may be kept.
func Read(path string) iter.Seq2[*sim.Row, error] {
	return func(yield func(*sim.Row, error) bool) {
		r, err := openReader(path)
		if err == nil {
			defer r.close()
			err = r.each(func(row *sim.Row) bool { return yield(row, nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// reader holds one part of a golden.
type reader struct {
	name  string
	lines *textfile.Lines
	close func()
	// allowance is how much more text the file may hold.
	allowance int64

	blocks []*block
	// until is the time of the part's latest row; the last part has no end.
	until time.Duration
	last  bool
}

func openReader(path string) (*reader, error) {
	path = Path(path)
	file, size, err := textfile.OpenRaw(path)
	if err != nil {
		return nil, err
	}
	r, err := newReader(path, io.LimitReader(file, size), size)
	if err != nil {
		file.Close()
		return nil, err
	}
	release := r.close
	r.close = func() { release(); file.Close() }
	return r, nil
}

// newReader reads up to the first part.
func newReader(name string, source io.Reader, size int64) (*reader, error) {
	r := &reader{name: name, close: func() {}, allowance: partSize + size*maxInflation, until: math.MinInt64}
	buffered := bufio.NewReader(source)
	source = buffered
	if magic, _ := buffered.Peek(4); string(magic) == "\x28\xb5\x2f\xfd" {
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxPart))
		if err != nil {
			return nil, err
		}
		source, r.close = decoder, decoder.Close
	}
	r.lines = textfile.NewLines(textfile.Decode(source), name)
	if err := r.readVersion(); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *reader) readVersion() error {
	if !r.lines.Next() {
		return r.stopped(errEmpty)
	}
	text, isGolden := strings.CutPrefix(strings.TrimSpace(string(r.lines.Bytes())), formatName+" ")
	version, err := strconv.Atoi(text)
	switch {
	case !isGolden || err != nil || version < 1:
		return r.lines.Errorf("a golden starts with \"%s %d\"", formatName, formatVersion)
	case version > formatVersion:
		return r.lines.Errorf("the golden has format %d, and this build reads up to %d: %w", version, formatVersion, errNewer)
	}
	return nil
}

// stopped explains why there are no more lines.
func (r *reader) stopped(atEnd error) error {
	if err := r.lines.Err(); errors.Is(err, io.ErrUnexpectedEOF) {
		atEnd = errCutOff
	} else if err != nil {
		return textfile.At(r.name, r.lines.Number(), err)
	}
	return textfile.At(r.name, r.lines.Number(), atEnd)
}

// nextLine returns a line with no spaces round it.
func (r *reader) nextLine() ([]byte, error) {
	if !r.lines.Next() {
		return nil, r.stopped(errCutOff)
	}
	if r.allowance -= int64(len(r.lines.Bytes())) + 1; r.allowance < 0 {
		return nil, r.lines.Errorf("the golden unpacks to more than %d times its size", maxInflation)
	}
	return bytes.TrimSpace(r.lines.Bytes()), nil
}

// nextPart loads the text of a part. Its blocks stand before their first rows.
func (r *reader) nextPart() error {
	r.blocks = nil
	var text []byte
	for start := r.allowance; ; {
		line, err := r.nextLine()
		isRow := len(line) == 0 || line[0] == '-' || '0' <= line[0] && line[0] <= '9'
		switch {
		case err != nil:
			return err
		case start-r.allowance > maxPart || len(r.blocks) > maxBlocks:
			return r.lines.Errorf("a part of a golden holds at most %d MB and %d blocks", maxPart>>20, maxBlocks)
		case isRow && len(r.blocks) > 0:
			text = append(append(text, line...), '\n')
		case len(line) > 0:
			if len(r.blocks) > 0 {
				r.blocks[len(r.blocks)-1].text, text = string(text), text[:0]
			}
			if ended, err := r.heading(string(line)); ended || err != nil {
				return err
			}
		}
	}
}

// heading takes a line that starts a block or ends the part.
func (r *reader) heading(line string) (ended bool, err error) {
	if line == endLine {
		r.until, r.last = math.MaxInt64, true
		return true, r.checkEnd()
	}
	if text, found := strings.CutPrefix(line, untilPrefix); found {
		until, ok := seconds.Parse(text)
		if !ok || until <= r.until {
			return true, r.lines.Errorf("a part must end later than the one before, not at %.40q", text)
		}
		r.until = until
		return true, nil
	}
	if strings.HasPrefix(line, "<<<<<<<") {
		return true, r.lines.Errorf("the file has a merge conflict: keep either side, and approve the rows again")
	}
	who, err := parseHeading(line)
	if err != nil {
		number := r.lines.Number()
		if _, next := r.nextLine(); errors.Is(next, errCutOff) {
			return true, next
		}
		return true, textfile.At(r.name, number, err)
	}
	r.blocks = append(r.blocks, &block{subject: who, line: r.lines.Number()})
	return false, nil
}

func (r *reader) checkEnd() error {
	for {
		line, err := r.nextLine()
		switch {
		case len(line) > 0:
			return r.lines.Errorf("%.40q follows the end", line)
		case errors.Is(err, errCutOff) && r.lines.Err() == nil:
			return nil
		case err != nil:
			return err
		}
	}
}

// advance moves a block to its next row.
func (r *reader) advance(b *block) error {
	if err := b.advance(); err != nil {
		return textfile.At(r.name, b.line, err)
	}
	return nil
}

// each merges the blocks of each part by time.
func (r *reader) each(yield func(*sim.Row) bool) error {
	for !r.last {
		queue, err := r.nextQueue()
		if err != nil {
			return err
		}
		for len(queue) > 0 {
			first := queue[0]
			if !yield(&first.row) {
				return nil
			}
			if err := r.advance(first); err != nil {
				return err
			}
			if first.ok {
				heap.Fix(&queue, 0)
			} else {
				heap.Pop(&queue)
			}
		}
	}
	return nil
}

func (r *reader) nextQueue() (blockQueue, error) {
	if err := r.nextPart(); err != nil {
		return nil, err
	}
	var queue blockQueue
	fields := 0
	for _, b := range r.blocks {
		if err := r.advance(b); err != nil {
			return nil, err
		}
		if fields += len(b.row.Extra); fields > maxPart/8 {
			return nil, fmt.Errorf("%s: a part's rows have too many fields", r.name)
		}
		if b.ok {
			heap.Push(&queue, b)
		}
	}
	return queue, nil
}

// blockQueue is a heap of blocks: the earliest row first, and equal times in the order of the file.
type blockQueue []*block

func (q blockQueue) Len() int      { return len(q) }
func (q blockQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *blockQueue) Push(b any)   { *q = append(*q, b.(*block)) }

func (q blockQueue) Less(i, j int) bool {
	a, b := q[i], q[j]
	return a.row.Time < b.row.Time || a.row.Time == b.row.Time && a.line < b.line
}

func (q *blockQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
