// Package lineup pairs the rows of two runs of one match.
package lineup

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

// Rows is a stream of rows in order of time. Each is valid until the next.
type Rows = iter.Seq2[*sim.Row, error]

// File streams a rows file.
func File(path string) Rows {
	return func(yield func(*sim.Row, error) bool) {
		r, err := rows.Open(rows.Options{}, path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer r.Close()
		for {
			row, err := r.Read()
			if errors.Is(err, io.EOF) || !yield(row, err) || err != nil {
				return
			}
		}
	}
}

var errStopped = errors.New("stopped")

// Visited streams the rows that a function visits.
func Visited(each func(visit func(*sim.Row) error) error) Rows {
	return func(yield func(*sim.Row, error) bool) {
		// A run visits from a goroutine of its own, and an iterator must yield from its caller's.
		visited, more, ended := make(chan *sim.Row), make(chan bool), make(chan error, 1)
		go func() {
			ended <- each(func(row *sim.Row) error {
				if visited <- row; !<-more {
					return errStopped
				}
				return nil
			})
			close(visited)
		}()
		for row := range visited {
			wanted := yield(row, nil)
			if more <- wanted; !wanted {
				<-visited // closed once the run has ended
				return
			}
		}
		if err := <-ended; err != nil {
			yield(nil, err)
		}
	}
}

// ByTime visits, in order of time, each pair of rows with one time, node and entity. A side that lacks the row is nil.
// Visit returns false to stop.
func ByTime(a, b Rows, visit func(a, b *sim.Row) bool) error { return ByTimeWithin(a, b, 0, visit) }

// ByTimeWithin is ByTime for times that may be a little off.
func ByTimeWithin(a, b Rows, slack time.Duration, visit func(a, b *sim.Row) bool) error {
	left, right := pull(a), pull(b)
	defer left.stop()
	defer right.stop()
	for left.err == nil && right.err == nil && (left.head != nil || right.head != nil) {
		now := min(left.time(), right.time()) + slack
		lefts, rights := left.take(now), right.take(now)
		if left.err != nil || right.err != nil {
			break
		}
		for i := range lefts {
			var match *sim.Row
			partner := func(r *sim.Row) bool { return r.Entity == lefts[i].Entity && r.Node == lefts[i].Node }
			if at := slices.IndexFunc(rights, partner); at >= 0 {
				match = rights[at]
				rights = slices.Delete(rights, at, at+1)
			}
			if !visit(lefts[i], match) {
				return nil
			}
		}
		for _, row := range rights {
			if !visit(nil, row) {
				return nil
			}
		}
	}
	return cmp.Or(left.err, right.err)
}

type side struct {
	head *sim.Row
	err  error
	next func() (*sim.Row, error, bool)
	stop func()
}

func pull(rows Rows) *side {
	s := new(side)
	s.next, s.stop = iter.Pull2(rows)
	s.head, s.err, _ = s.next()
	return s
}

func (s *side) time() time.Duration {
	if s.head == nil {
		return 1<<63 - 1
	}
	return s.head.Time
}

// take returns copies of the rows up to a time.
func (s *side) take(now time.Duration) []*sim.Row {
	var taken []*sim.Row
	for s.err == nil && s.head != nil && s.head.Time <= now {
		row := *s.head
		taken = append(taken, &row)
		s.head, s.err, _ = s.next()
	}
	return taken
}
