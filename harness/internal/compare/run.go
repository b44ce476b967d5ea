package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Options narrow a comparison, or ask more of it.
type Options struct {
	// From and To bound the ticks that are measured. A To of zero means the end.
	From, To time.Duration
	// Series keeps every sample, for drawing.
	Series bool
	// Done, if set, is called as each variant ends, from any goroutine.
	Done func()
}

// Result is what came of one variant.
type Result struct {
	Variant
	// Tracks are the clients' copies, in order of first appearance. They are kept only with [Options.Series].
	Tracks []Track
}

// Track is one client's copy of one entity.
type Track struct {
	Node, Entity string
	Series       []Point
}

// Point is a copy after one tick of its client, beside the server's at the same instant.
type Point struct {
	Time          time.Duration
	Shown, Server Pose
	HardSnap      bool
}

// Source plays the variants of a scenario, and measures each.
func Source(ctx context.Context, src *source.Source, o job.CompareOptions) (*job.Comparison, error) {
	if src.Kind != source.Scenario {
		return nil, fmt.Errorf("%s is a %s, and a scenario (.toml) is needed here", src.Name, src.Kind)
	}
	sc := src.Scenario
	if o.From >= sc.Duration {
		return nil, fmt.Errorf("--from %v leaves nothing: %s ends at %v s", o.From.Seconds(), src.Name, sc.Duration.Seconds())
	}
	variants, err := Variants(src.Game(), sc, o.Strategies, o.Sweep)
	if err != nil {
		return nil, err
	}
	results, err := Run(ctx, src.Game(), variants, Options{From: o.From, To: o.To, Done: o.Progress})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	c := &job.Comparison{Of: "bodies", Remarks: source.Remarks(src)}
	if len(sc.Bodies) == 0 {
		c.Of = "proxies"
	}
	changes := false
	for _, r := range results {
		c.Variants, changes = append(c.Variants, r.Variant), changes || !reflect.DeepEqual(r.Measures, results[0].Measures)
	}
	if o.Sweep != "" && len(results) > 1 && !changes {
		c.Warnings = append(c.Warnings, "The sweep changes no measure. If the setting is for another strategy, name that with --sync.")
	}
	return c, nil
}

// Run plays the variants, on all cores, and returns their results in the same order.
func Run(ctx context.Context, game *sim.Game, variants []Variant, options Options) ([]Result, error) {
	results := make([]Result, len(variants))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, v := range variants {
		group.Go(func() (err error) {
			if results[i], err = measure(ctx, game, v, options); err != nil {
				return fmt.Errorf("%s: %w", v.Name, err)
			}
			if options.Done != nil {
				options.Done()
			}
			return nil
		})
	}
	return results, group.Wait()
}

func measure(ctx context.Context, game *sim.Game, v Variant, options Options) (Result, error) {
	m, err := newMeter(game, v.Scenario, options)
	if err != nil {
		return Result{}, err
	}
	if err := replay.Run(ctx, game, v.Scenario, replay.Options{}, m); err != nil {
		return Result{}, err
	}
	result := Result{Variant: v}
	var total tally
	for _, c := range m.copies {
		c.finish()
		total.add(&c.tally)
		if options.Series {
			result.Tracks = append(result.Tracks, c.Track)
		}
	}
	if total.samples == 0 {
		return result, errors.New("there is nothing to compare: no client sees a body or another player in the time measured")
	}
	result.Measures = total.measures()
	result.Corrections = m.corrections
	result.BytesDown, result.BytesUp = float64(m.down)/m.clientTime.Seconds(), float64(m.up)/m.clientTime.Seconds()
	result.InputDelay, err = m.inputDelay(ctx, game)
	return result, err
}

type copyID struct{ node, entity string }

// meter is the sink that measures a match.
type meter struct {
	sc       *sim.Scenario
	options  Options
	shape    sim.Shape
	wireStep float64
	// truths has an entry for each entity that is followed.
	truths map[string]*truth
	copies []*follower
	byID   map[copyID]*follower

	corrections, down, up int64
	clientTime            time.Duration
}

func newMeter(game *sim.Game, sc *sim.Scenario, options Options) (*meter, error) {
	traits, err := source.Traits(game, sc)
	if err != nil {
		return nil, err
	}
	options.To = cmp.Or(options.To, sc.Duration)
	m := &meter{sc: sc, options: options, shape: traits.Shape, truths: map[string]*truth{}, byID: map[copyID]*follower{}}
	for _, b := range sc.Bodies {
		m.truths[b.Name] = &truth{}
	}
	if m.wireStep = cmp.Or(traits.BodyWireStep, 1); len(sc.Bodies) == 0 {
		m.wireStep = cmp.Or(traits.WireStep, 1)
		for _, p := range sc.Players {
			m.truths[p.Name] = &truth{}
		}
	}
	return m, nil
}

// Write implements [recorder.Sink].
func (m *meter) Write(e *recorder.Entry) error {
	measured := m.options.From <= e.Frame.End && e.Frame.End <= m.options.To
	if measured {
		m.countTraffic(e)
	}
	for i := range e.Rows {
		row := &e.Rows[i]
		if measured && row.Role == sim.Autonomous && row.Correction != nil {
			m.corrections++
		}
		switch server := m.truths[row.Entity]; {
		case server == nil:
		case !row.Pos.IsFinite() || !row.Seen().IsFinite():
			return fmt.Errorf("%q has no finite position at tick %d on %s", row.Entity, row.Tick, row.Node)
		case row.Role == sim.Authority:
			server.add(row, m.options.To)
		case row.Role == sim.Simulated && measured:
			m.followerOf(row, server).add(row)
		}
	}
	return nil
}

func (m *meter) countTraffic(e *recorder.Entry) {
	total := &m.down
	if e.Node != sim.ServerName {
		total = &m.up
		m.clientTime += e.Frame.End - e.Frame.Start
	}
	for _, p := range e.Sent {
		*total += int64(len(p.Data))
	}
}

func (m *meter) followerOf(row *sim.Row, server *truth) *follower {
	id := copyID{row.Node, row.Entity}
	f := m.byID[id]
	if f == nil {
		f = &follower{
			Track: Track{Node: row.Node, Entity: row.Entity}, server: server, tolerance: m.wireStep,
			keepsSeries: m.options.Series, depthOf: props.DepthGauge(m.sc, m.shape, row.Entity),
		}
		if mover := m.moverOf(id); mover != nil {
			f.reaction.start, f.reaction.watched = firstMove(mover.Script, m.options.From)
		}
		m.byID[id], m.copies = f, append(m.copies, f)
	}
	return f
}

// moverOf returns the player whose input a copy answers to: a body's driver, on its own client, or a proxy's owner.
func (m *meter) moverOf(id copyID) *sim.Player {
	if slices.ContainsFunc(m.sc.Bodies, func(b sim.Body) bool { return b.Name == id.entity && b.Driver == id.node }) {
		return m.sc.Player(id.node)
	}
	return m.sc.Player(id.entity)
}
