package process

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
)

// A round trip to a process costs many times more than the move that it carries. So a node whose match has a forecast
// sends the moves that are likely to follow along with the one that it needs, and keeps their poses until they are
// asked for. If something else comes next, it spawns its pawns again and repeats all that really happened. It never uses
// save and restore for that, so the mover's pawns go through exactly the calls that they would have without it.

const (
	// maxAhead is the most moves in a request that is made longer, or that repeats the past.
	maxAhead = 64
	// After a rewind, a node sends nothing ahead for one request in rewindShare of its past, which bounds their cost.
	rewindShare = 8
)

// lookahead is a channel that sends moves ahead of time.
type lookahead struct {
	channel
	mover *Mover
	plan  *plan
	// reopen replaces the channel after a failure.
	reopen func() (channel, error)

	// past has the requests so far that changed a pawn, and last the pose that the latest gave.
	past []*request
	last pose
	// ahead are the requests that the mover has run early, and poses the answers to their moves.
	ahead []*request
	poses []pose
	pause int
	// failure is that of moves that were sent ahead.
	failure error
}

func (l *lookahead) call(req *request) (r *reply, err error) {
	req = req.clone()
	if len(l.ahead) > 0 && !sameMoves(req, l.ahead[0]) {
		err = l.rewind()
	} else if l.pause--; len(l.ahead) == 0 && l.pause < 0 && !l.mover.stepwise.Load() {
		err = l.sendAhead(l.plan.from(req))
	}
	switch n := len(req.Moves); {
	case err != nil:
	case len(l.ahead) > 0:
		r = &reply{Poses: l.poses[:n]}
		l.ahead, l.poses = l.ahead[1:], l.poses[n:]
	default:
		r, err = l.channel.call(req)
	}
	if err != nil {
		l.failure = nil // the match has ended with a failure of its own
	} else if req.Op != "save" {
		l.past, l.last = append(l.past, req), *r.lastPose()
	}
	return r, err
}

// sendAhead runs several step requests as one. If that fails, it starts afresh, so that the failure comes at its tick.
func (l *lookahead) sendAhead(steps []*request) error {
	if len(steps) < 2 {
		return nil
	}
	r, err := l.channel.call(joined(steps))
	if err == nil {
		l.ahead, l.poses = steps, r.Poses
		return nil
	}
	l.failure = err
	l.mover.stepwise.Store(true)
	_ = l.channel.close() // it has failed already
	if l.channel, err = l.reopen(); err != nil {
		return err
	}
	return l.rewind()
}

func (l *lookahead) rewind() error {
	l.ahead, l.poses, l.pause = nil, nil, len(l.past)/rewindShare
	for rest := l.past; len(rest) > 0; {
		req, steps := rest[0], leadingSteps(rest)
		if len(steps) > 1 {
			req = joined(steps)
		}
		r, err := l.channel.call(req)
		if err != nil {
			return err
		}
		if rest = rest[max(len(steps), 1):]; len(rest) == 0 && !samePlace(r.lastPose(), &l.last) {
			l.mover.stepwise.Store(true)
			l.mover.hello.warnings.addf("the mover put a pawn elsewhere when it was given the same spawn and moves again: " +
				"it keeps state outside its pawns, or uses chance or the clock")
		}
	}
	return nil
}

func (l *lookahead) close() error {
	if l.failure != nil && !errors.Is(l.failure, l.mover.pool.ctx.Err()) {
		first, _, _ := strings.Cut(asPlainError(l.failure).Error(), "\n")
		l.mover.hello.warnings.addf("moves are sent one tick at a time, since several at once failed: %s", first)
	}
	if l.channel == nil {
		return nil
	}
	return l.channel.close()
}

// leadingSteps returns the step requests at the start of a list that fit in one.
func leadingSteps(requests []*request) []*request {
	moves := 0
	for i, req := range requests {
		if moves += len(req.Moves); req.Op != "step" || moves > maxAhead {
			return requests[:i]
		}
	}
	return requests
}

func joined(steps []*request) *request {
	all := &request{Op: "step", Moves: make([]move, 0, maxAhead)}
	for _, req := range steps {
		all.Moves = append(all.Moves, req.Moves...)
	}
	return all
}

func sameMoves(a, b *request) bool {
	return a.Op == b.Op && a.Trace == b.Trace && slices.EqualFunc(a.Moves, b.Moves, func(m, n move) bool {
		return m.Pawn == n.Pawn && m.controls == n.controls && slices.Equal(m.Others, n.Others) &&
			(m.Inputs == nil && n.Inputs == nil || reflect.DeepEqual(m.Inputs, n.Inputs))
	})
}

func samePlace(a, b *pose) bool {
	return slices.EqualFunc(a.Pos, b.Pos, func(x, y number) bool { return x == y || math.IsNaN(float64(x)) && math.IsNaN(float64(y)) })
}
