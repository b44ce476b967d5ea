package otherbuild

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/internal/child"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// Player has a program play cases, as a [fuzz.Build]. It keeps one process running for each case that is played at once.
type Player struct {
	program *Program
	// game writes the scenarios.
	game *sim.Game
	// oneShot says that the program has no [ServeCommand], and so is run once for each case.
	oneShot bool

	mu   sync.Mutex
	idle []*worker
}

// NewPlayer starts the program, to see that it is a build of the harness.
func NewPlayer(ctx context.Context, program *Program, game *sim.Game) (*Player, error) {
	p := &Player{program: program, game: game}
	w, err := p.newWorker(ctx)
	if err == nil {
		p.idle = append(p.idle, w)
		return p, nil
	}
	if program.isMover {
		return nil, fmt.Errorf("the other mover, %s, doesn't start: %w", program.Name, err)
	}
	version, versionErr := built.Ask[struct{ Game string }](ctx, program.Program, "version")
	if p.oneShot = true; versionErr != nil || version.Game == "" {
		return nil, fmt.Errorf("%s doesn't run as a build of retick: %w", program.Name, err)
	}
	return p, nil
}

// Play implements [fuzz.Build].
func (p *Player) Play(ctx context.Context, r fuzz.PlayRequest) (played *fuzz.Played, err error) {
	w, err := p.take(ctx)
	if err != nil {
		return nil, err
	}
	switch err = p.write(w.file(), r.Scenario); {
	case err != nil:
	case p.oneShot:
		played, err = runOnce(ctx, p.program.Program, w.file(), filepath.Join(w.dir, "rows.jsonl"))
	default:
		played, err = w.ask(ctx, request{w.file(), r.Digest, r.Judge})
	}
	if err != nil && !errors.Is(err, fuzz.ErrRefused) {
		w.close()
		return nil, fmt.Errorf("%s: %w", p.program.Name, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	return played, err
}

func (p *Player) write(path string, sc *sim.Scenario) error {
	if len(sc.Level.Meshes) > 0 {
		return scenario.Save(path, sc, p.game) // which refers to their files
	}
	data, err := scenario.Marshal(sc, p.game)
	if err != nil {
		return err
	}
	// Some file systems flush a file that is written over.
	if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func (p *Player) take(ctx context.Context) (*worker, error) {
	p.mu.Lock()
	if n := len(p.idle); n > 0 {
		defer p.mu.Unlock()
		w := p.idle[n-1]
		p.idle = p.idle[:n-1]
		return w, nil
	}
	p.mu.Unlock()
	return p.newWorker(ctx)
}

// Close ends the processes. No case may be under way.
func (p *Player) Close() {
	for _, w := range p.idle {
		w.close()
	}
	p.idle = nil
}

// worker is a scratch folder, and unless the program is run once for each case, a process.
type worker struct {
	dir      string
	cmd      *exec.Cmd
	kill     context.CancelFunc
	input    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
}

func (w *worker) file() string    { return filepath.Join(w.dir, "case.toml") }
func (w *worker) logFile() string { return filepath.Join(w.dir, "stderr.txt") }

func (p *Player) newWorker(ctx context.Context) (w *worker, err error) {
	w = &worker{}
	if w.dir, err = os.MkdirTemp("", "retick-against-"); err != nil || p.oneShot {
		return w, err
	}
	if err := w.start(ctx, p.program.Program); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *worker) start(ctx context.Context, program built.Program) error {
	// The process outlives the search that starts it, to help shrink what that found.
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	w.kill = kill
	cmd := child.Command(life, program.Command[0], slices.Concat(program.Command[1:], []string{ServeCommand})...)
	log, logErr := os.Create(w.logFile())
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	defer log.Close()
	if err := errors.Join(logErr, inputErr, outputErr); err != nil {
		return err
	}
	cmd.Dir, cmd.Env, cmd.Stderr = program.Dir, program.Env, log
	if err := cmd.Start(); err != nil {
		return err
	}
	w.cmd, w.input = cmd, input
	defer context.AfterFunc(ctx, kill)()
	// A game may print lines of its own first.
	reader := bufio.NewReaderSize(output, 64<<10)
	for line := ""; line != greeting; {
		var err error
		if line, err = reader.ReadString('\n'); err != nil {
			return w.failure(ctx, errors.New("it ended at once"))
		}
	}
	w.requests, w.replies = gob.NewEncoder(input), gob.NewDecoder(reader)
	return nil
}

func (w *worker) ask(ctx context.Context, r request) (*fuzz.Played, error) {
	defer context.AfterFunc(ctx, w.kill)()
	var answer reply
	err := w.requests.Encode(r)
	if err == nil {
		err = w.replies.Decode(&answer)
	}
	switch {
	case err != nil || ctx.Err() != nil: // it may have been killed just after it answered
		return nil, w.failure(ctx, fmt.Errorf("it gave no answer: %w", err))
	case answer.Refusal != "":
		return nil, refusal(r.File, answer.Refusal)
	case answer.Error != "":
		return nil, errors.New(answer.Error)
	case answer.Same:
		return nil, nil
	}
	return &answer.Played, nil
}

// refusal leaves the scratch file and its line out of a message.
func refusal(file, message string) error {
	if _, rest, found := strings.Cut(message, file); found {
		message = strings.TrimLeft(rest, ":0123456789 ")
	}
	return fmt.Errorf("%w: %s", fuzz.ErrRefused, message)
}

func (w *worker) failure(ctx context.Context, err error) error {
	said, _ := os.ReadFile(w.logFile()) // without it, the error stands alone
	return built.Failure(ctx, err, string(said))
}

// close gives the process a moment to stop its own mover.
func (w *worker) close() {
	const grace = 3 * time.Second
	if w.cmd != nil {
		defer time.AfterFunc(grace, w.kill).Stop()
		w.input.Close()
		_ = w.cmd.Wait() // it has given all its answers
	}
	if w.kill != nil {
		w.kill()
	}
	_ = os.RemoveAll(w.dir) // a temporary folder that stays is no reason to fail
}
