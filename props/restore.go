package props

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// restoreRule now and then restores a node's saved state on a new node, which is fed the same ticks. Its rows and packets
// must have the same bits. A difference means that state is kept outside the declared state: in the world, in a global, or
// in a field that is not saved. It needs a game that runs.
//
// Kinds: differs, refused, fails.
var restoreRule = Rule{
	Name: "restore",
	Doc:  "save, run on, restore and run again gives the same bits",
	Settings: []sim.Setting{
		{Name: "first", Default: 0.35, Min: 0.001, Max: maxTime, Doc: "the seconds between a node's first samples; each gap is twice the last"},
		{Name: "every", Default: 5, Min: 0.001, Max: maxTime, Doc: "the longest gap between samples, in seconds"},
		{Name: "length", Default: 0.2, Max: maxTime, Doc: "the seconds for which a restored node runs beside the real one"},
	},
	watch: func(*ruleRun, *track) watcher { return nil },
}

// restorer runs restored copies of nodes beside the real ones. Unlike the other rules it reads entries, not rows.
type restorer struct {
	*ruleRun
	*match
	first, every, length time.Duration
	copies               map[string]*nodeCopy
}

// nodeCopy is the sampling of one node. While solo is set, it runs a copy that was restored at since.
type nodeCopy struct {
	solo     *replay.Solo
	since    time.Duration
	due, gap time.Duration
	hadRows  bool
}

func newRestorer(rr *ruleRun, m *match) *restorer {
	return &restorer{rr, m, rr.seconds("first"), rr.seconds("every"), rr.seconds("length"), map[string]*nodeCopy{}}
}

func (r *restorer) take(e *recorder.Entry) error {
	if !r.enabled() || r.status == Failed {
		return nil
	}
	c := r.copies[e.Node]
	if c == nil {
		c = &nodeCopy{}
		r.copies[e.Node] = c
	}
	// Where only the authority runs, a node with no entity holds none of the game's state, and could only pass.
	empty := r.traits.AuthorityOnly && !c.hadRows
	c.hadRows = len(e.Rows) > 0
	if e.AfterGap || e.Frame.Start-c.since > r.length {
		if err := c.close(); err != nil {
			return err
		}
	}
	// Before its first tick a node has no state but what a new one has too.
	if c.solo == nil && !empty && e.Keyframe != nil && e.Frame.Tick > 0 && e.Frame.Start >= c.due {
		c.gap = min(max(r.first, 2*c.gap), r.every)
		c.since, c.due = e.Frame.Start, e.Frame.Start+c.gap-r.first/2
		if err := r.restore(c, e); err != nil {
			return err
		}
	}
	if c.solo != nil {
		r.compare(c, e)
	}
	return nil
}

func (r *restorer) restore(c *nodeCopy, e *recorder.Entry) (err error) {
	if c.solo, err = replay.NewSolo(r.game, r.scenario, e.Node); err != nil {
		return err
	}
	switch err := c.solo.Restore(e); {
	case err == nil:
		return nil
	case errors.Is(err, errors.ErrUnsupported):
		r.skip("the game can't restore a node")
	default:
		r.fail(tickOf(e), sim.Finding{Kind: "refused", Message: "a new node can't restore what this one saved: " + err.Error(), Unit: centimetres})
	}
	return c.close()
}

func (r *restorer) compare(c *nodeCopy, e *recorder.Entry) {
	got, err := c.solo.Play(e)
	r.judged += int64(max(1, len(e.Rows)))
	if err == nil && sameOutput(e, got) {
		return
	}
	f, at := sim.Finding{Kind: "fails", Message: fmt.Sprint("fails: ", err)}, tickOf(e)
	if err == nil {
		var comparer replay.Comparer
		comparer.AddEntries(e, got)
		difference := comparer.Result()
		differs := false
		if f, differs = difference.Finding("", "goes another way"); !differs {
			return
		}
		f.Kind, f.Then, at = "differs", "", difference.First
	}
	f.Unit = centimetres
	for i := 0; err == nil && i < min(len(e.Rows), len(got.Rows)); i++ {
		f.Size = max(f.Size, e.Rows[i].Pos.Dist(got.Rows[i].Pos))
	}
	f.Message = fmt.Sprintf("a node restored at %.3f s %s", c.since.Seconds(), f.Message)
	f.Cause = "state is kept outside the declared state: in the world, a global, or a field that is not saved"
	r.fail(at, f)
}

func sameOutput(a, b *recorder.Entry) bool {
	if len(a.Rows) != len(b.Rows) {
		return false
	}
	for i := range a.Rows {
		if !a.Rows[i].Equal(&b.Rows[i]) {
			return false
		}
	}
	return slices.EqualFunc(a.Sent, b.Sent, func(p, q sim.Packet) bool { return p.Peer == q.Peer && bytes.Equal(p.Data, q.Data) })
}

func tickOf(e *recorder.Entry) *sim.Row {
	return &sim.Row{Node: e.Node, Tick: e.Frame.Tick, Time: e.Frame.End}
}

func (c *nodeCopy) close() error {
	solo := c.solo
	if c.solo = nil; solo == nil {
		return nil
	}
	return solo.Close()
}

func (r *restorer) finish() (err error) {
	if len(r.copies) == 0 {
		r.skip("it needs a game that runs, not bare rows")
	}
	r.skip("no node saved its state after its first tick")
	for _, name := range slices.Sorted(maps.Keys(r.copies)) {
		err = errors.Join(err, r.copies[name].close())
	}
	return err
}
