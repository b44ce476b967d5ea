// Package link carries packets over a simulated connection, and reads measured ones.
//
// What happens to a packet depends only on the seed, the player, the direction, its send time and its place among the
// packets sent at that time. So the same match gives the same deliveries, and one packet more doesn't reshuffle the rest.
package link

import (
	"slices"
	"sort"
	"time"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/sim"
)

// Direction tells the two channels of a link apart.
type Direction uint8

// The directions.
const (
	Up   Direction = iota // to the server
	Down                  // to the client
)

// maxInFlight bounds a line's memory. Packets past it are lost.
const maxInFlight = 1 << 14

// What a draw of chance is for. Recordings depend on these numbers.
const (
	drawLoss = iota
	drawDuplicate
	drawJitter
	drawDamage
	drawBit
	drawTwin
)

// Line is one direction of a link, with the packets that are on their way. Time must not go backwards between calls.
type Line struct {
	channel sim.Channel
	source  chance.Source
	queue   queue

	lastSend time.Duration
	ordinal  uint64

	flying []packet // in order of arrival
	lent   []byte   // what Next returned last
	spare  [][]byte
}

type packet struct {
	arrival time.Duration
	data    []byte
}

// New returns an empty line for one direction of a player's link.
func New(channel sim.Channel, seed uint64, player string, direction Direction) *Line {
	return &Line{channel: channel, source: chance.Source(seed).WithName(player).With(uint64(direction))}
}

// Send puts a copy of data on the line.
func (l *Line) Send(now time.Duration, data []byte) {
	luck := l.luckAt(now)
	if InOutage(l.channel, now) || l.happens(luck, drawLoss, l.channel.Loss) {
		return
	}
	leaves := now
	if trace := l.channel.Trace; hasSlots(trace) {
		var fits bool
		if leaves, fits = l.queue.add(trace, now, len(data)); !fits {
			return
		}
	}
	delay := l.channel.Delay + probeAt(l.channel.Trace, now).RoundTrip/2
	l.launch(luck, leaves, delay, data)
	if l.happens(luck, drawDuplicate, l.channel.Duplicate) {
		l.launch(luck.With(drawTwin), leaves, delay, data)
	}
}

// Next takes the first packet that has arrived by now. Packets come in order of arrival, and then of sending. The bytes
// are valid until Next is called again.
func (l *Line) Next(now time.Duration) ([]byte, bool) {
	if len(l.flying) == 0 || l.flying[0].arrival > now {
		return nil, false
	}
	if l.lent != nil {
		l.spare = append(l.spare, l.lent)
	}
	l.lent = l.flying[0].data
	l.flying = slices.Delete(l.flying, 0, 1)
	return l.lent, true
}

// Due returns when the next packet arrives, if any is on its way.
func (l *Line) Due() (time.Duration, bool) {
	if len(l.flying) == 0 {
		return 0, false
	}
	return l.flying[0].arrival, true
}

func (l *Line) luckAt(now time.Duration) chance.Source {
	if now != l.lastSend {
		l.lastSend, l.ordinal = now, 0
	}
	l.ordinal++
	return l.source.With(uint64(now)).With(l.ordinal)
}

// happens draws a fault for the packet being sent.
func (l *Line) happens(luck chance.Source, draw uint64, likelihood float64) bool {
	healed := l.channel.Heal > 0 && l.lastSend >= l.channel.Heal
	return likelihood > 0 && !healed && luck.With(draw).Unit() < likelihood
}

func (l *Line) launch(luck chance.Source, leaves, delay time.Duration, data []byte) {
	if len(l.flying) == maxInFlight {
		return
	}
	if jitter := l.channel.Jitter; jitter > 0 {
		delay += time.Duration(uint64(luck.With(drawJitter))%(2*uint64(jitter)+1)) - jitter
	}
	sent := packet{arrival: leaves + max(delay, 0), data: append(l.buffer(), data...)}
	if len(data) > 0 && l.happens(luck, drawDamage, l.channel.Damage) {
		bit := uint64(luck.With(drawBit)) % uint64(8*len(data))
		sent.data[bit/8] ^= 1 << (bit % 8)
	}
	place := sort.Search(len(l.flying), func(i int) bool { return l.flying[i].arrival > sent.arrival })
	l.flying = slices.Insert(l.flying, place, sent)
}

func (l *Line) buffer() []byte {
	if len(l.spare) == 0 {
		return nil
	}
	last := l.spare[len(l.spare)-1]
	l.spare = l.spare[:len(l.spare)-1]
	return last[:0]
}
