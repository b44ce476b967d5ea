package view

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

const (
	maxStretches = 50_000
	// bandReach is how far from its finding a band is kept.
	bandReach = time.Second
)

// skipped is the rows of one copy that one rule passed over for one reason.
type skipped struct {
	skippedKey
	// Stretches has the times of the first and last row of each run of them.
	Stretches [][2]float64 `json:"stretches"`

	lastTick int64
}

type skippedKey struct {
	Node   string `json:"node"`
	Entity string `json:"entity"`
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
}

// skips gathers the rows that the rules pass over.
type skips struct {
	list      []*skipped
	byKey     map[skippedKey]*skipped
	stretches int
}

func (s *skips) observe(o props.Observation) {
	if o.PassedOver == "" || s.stretches > maxStretches {
		return
	}
	key, at := skippedKey{o.Row.Node, o.Row.Entity, o.Rule, o.PassedOver}, finding.Seconds(o.Row.Time)
	k := s.byKey[key]
	if k == nil {
		k = &skipped{skippedKey: key}
		s.byKey[key], s.list = k, append(s.list, k)
	}
	if n := len(k.Stretches); n > 0 && o.Row.Tick <= k.lastTick+1 {
		k.Stretches[n-1][1] = at
	} else {
		k.Stretches, s.stretches = append(k.Stretches, [2]float64{at, at}), s.stretches+1
	}
	k.lastTick = o.Row.Tick
}

// expected is what a rule wanted around one of its findings.
type expected struct {
	Band []bandSample `json:"band,omitempty"`
	Arc  []arcPoint   `json:"arc,omitempty"`
}

// bandSample leaves out a side that has no limit.
type bandSample struct {
	Time float64  `json:"time"`
	Low  *float64 `json:"low,omitempty"`
	High *float64 `json:"high,omitempty"`
	Got  *float64 `json:"got,omitempty"`
}

type arcPoint struct {
	Time float64 `json:"time"`
	Pos  point   `json:"pos"`
}

func ifFinite(x float64) *float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return nil
	}
	return &x
}

func (e *expected) observe(f *sim.Finding, o *props.Observation) {
	if o.Rule != f.Rule || o.Row.Node != f.Node || o.Row.Entity != f.Entity || (o.Row.Time-f.Time).Abs() > bandReach {
		return
	}
	if b := o.Band; b != nil && b.Field == f.Field {
		sample := bandSample{finding.Seconds(o.Row.Time), ifFinite(b.Low), ifFinite(b.High), ifFinite(b.Got)}
		at, found := slices.BinarySearchFunc(e.Band, sample.Time, func(s bandSample, time float64) int { return cmp.Compare(s.Time, time) })
		if !found {
			e.Band = slices.Insert(e.Band, at, sample)
		}
		e.Band[at] = sample
	}
	if o.Arc != nil && o.Row.Time == f.Time {
		e.Arc = nil
		for _, p := range o.Arc {
			if p.Pos.IsFinite() {
				e.Arc = append(e.Arc, arcPoint{finding.Seconds(p.Time), pointOf(p.Pos)})
			}
		}
	}
}

var errPastTheFindings = errors.New("past the last finding")

// expect has the broken rules judge the match again, now that it is known which rows matter, and keeps what they wanted.
func (p *Page) expect(ctx context.Context, src *source.Source, findings []sim.Finding, tolerance float64) error {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f sim.Finding) bool { return f.Entity == "" || !p.covers(f.Time) })
	if len(findings) == 0 {
		return nil
	}
	options, last := job.JudgeOptions{Tolerance: tolerance}, time.Duration(0)
	wanted := make([]expected, len(findings))
	for i, f := range findings {
		options.Only, last, p.expected[placeOf(f)] = source.AppendNew(options.Only, []string{f.Rule}), max(last, f.Time), &wanted[i]
	}
	options.Observe = func(o props.Observation) {
		for i := range findings {
			wanted[i].observe(&findings[i], &o)
		}
	}
	options.Sinks = []recorder.Sink{recorder.SinkFunc(func(e *recorder.Entry) error {
		if e.Frame.End > last+bandReach {
			return errPastTheFindings
		}
		return nil
	})}
	_, _ = src.Judge(ctx, options) // the verdict is in, and the page is of use without this
	return ctx.Err()
}
