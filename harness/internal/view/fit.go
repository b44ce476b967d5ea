package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// budget bounds a page, and the memory that it takes to write one and to open it.
type budget struct {
	// exactRows is the most rows that are all kept with every bit.
	exactRows int64
	// raw bounds the rows' bytes, and packed those of the rows and the level once compressed.
	raw, packed int
}

// usualBudget leaves room for base64, the manifest and the script in 15 MB.
var usualBudget = budget{exactRows: 30_000, raw: 32 << 20, packed: 9_800_000}

// plan says which rows are kept, and how well.
type plan struct {
	// exact keeps every bit of every row.
	exact bool
	// stride keeps one row in so many of each track.
	stride int
	// Within reach of a focus, which are in order, rows are neither thinned nor rounded.
	foci  []time.Duration
	reach time.Duration
}

func (p *plan) near(t time.Duration) bool {
	next, _ := slices.BinarySearch(p.foci, t-p.reach)
	return next < len(p.foci) && p.foci[next] <= t+p.reach
}

// foci returns the times of the first findings, in order.
func (p *Page) foci(most int) (times []time.Duration) {
	for _, f := range p.Findings {
		if f.Node != "" && len(times) < most {
			times = append(times, f.Time)
		}
	}
	slices.Sort(times)
	return times
}

var errTooLongForExact = errors.New("too many rows to keep them all exact")

// fit captures the runs under ever coarser plans, until they fit beside a level of the size given.
func (p *Page) fit(ctx context.Context, shape sim.Shape, levelBytes int) (*capture, error) {
	const attempts = 10
	limits := *cmp.Or(p.budget, &usualBudget)
	limits.packed = max(limits.packed-levelBytes, limits.packed/4)
	next := plan{exact: true, stride: 1, foci: p.foci(len(p.Findings)), reach: time.Second}
	for range attempts {
		c := newCapture(p, shape, next, limits)
		err := c.playAll(ctx)
		if errors.Is(err, errTooLongForExact) {
			next.exact = false
			continue
		}
		if err != nil {
			return nil, err
		}
		excess := c.pack()
		if excess <= 1 {
			return c, nil
		}
		next = c.coarser(excess)
	}
	return nil, fmt.Errorf("%s has too much in each tick for one page, however it is thinned", p.Title)
}

func (c *capture) playAll(ctx context.Context) error {
	for i, run := range c.page.Runs {
		c.run, c.meter = i, newLinkMeter(c.page.Scenario)
		if err := survive(run.Play(ctx, replay.Options{From: c.page.From, To: c.page.To}, c)); err != nil {
			return err
		}
		if i == 0 {
			c.links = c.meter.finish()
		}
	}
	return nil
}

// pack compresses the rows, if they all came in, and returns their size as a multiple of what is allowed.
func (c *capture) pack() (excess float64) {
	var first, later []byte
	for _, t := range c.tracks {
		part := &first
		if t.Later = c.canWait(t); t.Later {
			part = &later
		}
		for _, col := range t.Columns {
			*part = col.moveTo(*part)
		}
	}
	c.packed, c.packedLater = compress(first), compress(later)
	packed := len(c.packed) + len(c.packedLater) + c.textBytes
	excess = max(float64(c.bytes)/float64(c.limits.raw), float64(packed)/float64(c.limits.packed))
	if c.stored == c.kept {
		return excess
	}
	return excess * float64(c.kept) / float64(c.stored)
}

// canWait reports whether the page can open without a track. The pawns' proxies are most of a large match, and at first only
// those of the first entity or of one with a finding are shown.
func (c *capture) canWait(t *track) bool {
	const many = 64
	return len(c.tracks) > many && len(c.page.Runs) == 1 && t.Role == sim.Simulated && t.Entity != c.tracks[0].Entity &&
		c.page.Scenario != nil && c.page.Scenario.Player(t.Entity) != nil && !c.page.blames(t.Entity)
}

// coarser returns a plan that should take off the excess, with some to spare since sparse rows compress less well.
func (c *capture) coarser(excess float64) plan {
	const spare, exactCost = 1.25, 4
	next := c.plan
	if next.exact {
		next.exact = false
		return next
	}
	nearShare := float64(exactCost*c.keptNear) / float64(c.kept+(exactCost-1)*c.keptNear)
	if nearExcess := excess * nearShare; nearExcess > 0.5 {
		next.reach = time.Duration(float64(next.reach) / max(2, 3*nearExcess))
		nearShare = 0.5 / excess
	}
	farExcess := excess * (1 - nearShare) / (1 - excess*nearShare)
	next.stride = int(math.Ceil(min(float64(next.stride)*max(1, farExcess)*spare, 1<<30)))
	return next
}
