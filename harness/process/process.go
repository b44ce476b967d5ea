// Package process tests a mover that is written in any language and runs as a program of its own. The program speaks
// JSON Lines on its standard input and output or over loopback TCP, as docs/reference/protocol.md lays down.
//
// Each node of a match that needs a world has a process to itself, which is reset and reused once the node is closed. A
// process that dies or hangs during a match gives a finding of the finite rule; one that breaks the protocol, an error.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/memo"
	"github.com/retick/retick/sim"
)

// Options adjust how a mover is run. The zero value suits most.
type Options struct {
	// Dir is the folder in which the command runs; by default, the present one.
	Dir string
	// Env is the command's whole environment, as in [os/exec.Cmd]; by default, this process's.
	Env []string
	// StartLimit is the time that a process gets to answer hello, and again for each level. Zero means a minute.
	StartLimit time.Duration
	// StepLimit is the time that it gets for any other reply. Zero means 10 s.
	StepLimit time.Duration
	// Log gets each line that the processes print beside their replies, one whole line to a Write, and one Write at a
	// time. With or without it, errors and findings show the last few.
	Log io.Writer
}

// Mover is a program, and the processes of it that are running. It is safe for concurrent use.
type Mover struct {
	pool  *pool
	hello *hello
	game  *sim.Game
	stop  context.CancelFunc
	// shared is set if the mover was attached.
	shared *shared

	forecasts memo.Cache[sim.Scenario, *forecast]
	// stepwise says that no move is sent before it is needed.
	stepwise atomic.Bool
}

// Start runs a command in the system's shell and asks the mover to describe itself. Cancelling the context kills every
// process of it at once; either way, the caller must call [Mover.Close].
//
// With "tcp:" before the command, each process connects to a port on the loopback interface, in place of reading its
// standard input. "attach:FILE" starts nothing, and writes the port to FILE for a program that is running already.
func Start(ctx context.Context, command string, options Options) (*Mover, error) {
	if options.StartLimit < 0 || options.StepLimit < 0 {
		return nil, errors.New("a mover's time limits can't be negative")
	}
	options.StartLimit = cmp.Or(options.StartLimit, time.Minute)
	options.StepLimit = cmp.Or(options.StepLimit, 10*time.Second)
	logged := options.Log != nil
	options.Log = &lockedWriter{to: cmp.Or(options.Log, io.Discard)}
	ctx, stop := context.WithCancel(ctx)
	m := &Mover{pool: &pool{ctx: ctx, command: command, options: options}, stop: stop}
	if err := m.pool.open(); err != nil {
		m.Close()
		return nil, fmt.Errorf("starting %q: %w", command, err)
	}
	if strings.HasPrefix(command, attachPrefix) {
		m.shared = &shared{pool: m.pool}
	}
	m.stepwise.Store(logged) // whoever reads the log should see each move once, and in its turn
	m.hello = m.pool.hello
	m.game = newGame(m.hello, m.connect)
	m.game.Rehearse = m.rehearse
	return m, nil
}

// connect gives a node its way to the mover.
func (m *Mover) connect(config sim.NodeConfig) (channel, error) {
	level, err := m.hello.load(config.Scenario, config.Settings)
	if err != nil {
		return nil, err
	}
	open := func() (channel, error) {
		if m.shared != nil {
			return m.shared.take(level)
		}
		taken, err := m.pool.take(level)
		if err != nil {
			return nil, err
		}
		return taken, nil
	}
	direct, err := open()
	if plan := m.planOf(config); plan != nil && err == nil {
		return &lookahead{channel: direct, mover: m, plan: plan, reopen: open}, nil
	}
	return direct, err
}

// Game returns the networked game that the mover makes. Nothing in it names the command.
func (m *Mover) Game() *sim.Game { return m.game }

// Version returns what the mover calls its version, such as that of its engine.
func (m *Mover) Version() string { return m.hello.Version }

// Close ends every process, and returns once they are gone. Idle ones get a moment to exit by themselves.
func (m *Mover) Close() {
	m.pool.close()
	m.stop()
	m.pool.running.Wait()
}

type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(p)
}
