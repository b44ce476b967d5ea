package process

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/retick/retick/internal/child"
)

// drainGrace is how long a dead process's pipes stay open, in case something that left its group still holds them.
const drainGrace = time.Second

// program is one running process. One goroutine uses it at a time.
type program struct {
	// ctx is the mover's; kill ends this process alone.
	ctx  context.Context
	kill context.CancelFunc
	cmd  *exec.Cmd
	// exited is closed once the process has been waited for, and its standard error read.
	exited chan struct{}

	stdin, stdout *os.File
	lines         lineReader
	log           *logTail

	// calls counts the requests so far; alarm kills the process when one takes too long.
	calls   int64
	alarm   *time.Timer
	request []byte
	level   levelKey
}

func launch(ctx context.Context, command string, options Options, running *sync.WaitGroup) (*program, error) {
	own, kill := context.WithCancel(ctx)
	p := &program{ctx: ctx, kill: kill, cmd: child.Shell(own, command), exited: make(chan struct{}), log: &logTail{to: options.Log}}
	p.cmd.Dir, p.cmd.Env = options.Dir, options.Env
	stderr, err := p.start()
	if err != nil {
		kill()
		return nil, err
	}
	p.lines = lineReader{from: bufio.NewReaderSize(p.stdout, 64<<10)}
	p.alarm = time.AfterFunc(time.Hour, kill)
	p.alarm.Stop()
	release, err := child.Tether(p.cmd)
	if err != nil {
		release = func() {}
	}
	running.Go(func() { p.watch(stderr, release) })
	if err != nil {
		p.discard()
		return nil, err
	}
	return p, nil
}

// start makes the pipes itself, because those of exec are closed by Wait, read or not.
func (p *program) start() (stderr *os.File, err error) {
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)
	if err = errors.Join(errIn, errOut, errErr); err == nil {
		p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childIn, childOut, childErr
		err = p.cmd.Start()
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}
	p.stdin, p.stdout = stdin, stdout
	return stderr, nil
}

// watch waits for the process, and then ends all that it started.
func (p *program) watch(stderr *os.File, release func()) {
	var reading sync.WaitGroup
	reading.Go(func() { p.log.copy(stderr) })
	_ = p.cmd.Wait() // ProcessState says more
	release()
	time.AfterFunc(drainGrace, func() { closeAll(p.stdin, p.stdout, stderr) })
	reading.Wait()
	stderr.Close()
	close(p.exited)
}

// dismiss ends the process's input, and kills it if it hasn't exited in time. It reports whether it had.
func (p *program) dismiss(grace time.Duration) bool {
	p.stdin.Close()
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
	closeAll(p.stdin, p.stdout)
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

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}
