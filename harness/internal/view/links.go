package view

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
)

const (
	// patience is how long a packet may take before it counts as lost.
	patience = 10 * time.Second
	// silence is the shortest run of losses that is an outage, where the scenario doesn't call it one.
	silence = 250 * time.Millisecond

	maxLinks, maxBuckets, maxOutages = 128, 2048, 500
)

// linkSeries is what one direction of a link did to its packets, by the time at which they were sent.
type linkSeries struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Buckets are Width seconds each, from Start. Each has the packets sent, those lost, and the longest delay in ms.
	Start   float64      `json:"start"`
	Width   float64      `json:"width"`
	Buckets [][3]float64 `json:"buckets"`
	Outages [][2]float64 `json:"outages,omitempty"`

	channel      sim.Channel
	start, width time.Duration
	// sent and arrivals are the packets of late, in order.
	sent, arrivals []sighting
	arrivedAt      map[uint64][]time.Duration
	lastDelay      time.Duration
	// losing is the run of losses so far, and declared whether the scenario has an outage in it.
	losing   *sim.Span
	declared bool
}

type sighting struct {
	time time.Duration
	hash uint64
}

// linkMeter measures links by finding each packet that one node sent among those that another received.
type linkMeter struct {
	scenario *sim.Scenario
	links    map[[2]string]*linkSeries
	// logged is the stretch that each node's entries cover.
	logged map[string]sim.Span
}

func newLinkMeter(sc *sim.Scenario) *linkMeter {
	return &linkMeter{scenario: sc, links: map[[2]string]*linkSeries{}, logged: map[string]sim.Span{}}
}

func (m *linkMeter) add(e *recorder.Entry) {
	now := e.Frame.Start
	if span, known := m.logged[e.Node]; known {
		m.logged[e.Node] = sim.Span{From: span.From, To: now}
	} else if len(m.logged) < maxLinks {
		m.logged[e.Node] = sim.Span{From: now, To: now}
	}
	for _, call := range e.Calls {
		if call.Event != nil {
			continue
		}
		if l := m.between(call.Packet.Peer, e.Node, now); l != nil {
			l.arrive(sighting{now, xxh3.Hash(call.Packet.Data)})
		}
	}
	for _, packet := range e.Sent {
		if l := m.between(e.Node, packet.Peer, now); l != nil {
			l.sent = append(l.sent, sighting{now, xxh3.Hash(packet.Data)})
			m.settle(l, now-patience)
		}
	}
}

func (m *linkMeter) between(from, to string, now time.Duration) *linkSeries {
	l := m.links[[2]string{from, to}]
	if l != nil || len(m.links) == maxLinks {
		return l
	}
	l = &linkSeries{From: from, To: to, start: now, width: 50 * time.Millisecond, arrivedAt: map[uint64][]time.Duration{}}
	if m.scenario != nil {
		if sender := m.scenario.Player(from); sender != nil {
			l.channel = sender.Link.Up
		} else if receiver := m.scenario.Player(to); receiver != nil {
			l.channel = receiver.Link.Down
		}
	}
	m.links[[2]string{from, to}] = l
	return l
}

func (l *linkSeries) arrive(s sighting) {
	l.arrivals, l.arrivedAt[s.hash] = append(l.arrivals, s), append(l.arrivedAt[s.hash], s.time)
	for ; l.arrivals[0].time < s.time-3*patience; l.arrivals = l.arrivals[1:] {
		old := l.arrivals[0]
		if times := l.arrivedAt[old.hash]; len(times) > 0 && times[0] <= old.time {
			l.arrivedAt[old.hash] = times[1:]
		}
		if len(l.arrivedAt[old.hash]) == 0 {
			delete(l.arrivedAt, old.hash)
		}
	}
}

// claim takes a packet's first arrival after it was sent or, since two clocks may disagree, the last one before.
func (l *linkSeries) claim(s sighting) (delay time.Duration, arrived bool) {
	times := l.arrivedAt[s.hash]
	if len(times) == 0 {
		return 0, false
	}
	at, _ := slices.BinarySearch(times, s.time)
	at = min(at, len(times)-1)
	delay = times[at] - s.time
	l.arrivedAt[s.hash] = times[at+1:]
	return delay, true
}

// settle counts the packets sent before a time. One that the receiver's log could not have shown isn't counted.
func (m *linkMeter) settle(l *linkSeries, before time.Duration) {
	for ; len(l.sent) > 0 && l.sent[0].time < before; l.sent = l.sent[1:] {
		s := l.sent[0]
		delay, arrived := l.claim(s)
		heard, logged := m.logged[l.To]
		if arrived || logged && heard.From <= s.time && s.time+max(silence, 2*l.lastDelay) <= heard.To {
			l.count(s.time, delay, arrived)
		}
	}
}

func (l *linkSeries) count(sent, delay time.Duration, arrived bool) {
	bucket := l.bucketAt(sent)
	bucket[0]++
	if arrived {
		bucket[2], l.lastDelay = max(bucket[2], math.Round(delay.Seconds()*1e4)/10), delay
		l.endLosses(sent)
		return
	}
	bucket[1]++
	if l.losing == nil {
		l.losing = &sim.Span{From: sent}
	}
	l.losing.To, l.declared = sent, l.declared || link.InOutage(l.channel, sent)
}

func (l *linkSeries) endLosses(at time.Duration) {
	if l.losing != nil && (l.declared || l.losing.To-l.losing.From >= silence) && len(l.Outages) < maxOutages {
		l.Outages = append(l.Outages, [2]float64{finding.Seconds(l.losing.From), finding.Seconds(at)})
	}
	l.losing, l.declared = nil, false
}

// bucketAt widens the buckets as the match goes on, so that there are never too many.
func (l *linkSeries) bucketAt(t time.Duration) *[3]float64 {
	since := max(0, t-l.start)
	for ; since/l.width >= maxBuckets; l.width *= 2 {
		wide := make([][3]float64, (len(l.Buckets)+1)/2)
		for i, b := range l.Buckets {
			w := &wide[i/2]
			w[0], w[1], w[2] = w[0]+b[0], w[1]+b[1], max(w[2], b[2])
		}
		l.Buckets = wide
	}
	for len(l.Buckets) <= int(since/l.width) {
		l.Buckets = append(l.Buckets, [3]float64{})
	}
	return &l.Buckets[since/l.width]
}

// finish returns the links of which both ends were logged, in order of name.
func (m *linkMeter) finish() (links []*linkSeries) {
	for _, l := range m.links {
		if m.settle(l, math.MaxInt64); l.losing != nil {
			l.endLosses(l.losing.To)
		}
		if l.Start, l.Width = finding.Seconds(l.start), finding.Seconds(l.width); len(l.Buckets) > 0 {
			links = append(links, l)
		}
	}
	slices.SortFunc(links, func(a, b *linkSeries) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	return links
}
