package scenario

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// link is a preset's name, or a table of keys for both directions, which those under up and down replace.
func (s schema) link() codec[sim.Link] {
	type S = sim.Link
	up, down := s.channel(link.Up), s.channel(link.Down)
	direction := func(t table[sim.Channel]) codec[sim.Channel] {
		return t.patching().as("table")
	}
	t := table[S]{keys: []key[S]{
		readOnly("preset", preset.form, readPreset).
			means("what the other keys start from: \"average\" takes 30 to 60 ms and loses 1%, and \"bad\" 100 to 200 ms and 5%").byDefault("\"perfect\""),
	}}
	for i, k := range up.keys {
		both := readOnly(k.name, k.form, func(v *value, l *S) error {
			if err := k.read(v, &l.Up); err != nil {
				return err
			}
			return down.keys[i].read(v, &l.Down)
		})
		both.keyDoc = k.keyDoc
		t.keys = append(t.keys, both)
	}
	t.keys = append(t.keys,
		optional("up", direction(up), func(l *S) *sim.Channel { return &l.Up }).
			means("any of the keys above but `preset`, for packets to the server only; each replaces the link's value"),
		optional("down", direction(down), func(l *S) *sim.Channel { return &l.Down }).
			means("the same for packets from the server"))
	return codec[S]{
		read: func(v *value, l *S) error {
			switch {
			case v.Kind == tomltree.String:
				return readPreset(v, l)
			case v.Kind != tomltree.Table:
				return mustBe("a preset's name or a table", v)
			case v.Inline:
				return t.read(v, l)
			}
			return t.patch(v, l) // an override of link.KEY keeps the rest
		},
		write: func(l *S) *value { return writeLink(up, up.write(&l.Up), down.write(&l.Down)) },
		check: t.check,
		form:  func() form { return form{words: "a preset's name, or a table", keys: t.form().keys} },
	}
}

var preset = choice(link.Presets()...)

func readPreset(v *value, l *sim.Link) error {
	var name string
	err := preset.read(v, &name)
	*l, _ = link.Preset(name)
	return err
}

// writeLink writes a preset as its name, and only once what both directions have in common.
func writeLink(channel table[sim.Channel], up, down *value) *value {
	for _, name := range link.Presets() {
		if p, _ := link.Preset(name); tomltree.Equal(up, channel.write(&p.Up)) && tomltree.Equal(down, channel.write(&p.Down)) {
			return tomltree.NewString(name)
		}
	}
	out := tomltree.NewTable()
	for _, v := range up.Items {
		if tomltree.Equal(v, down.Get(v.Key)) {
			out.Add(v.Key, v)
		}
	}
	addRest := func(name string, direction *value) {
		direction.Items = slices.DeleteFunc(direction.Items, func(v *value) bool { return out.Get(v.Key) != nil })
		if len(direction.Items) > 0 {
			out.Add(name, direction)
		}
	}
	addRest("up", up)
	addRest("down", down)
	return out
}

func (s schema) channel(direction link.Direction) table[sim.Channel] {
	type S = sim.Channel
	return table[S]{keys: []key[S]{
		optional("delay_ms", inMilliseconds(0, maxDelay), func(c *S) *time.Duration { return &c.Delay }).
			means("the time that a packet takes, one way"),
		optional("jitter_ms", inMilliseconds(0, maxDelay), func(c *S) *time.Duration { return &c.Jitter }).
			means("how much longer or shorter it may take"),
		optional("loss", number(0, 1), func(c *S) *float64 { return &c.Loss }).
			means("the chance that a packet is lost"),
		optional("duplicate", number(0, 1), func(c *S) *float64 { return &c.Duplicate }).
			means("the chance that it comes twice"),
		optional("damage", number(0, 1), func(c *S) *float64 { return &c.Damage }).
			means("the chance that one of its bits is flipped"),
		optional("heal", orUnset(afterStart), func(c *S) *time.Duration { return &c.Heal }).
			means("from then on, those three chances are zero").byDefault("never"),
		optional("outages", list(maxShortList, span), func(c *S) *[]sim.Span { return &c.Outages }).
			means("times in which nothing that is sent arrives"),
		optional("trace", orUnset(s.trace(direction)), func(c *S) **sim.LinkTrace { return &c.Trace }).
			means("a [measured connection](levels-and-links.md): a `ping` log, a Mahimahi trace or a packet capture"),
	}}
}

var span = tuple("[from, to]", 2, instant,
	func(s *sim.Span, i int) *time.Duration { return [...]*time.Duration{&s.From, &s.To}[i] },
	func(s *sim.Span) error {
		if s.To < s.From {
			return fmt.Errorf("ends at %v, before it starts at %v", instant.write(&s.To), instant.write(&s.From))
		}
		return nil
	})

// trace is a file, or a table that holds what the file would.
func (s schema) trace(direction link.Direction) codec[*sim.LinkTrace] {
	inline, path := orNil(traceTable.codec()), s.files.path()
	return codec[*sim.LinkTrace]{
		read: func(v *value, dst **sim.LinkTrace) (err error) {
			var source link.Source
			if v.Kind == tomltree.Table && v.Get("file") == nil {
				err = inline.read(v, dst)
			} else if source, err = s.files.traceSource(v); err == nil {
				*dst, err = s.files.loadTrace(source, direction)
			}
			if err != nil {
				return err
			}
			return inline.check(dst)
		},
		write: func(src **sim.LinkTrace) *value {
			if s.files.holdsTrace(*src, direction) {
				return path.write(&(*src).File)
			}
			return inline.write(src)
		},
		check: inline.check,
		form:  func() form { return either("path, or a table", s.files.traceSourceTable().form(), traceTable.form()) },
	}
}

// maxPeriod is more than maxTime, since a measured trace may be longer than any match.
const maxPeriod = 100 * 24 * time.Hour

var traceTable = table[sim.LinkTrace]{
	keys: []key[sim.LinkTrace]{
		required("seconds", inSeconds(time.Microsecond, maxPeriod), func(t *sim.LinkTrace) *time.Duration { return &t.Period }).
			means("in place of `file`, for a trace that is written out: the time after which it repeats"),
		optional("probes", timeline(maxLoaded, probeTable.codec(), func(p *sim.Probe) time.Duration { return p.Time }),
			func(t *sim.LinkTrace) *[]sim.Probe { return &t.Probes }).
			means("the pings of a trace that is written out; give this or `slots_ms`"),
		optional("slots_ms", timeline(maxLoaded, whole[int32](math.MaxInt32), slotTime),
			func(t *sim.LinkTrace) *[]int32 { return &t.Slots }).
			means("the times at which a packet can be delivered, as in a Mahimahi trace"),
	},
	verify: verifyTrace,
}

var probeTable = table[sim.Probe]{keys: []key[sim.Probe]{
	required("time", inSeconds(0, maxPeriod), func(p *sim.Probe) *time.Duration { return &p.Time }).
		means("when the ping was sent"),
	optional("round_trip_ms", inMilliseconds(0, 24*time.Hour), func(p *sim.Probe) *time.Duration { return &p.RoundTrip }).
		means("how long its answer took"),
	optional("lost", boolean, func(p *sim.Probe) *bool { return &p.Lost }).
		means("whether no answer came"),
}}

func slotTime(slot *int32) time.Duration { return time.Duration(*slot) * time.Millisecond }

func verifyTrace(t *sim.LinkTrace) error {
	var last time.Duration
	switch {
	case (len(t.Probes) == 0) == (len(t.Slots) == 0):
		return errors.New("needs exactly one of probes and slots_ms")
	case len(t.Probes) > 0:
		last = t.Probes[len(t.Probes)-1].Time
	default:
		last = max(slotTime(&t.Slots[len(t.Slots)-1]), time.Millisecond)
	}
	if t.Period < last {
		return faultf("seconds", "must be at least %v, to hold the last entry", instant.write(&last))
	}
	return nil
}
