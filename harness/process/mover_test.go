package process_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/sim/scenario"
)

// TestMain lets the test binary play other parts: see command.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "mover":
		serve(os.Args[2:])
	case "sleeper":
		time.Sleep(time.Minute)
	case "owner":
		own(os.Args[2:])
	default:
		os.Exit(m.Run())
	}
}

// command starts a puck that glides at 2 m/s, in metres with Y up. Each quirk is OP=WHAT, and says what it does in place
// of answering that request: "exit", "hang", "deaf", "flood", "chatter", "fork", or a line in which # stands for the id. A step's
// quirk waits for a jump. The quirk "once" is a mover that can't save, and "echo" one that logs each request.
// OP+=MEMBERS adds to the pose that answers OP, and connect=WHAT comes before all else.
func command(quirks ...string) string {
	return finding.Command("", append([]string{os.Args[0], "mover"}, quirks...)...)
}

const greeting = `{"reply":#,"protocol":1,"name":"puck","version":"1.2","space":{"unit":100,"up":"y"},` +
	`"limits":{"radius":0.1,"height":0.2,"max_speed":"speed","max_slope":60},"accepts":["triangles"],` +
	`"settings":[{"name":"speed","default":2,"max":50}],"inputs":[{"name":"brake","default":false}],` +
	`"events":["teleport"],"modes":["gliding"],"save":true}`

type puck struct {
	Pos   [3]float64 `json:"pos"`
	Vel   [3]float64 `json:"vel"`
	Extra struct {
		Steps int `json:"steps"`
	} `json:"extra"`
	Trace []map[string]string `json:"trace,omitempty"`
}

type order struct {
	ID       int
	Op, Pawn string
	Settings struct{ Speed float64 }
	At       [3]float64
	State    puck
	Trace    bool
	Moves    []push
}

type push struct {
	Pawn   string
	Dt     float64
	Wish   [3]float64
	Jump   bool
	Crouch bool
	Inputs struct{ Brake bool }
}

type rink struct {
	speed float64
	pucks map[string]*puck
	// leaks pushes a puck a little further with each step that any has made.
	leaks bool
}

func serve(args []string) {
	quirks := map[string]string{"hello": greeting}
	for _, arg := range args {
		op, what, _ := strings.Cut(arg, "=")
		quirks[op] = what
	}
	if _, ok := quirks["once"]; ok {
		quirks["hello"] = strings.Replace(greeting, `"save":true`, `"save":false`, 1)
	}
	fmt.Printf("pid %d\n", os.Getpid())
	if what := quirks["connect"]; what != "" {
		misbehave(os.Stdout, what, 0)
	}
	if invitation := os.Getenv("RETICK_CONNECT"); invitation == "" {
		talk(os.Stdin, os.Stdout, quirks)
	} else if conn, err := dial(invitation); err == nil {
		talk(conn, conn, quirks)
	}
}

func dial(invitation string) (net.Conn, error) {
	address, token, _ := strings.Cut(strings.TrimSpace(invitation), " ")
	conn, err := net.Dial("tcp", address)
	if err == nil {
		_, err = fmt.Fprintln(conn, token)
	}
	return conn, err
}

func talk(from io.Reader, to io.WriteCloser, quirks map[string]string) {
	_, echo := quirks["echo"]
	r, in := rink{pucks: map[string]*puck{}}, bufio.NewReader(from)
	_, r.leaks = quirks["leak"]
	for {
		var o order
		line, _ := in.ReadBytes('\n')
		if json.Unmarshal(line, &o) != nil {
			return
		}
		if echo {
			fmt.Printf("got %s", line)
		}
		if what := quirks[o.Op]; what != "" && (o.Op != "step" || slices.ContainsFunc(o.Moves, func(m push) bool { return m.Jump })) {
			misbehave(to, what, o.ID)
			continue
		}
		answer, _ := json.Marshal(r.answer(&o))
		text := string(answer)
		if members := quirks[o.Op+"+"]; members != "" {
			text = strings.Replace(text, `,"extra"`, ","+members+`,"extra"`, 1)
		}
		if _, err := fmt.Fprintln(to, text); err != nil {
			return
		}
	}
}

func (r *rink) answer(o *order) map[string]any {
	reply := map[string]any{"reply": o.ID}
	switch o.Op {
	case "level":
		r.speed = o.Settings.Speed
	case "reset":
		clear(r.pucks)
	case "spawn":
		r.pucks[o.Pawn] = &puck{Pos: o.At}
		reply["pose"] = r.pucks[o.Pawn]
	case "event":
		r.pucks[o.Pawn].Pos = o.At
		reply["pose"] = r.pucks[o.Pawn]
	case "save":
		reply["state"] = r.pucks[o.Pawn]
	case "restore":
		r.pucks[o.Pawn], reply["pose"] = &o.State, o.State
	case "step":
		reply["poses"] = r.step(o)
	}
	return reply
}

func (r *rink) step(o *order) (poses []puck) {
	for _, m := range o.Moves {
		p := r.pucks[m.Pawn]
		if r.leaks {
			r.speed += 1e-9
			p.Pos[0] += r.speed * 1e-3
		}
		for i := range p.Pos {
			if p.Vel[i] = m.Wish[i] * r.speed; m.Inputs.Brake {
				p.Vel[i] = 0
			}
			p.Pos[i] += p.Vel[i] * m.Dt
		}
		if m.Crouch {
			p.Pos[1] -= m.Dt
		}
		p.Extra.Steps++
		if poses = append(poses, *p); o.Trace {
			poses[len(poses)-1].Trace = []map[string]string{{"step": "glide", "text": "nothing in the way"}}
		}
	}
	return poses
}

func misbehave(to io.WriteCloser, what string, id int) {
	switch what {
	case "exit":
		fmt.Fprintln(os.Stderr, "assertion failed")
		os.Exit(3)
	case "fork":
		sleeper := exec.Command(os.Args[0], "sleeper")
		sleeper.Stdout = os.Stdout
		if sleeper.Start() == nil {
			fmt.Printf("pid %d\n", sleeper.Process.Pid)
		}
		os.Exit(3)
	case "deaf":
		to.Close()
		time.Sleep(time.Minute)
	case "hang":
		fmt.Println("thinking")
		time.Sleep(time.Minute)
	case "flood":
		fmt.Fprint(to, strings.Repeat("x", 17<<20))
	case "chatter":
		fmt.Fprintf(to, "{\"reply\":%d}\n%s", id, strings.Repeat("chatter\n", 1<<15))
	default:
		fmt.Fprintln(to, strings.ReplaceAll(what, "#", fmt.Sprint(id)))
	}
}

// own plays a match on a mover, and prints its log.
func own(quirks []string) {
	ctx := context.Background()
	m, err := process.Start(ctx, command(quirks...), process.Options{Log: os.Stdout, StepLimit: time.Minute})
	if err == nil {
		sc, _ := scenario.Parse("match.toml", []byte(glide), m.Game())
		_, _, err = judge(ctx, m.Game(), sc)
	}
	fmt.Println(err)
}

func start(t testing.TB, options process.Options, quirks ...string) *process.Mover {
	t.Helper()
	line := command(quirks...)
	if slices.Contains(quirks, "step=deaf") {
		line = "exec" + line // or else the shell would hold the output open
	}
	m, err := process.Start(t.Context(), line, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}
