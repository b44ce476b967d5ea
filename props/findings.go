package props

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// findings sorts the rows at fault into those that are waived, known and reported.
type findings struct {
	match           *match
	waivers         []WaiverUse
	onRecord        []sim.Finding
	known, reported worstOfEach
	episodes        map[episodeKey]*episode
}

func newFindings(m *match, waivers []sim.Waiver, known []sim.Finding) findings {
	fs := findings{match: m, onRecord: known, episodes: map[episodeKey]*episode{}}
	for i, w := range waivers {
		fs.waivers = append(fs.waivers, WaiverUse{Waiver: w, Shared: i >= len(m.scenario.Waivers)})
	}
	return fs
}

// episode is a run of rows with the same fault. All of them share the circumstance in which it began.
type episode struct {
	circumstance string
	start, last  time.Duration
	// first is its first row that was neither waived nor known.
	first *sim.Finding
}

type episodeKey struct{ rule, kind, node, entity string }

const (
	// episodeGap is the longest pause within an episode, since some faults show only every few ticks.
	episodeGap = 100 * time.Millisecond
	// longestEpisode bounds how long a fault can shelter under the circumstance in which it began.
	longestEpisode = 500 * time.Millisecond
	// maxFindingKeys bounds the memory of what was seen, against a rule that invents kinds.
	maxFindingKeys = 100 * MaxFindings
)

// take files a row at fault, and reports whether it fails the match.
func (fs *findings) take(f sim.Finding) bool {
	if math.IsNaN(f.Size) || f.Size > math.MaxFloat32 { // JSON has no infinity
		f.Size = math.MaxFloat32
	}
	// A crash is never waived, since the rest of its match went unjudged.
	if f.Rule == finiteName && f.Entity == "" {
		return fs.file(f, &episode{})
	}
	e := fs.episodeOf(&f)
	f.Circumstance = e.circumstance
	return !fs.waive(f) && fs.file(f, e)
}

func (fs *findings) file(f sim.Finding, e *episode) bool {
	if slices.ContainsFunc(fs.onRecord, func(k sim.Finding) bool { return k.Covers(f) }) {
		fs.known.add(f)
		return false
	}
	if e.first == nil {
		e.first = &f
	}
	e.first.Size = max(e.first.Size, f.Size)
	fs.reported.add(*e.first)
	return true
}

func (fs *findings) episodeOf(f *sim.Finding) *episode {
	key := episodeKey{f.Rule, f.Kind, f.Node, f.Entity}
	e := fs.episodes[key]
	if e == nil || f.Time-e.last > episodeGap || f.Time-e.start > longestEpisode {
		e = &episode{circumstance: fs.match.circumstance(f), start: f.Time}
		if len(fs.episodes) == maxFindingKeys {
			clear(fs.episodes)
		}
		fs.episodes[key] = e
	}
	e.last = f.Time
	return e
}

// beginsAt reports whether a row that was just at fault is the first that is reported of its episode.
func (fs *findings) beginsAt(rule, kind string, row *sim.Row) bool {
	e := fs.episodes[episodeKey{rule, kind, row.Node, row.Entity}]
	return e != nil && e.first != nil && e.first.Time == row.Time
}

// waive credits every waiver that covers the finding.
func (fs *findings) waive(f sim.Finding) (covered bool) {
	for i := range fs.waivers {
		if w := &fs.waivers[i]; w.Covers(f) {
			w.Rows, w.Largest, covered = w.Rows+1, max(w.Largest, f.Size), true
		}
	}
	return covered
}

// addExpectation files a broken expectation, which is never folded into another.
func (fs *findings) addExpectation(f sim.Finding) { fs.reported.insert(f) }

func (fs *findings) fill(r *Report) {
	r.Findings, r.Omitted = fs.reported.list, fs.reported.omitted()
	r.Known, r.Waivers = fs.known.list, fs.waivers
}

// worstOfEach is a bounded list that keeps the largest finding of each family, circumstance and entity.
type worstOfEach struct {
	list []sim.Finding
	// seen has the largest size for each key, and count the findings that there would be if the list had no bound.
	seen  map[findingKey]float64
	count int
}

type findingKey struct {
	rule, kind, circumstance, entity string
	role                             sim.Role
}

// keyOf leaves out the circumstance where the signature does.
func keyOf(f *sim.Finding) findingKey {
	key := findingKey{rule: f.Rule, kind: f.Kind, entity: f.Entity, role: f.Role}
	if f.Unit != "" {
		key.circumstance = f.Circumstance
	}
	return key
}

func (w *worstOfEach) add(f sim.Finding) {
	key := keyOf(&f)
	size, seen := w.seen[key]
	if seen && f.Size <= size {
		return
	}
	if w.seen == nil {
		w.seen = map[findingKey]float64{}
	}
	if seen || len(w.seen) < maxFindingKeys {
		w.seen[key] = f.Size
	}
	if !seen {
		w.insert(f)
		return
	}
	// A fault that only repeats itself stays where it first showed.
	const clearlyWorse = 1.1
	switch i := slices.IndexFunc(w.list, func(kept sim.Finding) bool { return keyOf(&kept) == key }); {
	case i < 0:
		w.count--
		w.insert(f)
	case f.Size > clearlyWorse*size && f.Time > w.list[i].Time+longestEpisode+episodeGap:
		w.list = append(slices.Delete(w.list, i, i+1), f)
	default:
		w.list[i].Size = f.Size
	}
}

// insert makes room in a full list by dropping the least severe finding, the latest among equals.
func (w *worstOfEach) insert(f sim.Finding) {
	w.count++
	if w.list = append(w.list, f); len(w.list) <= MaxFindings {
		return
	}
	least := 0
	for i := range w.list {
		if w.list[i].Severity() <= w.list[least].Severity() {
			least = i
		}
	}
	w.list = slices.Delete(w.list, least, least+1)
}

func (w *worstOfEach) omitted() int { return w.count - len(w.list) }
