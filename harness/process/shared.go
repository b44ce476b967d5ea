package process

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// shared lets all nodes use the one connection to an attached program, which has only one world. Pawns never meet
// there, so nodes on the same level need only give theirs different names. A node on another level waits its turn.
type shared struct {
	pool *pool

	mu    sync.Mutex
	lease *lease
	// seats says which numbers are in use, and vacant is closed once none is.
	seats  []bool
	vacant chan struct{}
	// err is the failure that ended the connection, for every node that had a seat.
	err error
}

// seat is one node's share.
type seat struct {
	*shared
	number int
}

func (s *shared) take(l *loadedLevel) (channel, error) {
	waiting, stop := context.WithTimeout(s.pool.ctx, s.pool.options.StartLimit)
	defer stop()
	for {
		taken, vacant, err := s.tryTake(l)
		if vacant == nil {
			return taken, err
		}
		select {
		case <-vacant:
		case <-waiting.Done():
			return nil, fmt.Errorf("an attached mover holds one level at a time, and another is still in use: %w", waiting.Err())
		}
	}
}

// tryTake returns a seat, or else what to wait for.
func (s *shared) tryTake(l *loadedLevel) (_ channel, vacant <-chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lease == nil {
		if s.lease, err = s.pool.take(l); err != nil {
			return nil, nil, err
		}
		s.vacant, s.err = make(chan struct{}), nil
	} else if s.lease.program.level != l.key || s.err != nil {
		return nil, s.vacant, nil
	}
	if !slices.Contains(s.seats, false) {
		s.seats = append(s.seats, false)
	}
	number := slices.Index(s.seats, false)
	s.seats[number] = true
	return seat{s, number}, nil, nil
}

func (s seat) call(req *request) (r *reply, err error) {
	renamed := *req
	if req.Pawn != "" {
		renamed.Pawn = s.rename(req.Pawn)
	}
	renamed.Moves = slices.Clone(req.Moves)
	for i, m := range req.Moves {
		renamed.Moves[i].Pawn = s.rename(m.Pawn)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		r, s.err = s.lease.call(&renamed)
	}
	return r, s.err
}

func (s seat) rename(pawn string) string { return fmt.Sprintf("%d/%s", s.number, pawn) }

func (s seat) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seats[s.number] = false; slices.Contains(s.seats, true) {
		return nil
	}
	last := s.lease
	s.lease = nil
	close(s.vacant)
	return last.close()
}
