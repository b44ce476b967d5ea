package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

// Playable returns why the game can't run the source, or nil.
func (s *Source) Playable() error {
	if s.Kind == Log || s.Kind == Golden {
		return fmt.Errorf("%s holds only rows, which can't be run again: name a scenario or a recording", s.Name)
	}
	return s.unplayable
}

// Linkable returns why a recording can't be replayed linked, or nil.
func (s *Source) Linkable() error {
	if s.Isolated {
		return errors.New("it is to be replayed isolated")
	}
	if gaps := s.Summary.Total().Gaps; gaps > 0 {
		return errors.New("linked replay needs every tick, and the recording has gaps")
	}
	return replay.CanLink(s.Recording)
}

// Mode says how Play, or for bare rows Rows, gets its rows: "scenario", "linked", "isolated", "log" or "golden".
func (s *Source) Mode() string {
	switch {
	case s.Kind != Recording:
		return string(s.Kind)
	case s.Linkable() == nil:
		return "linked"
	}
	return "isolated"
}

// Play runs today's code on a scenario or a recording, the latter linked where it can be and else isolated.
func (s *Source) Play(ctx context.Context, options replay.Options, sink recorder.Sink) error {
	if s.Kind == Scenario {
		if err := s.checkNode(options.Node); err != nil {
			return err
		}
		return replay.Run(ctx, s.opener.Game, s.Scenario, options, sink)
	}
	if err := s.Playable(); err != nil {
		return err
	}
	return s.Replay(ctx, s.Linkable() == nil, options, func(_, got *recorder.Entry) error { return sink.Write(got) })
}

// Replay runs a recording again under the overrides, and visits each tick as recorded and as it is now.
func (s *Source) Replay(ctx context.Context, linked bool, options replay.Options, visit func(recorded, got *recorder.Entry) error) error {
	if err := errors.Join(s.Playable(), s.checkNode(options.Node)); err != nil {
		return err
	}
	if options.Scenario == nil {
		options.Scenario = s.Scenario
	}
	if !linked {
		return replay.Isolated(ctx, s.opener.Game, s.Recording, options, visit)
	}
	if err := s.Linkable(); err != nil {
		return err
	}
	return replay.Linked(ctx, s.opener.Game, s.Recording, options, visit)
}

// Rows visits what the source says happened, in order of time, within the options' node and window: a scenario is run,
// and anything else is read. A lean recording has no rows, so it is replayed, and must give the same hashes.
func (s *Source) Rows(ctx context.Context, options replay.Options, visit func(*sim.Row) error) error {
	if s.Kind == Scenario || s.Kind == Recording {
		return s.Entries(ctx, options, EachRow(visit))
	}
	for row, err := range s.bareRows {
		if err = errors.Join(err, ctx.Err()); err == nil && wants(options, row) {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Entries is Rows, with the rest of each tick where the source has that. A bare row comes as an entry of its own.
func (s *Source) Entries(ctx context.Context, options replay.Options, sink recorder.Sink) error {
	switch s.Kind {
	case Scenario:
		return s.Play(ctx, options, sink)
	case Recording:
		return s.recorded(ctx, options, sink)
	}
	return s.Rows(ctx, options, asEntries(sink))
}

func asEntries(sink recorder.Sink) func(*sim.Row) error {
	entry := recorder.Entry{Rows: make([]sim.Row, 1)}
	return func(row *sim.Row) error {
		entry.Node, entry.Frame.Tick, entry.Frame.End, entry.Rows[0] = row.Node, row.Tick, row.Time, *row
		return sink.Write(&entry)
	}
}

// EachRow returns a sink that visits the rows of its entries.
func EachRow(visit func(*sim.Row) error) recorder.Sink {
	return recorder.SinkFunc(func(e *recorder.Entry) error {
		for i := range e.Rows {
			if err := visit(&e.Rows[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func wants(options replay.Options, row *sim.Row) bool {
	return (options.Node == "" || options.Node == row.Node) &&
		(options.From == 0 || options.From <= row.Time) && (options.To == 0 || row.Time <= options.To)
}

func (s *Source) recorded(ctx context.Context, options replay.Options, sink recorder.Sink) error {
	if s.Recording.Header().Lean {
		return s.Replay(ctx, false, options, func(recorded, got *recorder.Entry) error {
			if !Agree(recorded, got) {
				return fmt.Errorf("%s is lean, and this build doesn't give its rows again from tick %d on %s: "+
					"use the build that recorded it, or replay --dump for today's rows", s.Name, got.Frame.Tick, got.Node)
			}
			return sink.Write(got)
		})
	}
	if err := s.checkNode(options.Node); err != nil {
		return err
	}
	for entry, err := range replay.Entries(s.Recording, options) {
		if err = errors.Join(err, ctx.Err()); err == nil {
			err = sink.Write(entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Source) bareRows(yield func(*sim.Row, error) bool) {
	if s.Kind == Golden {
		golden.Read(s.Name)(yield)
		return
	}
	reader, err := rows.Open(s.logOptions, s.logs...)
	if err != nil {
		yield(nil, err)
		return
	}
	defer reader.Close()
	for {
		if row, err := reader.Read(); errors.Is(err, io.EOF) || !yield(row, err) || err != nil {
			return
		}
	}
}

// Nodes names the nodes of a scenario or a recording. Bare rows don't declare theirs.
func (s *Source) Nodes() []string {
	switch s.Kind {
	case Recording:
		return s.Recording.Header().Nodes
	case Scenario:
		return replay.NewHeader(s.opener.Game, s.Scenario).Nodes
	}
	return nil
}

func (s *Source) checkNode(node string) error {
	if node == "" {
		return nil
	}
	if nodes := s.Nodes(); nodes != nil && !slices.Contains(nodes, node) {
		return fmt.Errorf("%s has no node %q; it has %s", s.Name, node, strings.Join(nodes, ", "))
	}
	return nil
}
