package process

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/retick/retick/internal/child"
)

// drainGrace is how long a dead process's pipes stay open, in case something that left its group still holds them.
const drainGrace = time.Second

// program is one running process, or the connection to one that was attached. One goroutine uses it at a time.
type program struct {
	// ctx is the mover's. life is this program's alone, and kill ends it.
	ctx, life context.Context
	kill      context.CancelFunc
	// cmd is nil if the program was attached.
	cmd *exec.Cmd
	// exited is closed once the process has been waited for, and its standard error read.
	exited chan struct{}

	requests io.WriteCloser
	replies  io.Closer
	lines    lineReader
	log      *logTail
	// bits says that numbers travel as bits.
	bits bool

	// calls counts the requests so far; alarm kills the process when one takes too long.
	calls             int64
	alarm             *time.Timer
	request, decimals []byte
	level             levelKey
}

func newProgram(ctx context.Context, options Options) *program {
	p := &program{ctx: ctx, exited: make(chan struct{}), log: &logTail{to: options.Log}}
	p.life, p.kill = context.WithCancel(ctx)
	p.alarm = time.AfterFunc(time.Hour, p.kill)
	p.alarm.Stop()
	return p
}

func (p *program) talk(requests io.WriteCloser, replies io.ReadCloser) {
	p.requests, p.replies, p.lines = requests, replies, lineReader{from: bufio.NewReaderSize(replies, 64<<10)}
}

// launch starts or attaches a program, as the command's prefix says. It calls done once the program is gone.
func launch(ctx context.Context, command string, options Options, done func()) (*program, error) {
	if file, found := strings.CutPrefix(command, attachPrefix); found {
		defer done()
		if !filepath.IsAbs(file) {
			file = filepath.Join(options.Dir, file)
		}
		return attach(ctx, file, options)
	}
	command, overTCP := strings.CutPrefix(command, tcpPrefix)
	p := newProgram(ctx, options)
	p.cmd = child.Shell(p.life, command)
	p.cmd.Dir, p.cmd.Env = options.Dir, options.Env
	// The mover may be a child of another that was invited.
	p.cmd.Env = slices.DeleteFunc(p.cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, connectVariable+"=") })
	if !overTCP {
		return p, p.start(false, done)
	}
	inv, err := invite(ctx)
	if err != nil {
		p.kill()
		done()
		return nil, err
	}
	defer inv.listener.Close()
	p.cmd.Env = append(p.cmd.Env, connectVariable+"="+inv.String())
	if err := p.start(true, done); err != nil {
		return nil, err
	}
	return p, p.connect(inv, options.StartLimit)
}

// start makes the pipes itself, because those of exec are closed by Wait, read or not.
func (p *program) start(overTCP bool, done func()) error {
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childIn, childOut, childErr
	if overTCP {
		p.cmd.Stdin, p.cmd.Stdout = nil, childErr
	}
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		err = p.cmd.Start()
	}
	if closeAll(childIn, childOut, childErr); err != nil {
		closeAll(stdin, stdout, stderr)
		p.kill()
		done()
		return err
	}
	p.talk(stdin, stdout)
	release, err := child.Tether(p.cmd)
	if err != nil {
		release = func() {}
		defer p.discard()
	}
	go func() {
		defer done()
		p.watch(stderr, release, stdin, stdout)
	}()
	return err
}

// watch waits for the process, and then ends all that it started.
func (p *program) watch(stderr *os.File, release func(), stdin, stdout *os.File) {
	var reading sync.WaitGroup
	reading.Go(func() { p.log.copy(stderr) })
	_ = p.cmd.Wait() // ProcessState says more
	release()
	time.AfterFunc(drainGrace, func() { closeAll(stdin, stdout, stderr) })
	reading.Wait()
	stderr.Close()
	close(p.exited)
}

// dismiss ends the process's input, and kills it if it hasn't exited in time. It reports whether it had.
func (p *program) dismiss(grace time.Duration) bool {
	if p.requests.Close(); p.cmd == nil {
		p.discard()
		return false
	}
	p.alarm.Reset(grace)
	p.log.copy(p.lines.from)
	<-p.exited
	defer p.discard()
	return p.alarm.Stop()
}

// discard kills the process and waits for it.
func (p *program) discard() {
	p.kill()
	<-p.exited
	closeAll(p.requests, p.replies)
}

func (p *program) discardIfDead() bool {
	select {
	case <-p.exited:
		p.discard()
		return true
	default:
		return false
	}
}

func closeAll(files ...io.Closer) {
	for _, f := range files {
		f.Close()
	}
}
