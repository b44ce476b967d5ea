package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Playable returns why the game can't run the source, or nil.
func (s *Source) Playable() error {
	if s.Bare() {
		return fmt.Errorf("%s holds only rows, which can't be run again: name a scenario or a recording", s.Name)
	}
	return s.unplayable
}

func (s *Source) linkable() error {
	if s.Summary.Total().Gaps > 0 {
		return errors.New("linked replay needs every tick, and the recording has gaps")
	}
	return replay.CanLink(s.Recording)
}

func (s *Source) checkReplay() error {
	if err := s.Playable(); err != nil || s.Kind != Recording || s.replay != job.Linked {
		return err
	}
	return s.linkable()
}

// As returns the source with a recording's rows got in another way. It is valid for as long as s is open.
func (s *Source) As(how job.Replay) *Source {
	other := s.borrow()
	other.replay = how
	return other
}

// Playing returns a source that plays another scenario on the same game.
func (s *Source) Playing(sc *sim.Scenario) *Source { return s.opener.FromScenario(s.Name, sc) }

// How returns the way in which a recording's rows are got.
func (s *Source) How() job.Replay { return s.replay }

// Played reports whether the rows come from today's code, and not from a file.
func (s *Source) Played() bool {
	return s.Kind == Scenario || s.Kind == Recording && s.replay != job.AsRecorded
}

// Mode says where the rows come from: "scenario", "linked", "isolated", "recording", "log" or "golden".
func (s *Source) Mode() string {
	switch {
	case s.Kind != Recording || s.replay == job.AsRecorded:
		return string(s.Kind)
	case s.replay != job.AsTested:
		return string(s.replay)
	case s.linkable() == nil:
		return string(job.Linked)
	}
	return string(job.Isolated)
}

// Entries gives the sink each tick in order of time, within the options' node and window. A bare row comes as an entry
// of its own.
func (s *Source) Entries(ctx context.Context, options replay.Options, sink recorder.Sink) error {
	if s.Bare() {
		return s.bareEntries(ctx, options, sink)
	}
	if err := s.checkNode(options.Node); err != nil {
		return err
	}
	switch {
	case s.Kind == Scenario:
		return replay.Run(ctx, s.Game(), s.Scenario, options, sink)
	case !s.Played() && !s.Recording.Header().Lean:
		return s.recordedEntries(ctx, options, sink)
	}
	// A lean recording has no rows, so it is replayed, and must give the same hashes.
	return s.Replay(ctx, options, func(recorded, got *recorder.Entry) error {
		if !s.Played() && !Agree(recorded, got) {
			return fmt.Errorf("%s is lean, and this build doesn't give its rows again from tick %d on %s: "+
				"use the build that recorded it, or replay --dump for today's rows", s.Name, got.Frame.Tick, got.Node)
		}
		return sink.Write(got)
	})
}

// Rows streams the rows of the whole match.
func (s *Source) Rows(ctx context.Context) lineup.Rows {
	return lineup.Visited(func(visit func(*sim.Row) error) error { return s.Entries(ctx, replay.Options{}, EachRow(visit)) })
}

// Replay runs a recording again under the overrides, linked if that is its mode and else isolated, and visits each tick
// as recorded and as it is now.
func (s *Source) Replay(ctx context.Context, options replay.Options, visit func(recorded, got *recorder.Entry) error) error {
	if s.crash != nil {
		return s.crash
	}
	if err := errors.Join(s.Playable(), s.checkNode(options.Node)); err != nil {
		return err
	}
	if options.Scenario = s.Scenario; s.Mode() == string(job.Linked) {
		return replay.Linked(ctx, s.Game(), s.Recording, options, visit)
	}
	return replay.Isolated(ctx, s.Game(), s.Recording, options, visit)
}

// Agree reports whether a tick came out as it was recorded.
func Agree(recorded, got *recorder.Entry) bool {
	var comparer replay.Comparer
	comparer.AddEntries(recorded, got)
	return comparer.Result().First == nil
}

func (s *Source) recordedEntries(ctx context.Context, options replay.Options, sink recorder.Sink) error {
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

func (s *Source) bareEntries(ctx context.Context, options replay.Options, sink recorder.Sink) error {
	rows := lineup.Rows(s.logRows)
	if s.Kind == Golden {
		rows = golden.Read(s.Name)
	}
	entry := recorder.Entry{Rows: make([]sim.Row, 1)}
	for row, err := range rows {
		if err = errors.Join(err, ctx.Err()); err == nil && wants(options, row) {
			entry.Node, entry.Frame.Tick, entry.Frame.End, entry.Rows[0] = row.Node, row.Tick, row.Time, *row
			err = sink.Write(&entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func wants(options replay.Options, row *sim.Row) bool {
	return (options.Node == "" || options.Node == row.Node) &&
		(options.From == 0 || options.From <= row.Time) && (options.To == 0 || row.Time <= options.To)
}

// Nodes names the nodes of a scenario or a recording. Bare rows don't declare theirs.
func (s *Source) Nodes() []string {
	switch s.Kind {
	case Recording:
		return s.Recording.Header().Nodes
	case Scenario:
		return replay.NewHeader(s.Game(), s.Scenario).Nodes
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

// FanOut is a sink that writes to several, in order.
type FanOut []recorder.Sink

func (sinks FanOut) Write(e *recorder.Entry) error {
	for _, sink := range sinks {
		if err := sink.Write(e); err != nil {
			return err
		}
	}
	return nil
}

// Traits returns a game's traits under the settings of a scenario, which may be nil.
func Traits(game *sim.Game, sc *sim.Scenario) (sim.Traits, error) {
	var tuning sim.Settings
	if sc != nil {
		tuning = sc.Tuning
	}
	settings, err := game.Resolve(tuning)
	if err != nil || game.Traits == nil {
		return sim.Traits{}, err
	}
	return game.Traits(settings), nil
}
