package reach

import (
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
	note, kind := strings.ReplaceAll(f.note, "_", "-"), ""
	if f.mode == sim.Awake || f.mode == sim.Asleep {
		kind = "body"
	}
	return slices.DeleteFunc(append([]string{kind, string(f.mode), note}, f.facts.names()...), func(word string) bool { return word == "" })
}

func (f Feature) String() string { return strings.Join(f.Words(), " ") }

// Combined reports whether the feature is two things at once, each of which is also a feature by itself.
func (f Feature) Combined() bool { return f.facts&(f.facts-1) != 0 || f.facts != 0 && f.note != "" }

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
	for _, s := range m.setUps() {
		add(s.situation, s.Moment)
	}
	return all
}
