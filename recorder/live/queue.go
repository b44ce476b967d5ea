package live

import (
	"sync"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// queue carries ticks from the game's loop to the writer. Its lock is only ever held for a few instructions.
type queue struct {
	mu      sync.Mutex
	waiting []*tick
	spare   []*tick
	// taken counts the ticks that are being filled, are waiting, or are being written.
	taken, limit int
}

// tick is a copy of an entry, in memory that is used again and again.
type tick struct {
	recorder.Entry
	bytes []byte
}

func (q *queue) halfEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.taken <= q.limit/2
}

// reserve returns a tick to fill, or nil if the queue is full.
func (q *queue) reserve() *tick {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.taken == q.limit {
		return nil
	}
	q.taken++
	last := len(q.spare) - 1
	if last < 0 {
		return new(tick)
	}
	t := q.spare[last]
	q.spare = q.spare[:last]
	return t
}

// push reports whether the queue is filling, so that the writer should not wait for its timer.
func (q *queue) push(t *tick) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, t)
	return len(q.waiting) > q.limit/8
}

// drain hands over the ticks that are waiting, in order.
func (q *queue) drain(use func(*recorder.Entry)) {
	q.mu.Lock()
	batch := q.waiting
	q.waiting = make([]*tick, 0, cap(batch))
	q.mu.Unlock()
	for _, t := range batch {
		use(&t.Entry)
		q.mu.Lock()
		q.spare, q.taken = append(q.spare, t), q.taken-1
		q.mu.Unlock()
	}
}

func (t *tick) copy(e *recorder.Entry) {
	old := t.Entry
	t.Entry, t.bytes = *e, t.bytes[:0]
	t.Reads, t.Rows = refill(old.Reads, e.Reads), refill(old.Rows, e.Rows)
	t.Calls, t.Sent = refill(old.Calls, e.Calls), refill(old.Sent, e.Sent)
	for i := range t.Calls {
		t.keep(&t.Calls[i].Packet)
	}
	for i := range t.Sent {
		t.keep(&t.Sent[i])
	}
}

func refill[T any](memory, with []T) []T { return append(memory[:0], with...) }

func (t *tick) keep(p *sim.Packet) {
	start := len(t.bytes)
	t.bytes = append(t.bytes, p.Data...)
	p.Data = t.bytes[start:]
}
