package live

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"time"

	"github.com/retick/retick/recorder"
)

// parts writes a recording to its destination, rolling from one part to the next.
type parts struct {
	// to is nil once it has failed.
	to     Destination
	header *recorder.Header
	opts   Options

	open recorder.Writer
	// started is when the open part began by the wall clock, and from by the match's.
	started time.Time
	from    time.Duration
	// size is the open part's at its latest keyframe, and growth the most that one keyframe's stretch has added.
	size, growth int64
	// The ticks that are not yet flushed began at dirtySince by the wall clock, and last for dirty of match time.
	dirtySince time.Time
	dirty      time.Duration
}

func (p *parts) write(e *recorder.Entry) error {
	if p.to == nil {
		return nil
	}
	return p.check(p.add(e))
}

// check gives up at the first error. What was written stays, unfinished.
func (p *parts) check(err error) error {
	if err == nil {
		return nil
	}
	if releaser, ok := p.open.(interface{ release() }); ok {
		releaser.release()
	}
	p.to, p.open = nil, nil
	return err
}

func (p *parts) add(e *recorder.Entry) error {
	if p.open != nil && e.Keyframe != nil {
		if err := p.rollIfFull(e); err != nil {
			return err
		}
	}
	if p.open == nil {
		if err := p.begin(e); err != nil {
			return err
		}
	}
	if p.dirtySince.IsZero() {
		p.dirtySince = time.Now()
	}
	p.dirty += e.Frame.End - e.Frame.Start
	if err := p.open.Write(e); err != nil {
		return err
	}
	return p.flushIfDue()
}

// rollIfFull finishes the part if it has no room for the stretch from this keyframe to the next.
func (p *parts) rollIfFull(e *recorder.Entry) error {
	full := p.opts.RollAge > 0 && e.Frame.Start.Truncate(p.opts.Keyframes)+p.opts.Keyframes-p.from > p.opts.RollAge
	if p.opts.RollBytes > 0 && !full {
		if err := p.flush(); err != nil {
			return err
		}
		size := p.open.Size()
		p.size, p.growth = size, max(p.growth, size-p.size)
		full = size+p.growth+p.growth/2 > p.opts.RollBytes
	}
	if full {
		return p.finish()
	}
	return nil
}

var unfitForName = regexp.MustCompile(`[^\w-]`)

func (p *parts) begin(first *recorder.Entry) error {
	// Names sort by time, even if the clock stands still.
	if now := time.Now().UTC().Truncate(time.Millisecond); now.After(p.started) {
		p.started = now
	} else {
		p.started = p.started.Add(time.Millisecond)
	}
	header := *p.header
	header.Started = p.started
	node := unfitForName.ReplaceAllString(first.Node, "_")
	open, err := p.to(fmt.Sprintf("%.64s-%s-%04x", node, p.started.Format("20060102T150405.000Z"), rand.N(1<<16)), &header)
	if err != nil {
		return err
	}
	p.open, p.from, p.size = open, first.Frame.Start, open.Size()
	first.AfterGap = first.Frame.Tick > 0
	return nil
}

// flushIfDue leaves part of MaxLoss for the queue and the disk.
func (p *parts) flushIfDue() error {
	if due := p.opts.MaxLoss / 10 * 7; p.open != nil && !p.dirtySince.IsZero() && max(p.dirty, time.Since(p.dirtySince)) >= due {
		return p.check(p.flush())
	}
	return nil
}

func (p *parts) flush() error {
	p.dirtySince, p.dirty = time.Time{}, 0
	return p.open.Flush()
}

func (p *parts) finish() error {
	if p.open == nil {
		return nil
	}
	err := p.check(p.open.Commit())
	p.open, p.dirtySince, p.dirty = nil, time.Time{}, 0
	return err
}

func (p *parts) stop() error {
	p.to = nil
	return p.finish()
}
