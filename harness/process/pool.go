package process

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// exitGrace is how long idle processes get to exit once their input has ended.
const exitGrace = time.Second

// pool starts processes, and keeps those that no node is using.
type pool struct {
	ctx     context.Context
	command string
	options Options
	// greeting is the first process's reply to hello, and hello what it means.
	hello    *hello
	greeting []byte
	running  sync.WaitGroup

	mu     sync.Mutex
	idle   []*program
	closed bool
}

// channel is a node's way to the mover. Its replies have been checked against their requests.
type channel interface {
	call(*request) (*reply, error)
	close() error
}

// lease is a process that one node has to itself. After a failure the process is gone.
type lease struct {
	pool    *pool
	program *program
	failed  bool
}

func (l *lease) call(req *request) (*reply, error) {
	line, r, err := l.program.call(req, l.pool.options.StepLimit)
	if err == nil {
		if err = l.pool.hello.checkReply(req, r); err != nil {
			l.program.log.add(line)
			err = l.program.reject(req.Op, err)
		}
	}
	l.failed = err != nil
	return r, err
}

func (l *lease) close() error {
	if l.failed {
		return nil
	}
	return l.pool.give(l.program)
}

// open starts the first process, and reads its description of the mover.
func (p *pool) open() error {
	prog, greeting, err := p.start()
	if err != nil {
		return err
	}
	if p.hello, err = parseHello(greeting); err != nil {
		return prog.reject("hello", err)
	}
	p.greeting, p.idle = bytes.Clone(greeting), []*program{prog}
	if p.hello.Echo {
		return prog.checkEcho(p.options.StepLimit)
	}
	return nil
}

func (p *pool) start() (*program, []byte, error) {
	p.mu.Lock()
	closed := p.closed
	if !closed {
		p.running.Add(1)
	}
	if p.mu.Unlock(); closed {
		return nil, nil, errors.New("the mover has been closed")
	}
	prog, err := launch(p.ctx, p.command, p.options, p.running.Done)
	if err != nil {
		return nil, nil, err
	}
	greeting, _, err := prog.call(&request{Op: "hello", Protocol: protocolVersion}, p.options.StartLimit)
	prog.bits = usesBits(greeting)
	// No match is to blame for this, so it must not become a finding.
	return prog, greeting, asPlainError(err)
}

// take returns a process that has the level and no pawns.
func (p *pool) take(l *loadedLevel) (*lease, error) {
	prog := p.takeIdle(l.key)
	if prog == nil {
		started, greeting, err := p.start()
		if err != nil {
			return nil, err
		}
		if prog = started; !sameJSON(greeting, p.greeting) {
			return nil, prog.reject("hello", errors.New("it differs from that of its first process; was the program rebuilt?"))
		}
	}
	if prog.level != l.key {
		if _, _, err := prog.call(l.request(), p.options.StartLimit); err != nil {
			return nil, err
		}
		prog.level = l.key
	}
	return &lease{pool: p, program: prog}, nil
}

// takeIdle prefers a process that has the level already, and else the one used last, whose code is warm.
func (p *pool) takeIdle(level levelKey) *program {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle = slices.DeleteFunc(p.idle, (*program).discardIfDead); len(p.idle) == 0 {
		return nil
	}
	i := max(0, slices.IndexFunc(p.idle, func(prog *program) bool { return prog.level == level }))
	prog := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return prog
}

// give takes back a healthy process.
func (p *pool) give(prog *program) error {
	if _, _, err := prog.call(&request{Op: "reset"}, p.options.StepLimit); err != nil {
		return cmp.Or(p.ctx.Err(), asPlainError(err))
	}
	prog.log.forget()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		prog.discard()
	} else {
		p.idle = slices.Insert(p.idle, 0, prog)
	}
	return nil
}

func (p *pool) close() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mu.Unlock()
	var leaving sync.WaitGroup
	for _, prog := range idle {
		leaving.Go(func() { prog.dismiss(exitGrace) })
	}
	leaving.Wait()
}
