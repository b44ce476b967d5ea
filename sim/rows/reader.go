package rows

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

const (
	// lookAhead is how many bytes of rows are held to put them in order, and rowBytes what one costs beyond its text.
	lookAhead = 24 << 20
	rowBytes  = 512
)

// Reader reads rows from one or more files, in order of time. Lines may be out of order by about 20,000 rows, as long
// as each entity's own time never goes back.
type Reader struct {
	files    []io.Closer
	options  Options
	encoding textfile.Encoding
	seen     seen
	sources  []*source
	unread   []*source
	several  bool

	waiting      waitingRows
	waitingBytes int
	count        int64
	given        time.Duration
	ticks        map[string]*nodeTick
	err          error
}

// nodeTick numbers the ticks of a node whose log has none.
type nodeTick struct {
	tick int64
	time time.Duration
}

// Open reads files of rows, each as JSON Lines or CSV by its content, and merges them. Rows that name no node are the
// server's if there is one file; with several, they are named after the file, as in "server.csv" or "match.a.csv".
func Open(options Options, paths ...string) (*Reader, error) {
	for _, file := range slices.Sorted(maps.Keys(options.Nodes)) {
		if file != "" && !slices.ContainsFunc(paths, func(path string) bool { return path == file || filepath.Base(path) == file }) {
			return nil, fmt.Errorf("a node is given for %q, which is not among the files", file)
		}
	}
	r, err := newReader(options, len(paths) > 1)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		text, err := r.encoding.Open(path)
		if err == nil {
			r.files = append(r.files, text)
			err = r.add(text, path)
		}
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	if err := checkColumns(options.Columns, r.unread); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// NewReader reads rows from a stream. The name stands for it in errors.
func NewReader(stream io.Reader, name string, options Options) (*Reader, error) {
	r, err := newReader(options, false)
	if err != nil {
		return nil, err
	}
	if err := r.add(r.encoding.Decode(stream), name); err != nil {
		return nil, err
	}
	if err := checkColumns(options.Columns, r.unread); err != nil {
		return nil, err
	}
	return r, nil
}

func newReader(options Options, several bool) (*Reader, error) {
	encoding, err := textfile.EncodingOf(options.Encoding)
	return &Reader{options: options, encoding: encoding, several: several, given: math.MinInt64, ticks: map[string]*nodeTick{}}, err
}

func (r *Reader) add(text io.Reader, file string) error {
	s, err := newSource(text, file, &r.options, &r.seen, !r.several)
	r.sources, r.unread = append(r.sources, s), append(r.unread, s)
	return err
}

// Read returns the next row, which the caller may keep, or io.EOF after the last.
func (r *Reader) Read() (*sim.Row, error) {
	for r.err == nil && len(r.unread) > 0 && (r.waitingBytes < lookAhead || r.behindmost().latest < r.waiting[0].row.Time) {
		r.err = r.readAhead()
	}
	if r.err != nil {
		return nil, r.err
	}
	if len(r.waiting) == 0 {
		return nil, io.EOF
	}
	next := heap.Pop(&r.waiting).(*waitingRow)
	r.waitingBytes -= next.size
	if r.given = next.row.Time; !next.hasTick {
		r.numberTick(&next.row)
	}
	return &next.row, nil
}

// Close closes the files that Open opened.
func (r *Reader) Close() (err error) {
	for _, file := range r.files {
		err = errors.Join(err, file.Close())
	}
	r.files = nil
	return err
}

func (r *Reader) behindmost() *source {
	return slices.MinFunc(r.unread, func(a, b *source) int { return cmp.Compare(a.latest, b.latest) })
}

func (r *Reader) readAhead() error {
	s, next := r.behindmost(), &waitingRow{}
	switch err := s.read(&next.row); {
	case errors.Is(err, io.EOF) && len(s.tracks) == 0 && r.several:
		return textfile.Errorf(s.file, 0, "holds no rows")
	case errors.Is(err, io.EOF):
		r.unread = slices.DeleteFunc(r.unread, func(other *source) bool { return other == s })
		return nil
	case err != nil:
		return err
	case next.row.Time < r.given:
		return textfile.Errorf(s.file, s.lines.line(), "the time %s comes too long after later ones; sort the log by time, "+
			"or give each machine a file of its own", seconds.Append(nil, next.row.Time))
	}
	r.count++
	next.order, next.size, next.hasTick = r.count, rowBytes+s.record.size, s.record.has(tickSlot)
	r.waitingBytes += next.size
	if r.several {
		next.node = next.row.Node
	}
	heap.Push(&r.waiting, next)
	return nil
}

func (r *Reader) numberTick(row *sim.Row) {
	at := r.ticks[row.Node]
	if at == nil {
		at = &nodeTick{time: row.Time}
		r.ticks[row.Node] = at
	}
	if row.Time > at.time {
		at.tick, at.time = at.tick+1, row.Time
	}
	row.Tick = at.tick
}

type waitingRow struct {
	row sim.Row
	// node is set where files are merged: at equal times the server is then first, and clients follow by name.
	node    string
	order   int64
	size    int
	hasTick bool
}

// waitingRows is a heap, earliest first.
type waitingRows []*waitingRow

func (w waitingRows) Len() int      { return len(w) }
func (w waitingRows) Swap(i, j int) { w[i], w[j] = w[j], w[i] }
func (w *waitingRows) Push(x any)   { *w = append(*w, x.(*waitingRow)) }

func (w *waitingRows) Pop() any {
	last := (*w)[len(*w)-1]
	*w = slices.Delete(*w, len(*w)-1, len(*w))
	return last
}

func (w waitingRows) Less(i, j int) bool {
	switch a, b := w[i], w[j]; {
	case a.row.Time != b.row.Time:
		return a.row.Time < b.row.Time
	case a.node == b.node:
		return a.order < b.order
	default:
		return a.node == sim.ServerName || b.node != sim.ServerName && a.node < b.node
	}
}
