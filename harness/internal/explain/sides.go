package explain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// lookBack is how long before a correction the two sides are searched for where they diverge. An error under the correction
// distance can lie still for longer.
const lookBack = 5 * time.Second

func (o *Options) explainCorrectionFinding(ctx context.Context, f *sim.Finding) (*Result, error) {
	list, err := History{Entity: f.Entity, Rows: o.Source.Rows(ctx)}.Corrections(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(list) {
		if c.at <= f.Time {
			r, err := serverAndClient(ctx, o, f.Entity, c)
			if err == nil {
				r.Finding = f
			}
			return r, err
		}
	}
	return o.explain(ctx, placeOf(f), f)
}

// explainMisprediction compares the two sides as if the server had corrected the client, from its last correction on.
func (o *Options) explainMisprediction(ctx context.Context, f *sim.Finding) (*Result, error) {
	list, _ := History{Entity: f.Entity, Rows: o.Source.Rows(ctx)}.Corrections(ctx) // a game may report none
	due := Correction{at: f.Time, afterTick: -1, Correction: job.Correction{Number: 1, Tick: -1}}
	for _, c := range list {
		if c.at < f.Time {
			due.Number, due.afterTick, due.afterMove = c.Number+1, c.Tick, c.Move
		}
	}
	if r, err := serverAndClient(ctx, o, f.Entity, due); err == nil && r.Blame != nil && r.Blame.Certain {
		r.Finding = f
		return r, nil
	}
	return o.explain(ctx, placeOf(f), f)
}

// serverAndClient traces a player's moves on the server and on its client, up to a correction, and returns the server's tick in
// which they first part. If they never do, it is the tick of the correction.
func serverAndClient(ctx context.Context, o *Options, entity string, c Correction) (*Result, error) {
	s := sides{game: o.Source.Game(), entity: entity, correction: c, open: map[string]*sim.Trace{}, predicted: map[int64][]Line{}, made: map[int64]Line{}}
	options := replay.Options{From: max(0, c.at-lookBack), To: c.at, Trace: s.trace}
	if err := o.Source.Entries(ctx, options, recorder.SinkFunc(s.take)); err != nil {
		return nil, err
	}
	if len(s.server) == 0 {
		return nil, fmt.Errorf("the server has no tick with %q at %.3f s", entity, c.Time)
	}
	for _, r := range s.server {
		if r.Tick < c.eventTick { // what parted them before the event was too slight to be corrected
			continue
		}
		if r.Blame = s.divergence(r); r.Blame != nil {
			return r, nil
		}
	}
	r := s.server[len(s.server)-1]
	if i := lastIndex(r.Lines, isNetcode); i >= 0 {
		r.Blame = &Blame{Step: r.Lines[i].Step, Line: i, Reason: "on today's code no traced step differs between server and client"}
		if len(s.predicted) == 0 {
			r.Blame.Reason = "the client's side was not recorded"
		}
	}
	return r, nil
}

type sides struct {
	game       *sim.Game
	entity     string
	correction Correction
	// open holds each node's trace until its entry comes.
	open   map[string]*sim.Trace
	server []*Result
	// predicted holds, by move, the client's last run of it.
	predicted map[int64][]Line
	// made holds, by move, the netcode's line on what the client put into it.
	made map[int64]Line
	// agreed is the move after which the client last took the server's state, in the step named corrects.
	agreed   int64
	corrects string
}

func (s *sides) trace(node string, frame sim.Frame) *sim.Trace {
	if node != sim.ServerName && node != s.entity || frame.End < s.correction.at-lookBack {
		return nil
	}
	s.open[node] = new(sim.Trace)
	return s.open[node]
}

func (s *sides) take(e *recorder.Entry) error {
	trace, row := s.open[e.Node], rowOf(e.Rows, s.entity)
	if trace == nil || row == nil {
		return nil
	}
	lines := linesOf(trace.Lines, s.entity)
	if e.Node == sim.ServerName {
		s.server = append(s.server, &Result{Place: Place{e.Node, s.entity, row.Tick, row.Time}, Role: row.Role, Lines: lines})
		return nil
	}
	if k := row.Correction; k != nil && k.Number >= s.correction.Number {
		return nil
	} else if k != nil {
		s.agreed = k.Move
		// What it had predicted since then is void, and only a replay can put that back.
		maps.DeleteFunc(s.predicted, func(move int64, _ []Line) bool { return move > k.Move })
		if i := slices.IndexFunc(lines, func(l Line) bool { return l.Repeat }); i >= 0 && isNetcode(lines[i]) {
			s.corrects = lines[i].Step
		}
	}
	for _, run := range byMove(lines) {
		if first := lines[run[0]]; first.Move > 0 && !first.Repeat && isNetcode(first) {
			s.made[first.Move] = first
		}
		if steps := slices.DeleteFunc(slices.Clone(lines[run[0]:run[1]]), isNetcode); len(steps) > 0 {
			s.predicted[steps[0].Move] = steps
		}
	}
	return nil
}

// byMove returns the start and end of each stretch of lines that belong to one run of one move.
func byMove(lines []Line) [][2]int {
	var runs [][2]int
	for i, l := range lines {
		if i == 0 || l.Move != lines[i-1].Move || l.Repeat != lines[i-1].Repeat {
			runs = append(runs, [2]int{i, i})
		}
		runs[len(runs)-1][1] = i + 1
	}
	return runs
}

// divergence finds the first of a server tick's lines that the client's own run didn't have.
func (s *sides) divergence(r *Result) *Blame {
	for _, run := range byMove(r.Lines) {
		// What the server does between moves, an event or a step of its own, the client can't have foreseen.
		switch first := r.Lines[run[0]]; {
		case first.Text == string(sim.Join) && run[1]-run[0] == 1: // the client spawns too
		case first.Move == 0 && r.Tick > s.correction.afterTick && (r.Tick == s.correction.Tick || s.correction.Reason == MovesLost):
			return &Blame{Step: first.Step, Line: run[0], Certain: true, Side: "the client"}
		case first.Move > max(s.agreed, s.correction.afterMove):
			if b := s.divergenceInMove(r.Lines, run); b != nil {
				return b
			}
		}
	}
	return nil
}

func (s *sides) divergenceInMove(lines []Line, run [2]int) *Blame {
	arrival := lines[run[0]]
	predicted, known := s.predicted[arrival.Move]
	made, wasMade := s.made[arrival.Move]
	start, end := run[0], run[1]
	for start < end && isNetcode(lines[start]) {
		start++
	}
	for end > start && isNetcode(lines[end-1]) {
		end--
	}
	_, wentOn := s.predicted[arrival.Move+1]
	switch {
	case !known && wasMade && wentOn && s.corrects != "":
		return &Blame{Step: s.corrects, Line: run[0], Reason: "the client did not replay this move after its correction"}
	case !known:
		return nil
	case start == end: // the server dropped the move, and says why after it has said what came
		refusal := min(run[0]+1, run[1]-1)
		return &Blame{Step: lines[refusal].Step, Line: refusal, Certain: true, Side: "the client", Other: &predicted[0]}
	case wasMade && made.Step == arrival.Step && !slices.Equal(made.Values, arrival.Values):
		return &Blame{Step: arrival.Step, Line: run[0], Certain: true, Side: "the client", Other: &made}
	}
	b := part(s.game, lines[start:end], predicted, "the client")
	if b != nil {
		b.Line += start
	}
	return b
}
