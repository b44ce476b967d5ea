package link

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/sim"
)

const ms = time.Millisecond

// arrivals empties a line, and returns when each packet came and what it held.
func arrivals(l *Line) (times []time.Duration, packets [][]byte) {
	for due, ok := l.Due(); ok; due, ok = l.Due() {
		data, _ := l.Next(due)
		times, packets = append(times, due), append(packets, bytes.Clone(data))
	}
	return times, packets
}

func sendNumbered(l *Line, count int) {
	data := make([]byte, 4)
	for i := range count {
		binary.LittleEndian.PutUint32(data, uint32(i))
		l.Send(time.Duration(i)*ms, data)
	}
}

func TestBadPresetKeepsItsPromise(t *testing.T) {
	const count = 10000
	bad, _ := Preset("bad")
	l := New(bad.Up, 1, "a", Up)
	sendNumbered(l, count)
	times, packets := arrivals(l)
	var delays []time.Duration
	for i, at := range times {
		delays = append(delays, at-time.Duration(binary.LittleEndian.Uint32(packets[i]))*ms)
	}
	slices.Sort(delays)
	if lost := float64(count - len(delays)); math.Abs(lost-0.05*count) > 4*math.Sqrt(count*0.05*0.95) || !slices.IsSorted(times) {
		t.Errorf("lost %v of %d, or delivered out of order", lost, count)
	}
	for quarter := range 5 {
		got, want := delays[quarter*(len(delays)-1)/4], 100*ms+time.Duration(quarter)*25*ms
		if (got-want).Abs() > 2*ms || got < 100*ms || got > 200*ms {
			t.Errorf("quartile %d of the delay is %v, want %v", quarter, got, want)
		}
	}
}

func TestOnePacketMoreChangesNoOther(t *testing.T) {
	run := func(seed uint64, player string, direction Direction, extra bool) []time.Duration {
		l := New(sim.Channel{Delay: 50 * ms, Jitter: 20 * ms, Loss: 0.3}, seed, player, direction)
		if extra {
			l.Send(0, nil)
			arrivals(l)
		}
		for i := range time.Duration(50) {
			l.Send((1+i/2)*ms, nil)
		}
		times, _ := arrivals(l)
		return times
	}
	want := run(1, "a", Up, false)
	if !slices.Equal(run(1, "a", Up, true), want) {
		t.Error("an extra packet moved the others")
	}
	for i, other := range [][]time.Duration{run(2, "a", Up, false), run(1, "b", Up, false), run(1, "a", Down, false)} {
		if slices.Equal(other, want) {
			t.Errorf("line %d shares its chance with another", i)
		}
	}
}

func TestFaults(t *testing.T) {
	l := New(sim.Channel{Duplicate: 1, Damage: 1, Heal: 2 * ms, Outages: []sim.Span{{From: ms, To: 2 * ms}}}, 1, "a", Up)
	for i := range time.Duration(3) {
		l.Send(i*ms, []byte{0})
	}
	times, packets := arrivals(l)
	if !slices.Equal(times, []time.Duration{0, 0, 2 * ms}) || bits.OnesCount8(packets[0][0]) != 1 || packets[2][0] != 0 {
		t.Errorf("got %v at %v", packets, times)
	}
}

func TestEqualArrivalsKeepTheirOrder(t *testing.T) {
	l := New(sim.Channel{Delay: ms}, 1, "a", Up)
	for i := range byte(3) {
		l.Send(0, []byte{i})
	}
	if _, packets := arrivals(l); !bytes.Equal(slices.Concat(packets...), []byte{0, 1, 2}) {
		t.Errorf("got %v", packets)
	}
}

func TestProbes(t *testing.T) {
	channel := sim.Channel{Delay: ms, Trace: &sim.LinkTrace{Period: 300 * ms, Probes: []sim.Probe{
		{RoundTrip: 20 * ms}, {Time: 100 * ms, Lost: true}, {Time: 200 * ms, RoundTrip: 8 * ms},
	}}}
	l := New(channel, 1, "a", Up)
	for _, at := range []time.Duration{99, 100, 199, 200, 300, 400} {
		l.Send(at*ms, nil)
	}
	if times, _ := arrivals(l); !slices.Equal(times, []time.Duration{110 * ms, 205 * ms, 311 * ms}) {
		t.Errorf("got %v", times)
	}
	for to, want := range map[time.Duration]time.Duration{299 * ms: 5 * ms, 300 * ms: 11 * ms, math.MaxInt64: 11 * ms} {
		if got := WorstDelay(channel, sim.Span{From: 150 * ms, To: to}); got != want {
			t.Errorf("the worst delay until %v is %v, want %v", to, got, want)
		}
	}
}

func TestQueue(t *testing.T) {
	channel := sim.Channel{Trace: &sim.LinkTrace{Period: 30 * ms, Slots: []int32{10, 10, 30}}}
	for name, c := range map[string]struct {
		sent  []time.Duration
		sizes []int
		want  []time.Duration
	}{
		"packets share slots":    {[]time.Duration{0, 0, 0, 0}, []int{724, 724, 1476, 0}, []time.Duration{10, 10, 10, 30}},
		"a packet spans slots":   {[]time.Duration{0}, []int{2981}, []time.Duration{30}},
		"unused bytes are lost":  {[]time.Duration{0, 11, 11}, []int{0, 1476, 0}, []time.Duration{10, 30, 40}},
		"the last slot of a lap": {[]time.Duration{60, 61}, []int{0, 0}, []time.Duration{60, 70}},
	} {
		l := New(channel, 1, "a", Up)
		for i, at := range c.sent {
			l.Send(at*ms, make([]byte, c.sizes[i]))
			c.want[i] *= ms
		}
		if times, _ := arrivals(l); !slices.Equal(times, c.want) {
			t.Errorf("%s: got %v, want %v", name, times, c.want)
		}
	}
	if got := WorstDelay(channel, sim.Span{To: time.Hour}); got != 20*ms-1 {
		t.Errorf("the worst wait is %v", got)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	stalled := &sim.LinkTrace{Period: time.Hour, Slots: []int32{3600_000}}
	for want, channel := range map[int]sim.Channel{queueLength: {Trace: stalled}, maxInFlight: {Delay: time.Hour}} {
		l := New(channel, 1, "a", Up)
		if sendNumbered(l, 2*maxInFlight); len(l.flying) != want {
			t.Errorf("%d packets are held, want %d", len(l.flying), want)
		}
	}
}

func TestSteadyTrafficAllocatesNothing(t *testing.T) {
	l, now, data := New(sim.Channel{Delay: 5 * ms}, 1, "a", Up), time.Duration(0), make([]byte, 100)
	allocations := testing.AllocsPerRun(1000, func() {
		now += ms
		l.Send(now, data)
		l.Next(now)
	})
	if allocations != 0 {
		t.Errorf("%v allocations a packet", allocations)
	}
}
