package reach

import (
	"maps"
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// A set-up, such as a lossy link, is something that a scenario asks for and no row shows. It tests nothing until
// something has moved under it, so it is reached once the entity that it bears on has been active for this long.
const exercise = 800 * time.Millisecond

// exert counts a row's time toward a track's exercise. Of a player, only the time after its last hitch began counts.
func (t *track) exert(row *sim.Row) {
	active := t.now.mode == sim.Awake || t.now.facts.has(pushing) && t.now.mode != sim.Falling
	if !active || !t.started || t.exercised > 0 ||
		t.player != nil && slices.ContainsFunc(t.player.Hitches, func(h sim.Hitch) bool { return h.Time > row.Time }) {
		return
	}
	if t.active += row.Time - t.row.Time; t.active >= exercise {
		t.exercised = row.Time
	}
}

func (m *Meter) setUps() (all []Sighting) {
	sc := m.scenario
	for _, t := range m.tracks {
		if t.exercised == 0 {
			continue
		}
		on := setUp{"counters-wrap": sc.CounterStart != 0, "server-hitch": len(sc.Server.Hitches) > 0, "three-players": len(sc.Players) > 2}
		watching := "to-a-watcher"
		if t.body != nil {
			watching = "of-a-body"
			on.addBody(t.body)
		} else {
			on.addPlayer(sc, t.player)
		}
		for i := range sc.Players {
			if p := &sc.Players[i]; p != t.player && !p.Blind && !m.traits.AuthorityOnly {
				on.addChannel(sc, &p.Link.Down, watching)
			}
		}
		for _, note := range slices.Sorted(maps.Keys(on)) {
			if on[note] {
				all = append(all, Sighting{Feature{situation{note: note}}, Moment{t.exercised, t.name}})
			}
		}
	}
	return all
}

// setUp says which notes hold.
type setUp map[string]bool

func (s setUp) mark(note string, holds bool) { s[note] = s[note] || holds }

func (s setUp) addPlayer(sc *sim.Scenario, p *sim.Player) {
	s.mark("hitch", len(p.Hitches) > 0)
	s.mark("hitches-and-fast-clock", len(p.Hitches) > 4 && p.ClockRate > 1)
	s.mark("uneven-frames", len(p.Frames) > 0)
	s.mark("fast-clock", p.ClockRate > 1.01)
	s.mark("slow-clock", p.ClockRate > 0 && p.ClockRate < 1)
	s.mark("late-join", p.Join > 0)
	s.mark("static-pawn", p.Static)
	s.mark("passes-world", p.PassesWorld)
	s.mark("passes-pawns", p.PassesActors && len(sc.Players) > 1)
	s.mark("attachment", len(p.Attachments) > 0)
	s.addChannel(sc, &p.Link.Up, "up")
	s.addChannel(sc, &p.Link.Down, "down")
}

func (s setUp) addChannel(sc *sim.Scenario, c *sim.Channel, way string) {
	s.mark("loss-"+way, c.Loss > 0)
	s.mark("reordering-"+way, c.Jitter.Seconds() > 1/sc.Server.SnapshotRate())
	s.mark("duplicates-"+way, c.Duplicate > 0)
	s.mark("damage-"+way, c.Damage > 0)
	s.mark("outage-"+way, len(c.Outages) > 0)
}

func (s setUp) addBody(b *sim.Body) {
	s.mark("sphere", b.Sphere > 0)
	s.mark("box-body", b.Sphere == 0)
	s.mark("driven-body", b.Driver != "")
	s.mark("forced-body", len(b.Forces) > 0)
	s.mark("spinning-body", b.Spin.Len() > 0)
	s.mark("weightless-body", b.Weightless)
}
