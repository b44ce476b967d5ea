package explain

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

const mostRuns = 12

func addOwnTick(d *job.Drift, tick int64) {
	d.Own++
	if n := len(d.Runs); n > 0 && d.Runs[n-1][1] == tick-1 {
		d.Runs[n-1][1] = tick
	} else if n < mostRuns {
		d.Runs = append(d.Runs, [2]int64{tick, tick})
	}
}

// measureDrift steps a node once from each of the other side's states. It returns nil for a game that can't take its
// state from rows.
func measureDrift(ctx context.Context, o *Options, at Place) (*job.Drift, error) {
	solo, err := replay.NewSolo(o.Source.Game(), o.Source.Scenario, at.Node)
	if err != nil {
		return nil, err
	}
	defer solo.Close()
	s := stepper{solo: solo, at: at, comparer: replay.Comparer{Tolerances: o.Source.Scenario.Tolerances}}
	var stop func()
	s.next, stop = iter.Pull2(o.Other.Source.Rows(ctx))
	defer stop()
	if s.head, err, _ = s.next(); err != nil {
		return nil, err
	}
	// The other side's packets fit its states, so they are the better input where they can be had.
	feed := o.Source
	if !o.Other.Source.Bare() {
		feed = o.Other.Source
	}
	err = feed.Entries(ctx, replay.Options{Node: at.Node}, recorder.SinkFunc(s.step))
	if _, crashed := errors.AsType[*replay.Crash](err); crashed || errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	return &s.drift, err
}

type stepper struct {
	solo     *replay.Solo
	at       Place
	comparer replay.Comparer
	drift    job.Drift
	// head is the next of the other side's rows.
	head *sim.Row
	next func() (*sim.Row, error, bool)
}

func (s *stepper) step(entry *recorder.Entry) error {
	if entry.AfterGap || s.solo.Node() == nil && entry.Frame.Tick > 0 {
		if err := s.solo.Restore(entry); err != nil {
			return err
		}
	}
	got, err := s.solo.Play(entry)
	if err != nil {
		return err
	}
	var wanted []sim.Row
	for s.head != nil && s.head.Time <= entry.Frame.End {
		if s.head.Time == entry.Frame.End && s.head.Node == s.at.Node {
			wanted = append(wanted, *s.head)
		}
		if s.head, err, _ = s.next(); err != nil {
			return err
		}
	}
	if want, row := rowOf(wanted, s.at.Entity), rowOf(got.Rows, s.at.Entity); want != nil && row != nil &&
		slices.ContainsFunc(s.comparer.Differences(want, row), isMotion) {
		addOwnTick(&s.drift, entry.Frame.Tick)
	}
	adopter, ok := s.solo.Node().(sim.Adopter)
	if !ok {
		return errors.ErrUnsupported
	}
	return adopter.Adopt(wanted)
}

func rowOf(rows []sim.Row, entity string) *sim.Row {
	if i := slices.IndexFunc(rows, func(r sim.Row) bool { return r.Entity == entity }); i >= 0 {
		return &rows[i]
	}
	return nil
}

// isMotion leaves out the netcode's counters, which rows can't set back.
func isMotion(d replay.FieldDifference) bool {
	group, _, _ := strings.Cut(d.Field, ".")
	return slices.Contains([]string{"pos", "vel", "rot", "mode", "height", "extra"}, group)
}
