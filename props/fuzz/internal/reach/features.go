package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/sim"
)

// Feature is one fine thing that a match may reach: a mode with up to two facts, a happening with up to one, or a
// part of its set-up. A game has some thousands, which is enough to tell a new match from one like the last.
type Feature struct{ situation }

// Sighting is a feature, and when a match first reached it.
type Sighting struct {
	Feature
	Moment
}

// Words name a feature, such as "falling", "ceiling", "after-impulse".
func (f Feature) Words() []string {
	note := strings.ReplaceAll(f.note, "_", "-")
	return slices.DeleteFunc(append([]string{string(f.mode), note}, f.facts.names()...), func(word string) bool { return word == "" })
}

func (f Feature) String() string { return strings.Join(f.Words(), " ") }

// Combined reports whether the feature is two things at once, each of which is also a feature by itself.
func (f Feature) Combined() bool { return f.facts&(f.facts-1) != 0 || f.facts != 0 && f.note != "" }

// Facts is 0 for a plain feature, and 1 for a combined one.
func (f Feature) Facts() int {
	if f.Combined() {
		return 1
	}
	return 0
}

// Features returns each feature of the match once, in the order reached.
func (m *Meter) Features() (all []Sighting) {
	seen := make(map[situation]bool, 16*len(m.visits))
	add := func(s situation, at Moment) {
		if !seen[s] {
			seen[s], all = true, append(all, Sighting{Feature{s}, at})
		}
	}
	for _, v := range m.visits {
		add(situation{mode: v.mode, note: v.note}, v.Moment)
		for one := range v.facts.each() {
			if add(situation{v.mode, one, v.note}, v.Moment); v.note != "" {
				continue
			}
			for other := range (v.facts & (one - 1)).each() {
				add(situation{mode: v.mode, facts: one | other}, v.Moment)
			}
		}
	}
	// A set-up is of no use until something has moved under it, so it is reached halfway through the action.
	for _, note := range setUp(m.scenario) {
		add(situation{note: note}, Moment{Time: m.busy / 2})
	}
	return all
}

// setUp names what a scenario asks for that no row shows.
func setUp(sc *sim.Scenario) []string {
	on := map[string]bool{"counters-wrap": sc.CounterStart != 0, "server-hitch": len(sc.Server.Hitches) > 0, "three-players": len(sc.Players) > 2}
	mark := func(note string, holds bool) { on[note] = on[note] || holds }
	for i := range sc.Players {
		p := &sc.Players[i]
		mark("hitch", len(p.Hitches) > 0)
		mark("hitches-and-fast-clock", len(p.Hitches) > 3 && p.ClockRate > 1)
		mark("uneven-frames", len(p.Frames) > 0)
		mark("fast-clock", p.ClockRate > 1.01)
		mark("slow-clock", p.ClockRate > 0 && p.ClockRate < 1)
		mark("late-join", p.Join > 0)
		mark("static", p.Static)
		mark("passes-world", p.PassesWorld)
		mark("passes-pawns", p.PassesActors && len(sc.Players) > 1)
		mark("attachment", len(p.Attachments) > 0)
		for way, c := range map[string]*sim.Channel{"up": &p.Link.Up, "down": &p.Link.Down} {
			if way == "down" && len(sc.Players)+len(sc.Bodies) > 1 {
				way = "to-a-watcher"
			}
			mark("loss-"+way, c.Loss > 0)
			mark("reordering-"+way, c.Jitter > 0 && 2*c.Jitter.Seconds() > 1/sc.Server.SnapshotRate())
			mark("duplicates-"+way, c.Duplicate > 0)
			mark("damage-"+way, c.Damage > 0)
			mark("outage-"+way, len(c.Outages) > 0)
		}
	}
	for i := range sc.Bodies {
		b := &sc.Bodies[i]
		mark("sphere", b.Sphere > 0)
		mark("box-body", b.Sphere == 0)
		mark("driven-body", b.Driver != "")
		mark("forced-body", len(b.Forces) > 0)
		mark("spinning-body", b.Spin.Len() > 0)
		mark("weightless-body", b.Weightless)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(on)), func(note string) bool { return !on[note] })
}
