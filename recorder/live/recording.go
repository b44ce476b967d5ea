package live

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
)

// Recording is a recording under way. Its methods are safe for concurrent use. Stop and ExportLast wait for the disk, so
// a loop that must not stall calls them in another goroutine.
type Recording struct {
	opts    Options
	queue   queue
	stopped atomic.Bool
	// wake hurries the writer, and done is closed when it has finished.
	wake, done chan struct{}

	ticks, dropped atomic.Int64
	failure        atomic.Pointer[error]

	// These belong to the game's loop. Joined says that the tick before this one was taken, and afterGap that it existed
	// but was not.
	joined, afterGap bool
	keyframeDue      time.Duration

	// writing guards the rest.
	writing sync.Mutex
	parts   parts
	history *history
}

func newRecording(header *recorder.Header, to Destination, opts Options) *Recording {
	return &Recording{
		opts: opts, queue: queue{limit: opts.Queue}, wake: make(chan struct{}, 1), done: make(chan struct{}),
		parts: parts{to: to, header: header, opts: opts}, history: newHistory(header, opts.History),
	}
}

// Stats is how a recording is getting on.
type Stats struct {
	// Ticks counts those recorded, and Dropped those left out because the disk could not keep up.
	Ticks, Dropped int64
	// Err is the first failure. After one of the destination, only the history goes on.
	Err error
}

// Stats returns at once.
func (r *Recording) Stats() Stats {
	s := Stats{Ticks: r.ticks.Load(), Dropped: r.dropped.Load()}
	if err := r.failure.Load(); err != nil {
		s.Err = *err
	}
	return s
}

func (r *Recording) fail(err error) {
	if err != nil {
		r.failure.CompareAndSwap(nil, &err)
	}
}

// admit decides, as a tick begins, whether to record it, and takes a keyframe if one is needed.
func (r *Recording) admit(tap *recorder.Tap, tick int64, now time.Duration) bool {
	if r.stopped.Load() {
		return false
	}
	// Going on at the first free place would cost a keyframe for every tick.
	if !r.joined && !r.queue.halfEmpty() {
		r.dropped.Add(1)
		return false
	}
	if r.afterGap = !r.joined && tick > 0; r.joined && now < r.keyframeDue {
		return true
	}
	r.keyframeDue = now.Truncate(r.opts.Keyframes) + r.opts.Keyframes
	err := tap.Keyframe()
	if err == nil || errors.Is(err, errors.ErrUnsupported) && !r.afterGap {
		return true
	}
	r.fail(err)
	r.stopped.Store(true)
	r.hurry()
	return false
}

// take queues a tick. What follows one that failed half way cannot be replayed from it, and so starts afresh.
func (r *Recording) take(e *recorder.Entry, sound bool) {
	t := r.queue.reserve()
	if r.joined = t != nil && sound; t == nil {
		r.dropped.Add(1)
		return
	}
	t.copy(e)
	t.AfterGap = r.afterGap
	if filling := r.queue.push(t); filling || !sound {
		r.hurry()
	}
}

func (r *Recording) hurry() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// run is the writer. It wakes by a timer, because waking it for each tick would cost the loop a system call.
func (r *Recording) run() {
	defer close(r.done)
	timer := time.NewTicker(max(r.opts.MaxLoss/20, time.Millisecond))
	defer timer.Stop()
	for !r.stopped.Load() {
		select {
		case <-timer.C:
		case <-r.wake:
		}
		r.write(r.parts.flushIfDue)
	}
	r.write(r.parts.stop)
}

// write passes on all that is waiting, and then does one thing more.
func (r *Recording) write(then func() error) {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.queue.drain(func(e *recorder.Entry) {
		if r.opts.Lean {
			e.Digest = recorder.DigestOf(e)
		}
		r.fail(r.history.add(e))
		r.fail(r.parts.write(e))
		r.ticks.Add(1)
	})
	r.fail(then())
}

// Stop ends the recording after the last whole tick, finishes its last part, and returns its first failure.
func (r *Recording) Stop() error {
	r.stopped.Store(true)
	r.hurry()
	<-r.done
	return r.Stats().Err
}

// ExportLast writes the latest stretch of match time, from the keyframe before it, to a new .rtk file. Recording goes
// on meanwhile. It can also be called once the recording has stopped, or its destination has failed.
func (r *Recording) ExportLast(path string, length time.Duration) error {
	if length <= 0 || length > r.opts.History {
		return fmt.Errorf("the last %v cannot be exported: the recording's History is %v", length, r.opts.History)
	}
	var recent recorder.Recording
	var err error
	r.write(func() error {
		recent, err = r.history.last(length)
		return nil
	})
	if err != nil {
		return cmp.Or(r.Stats().Err, err)
	}
	return rtk.Export(path, recent, rtk.Options{})
}
