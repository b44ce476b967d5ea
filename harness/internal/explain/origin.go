package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// verdict is a blame, and the tick whose lines it points into. The blame is nil if no step can be named.
type verdict struct {
	*Blame
	in *Traced
}

// origin finds the step at which two runs part, given their lead-ups to the first row that differs.
//
// That is often in the row's own tick. But state that no row shows, or a packet, can carry a difference from an earlier
// tick or another node. So a step that has worked out something else ever since some earlier tick comes first.
func origin(game *sim.Game, this, other LeadUp, side string) verdict {
	ours, theirs := newReader(this, other), newReader(other, this)
	here := verdict{in: this.last()}
	lines, index := ours.read(here.in.Lines, false)
	otherLines, _ := theirs.read(other.last().Lines, false)
	if here.Blame = placed(part(game, lines, otherLines, side), index); here.Blame == nil && !ours.blind {
		here.Blame = part(game, here.in.Lines, other.last().Lines, side) // what was passed over mattered this time
	}

	earlier := lasting(game, this, other, ours, theirs, side)
	switch {
	case earlier.Blame == nil || here.Blame != nil && here.Step == earlier.Step:
		return here
	case here.Blame != nil:
		earlier.Reason = fmt.Sprintf("they have differed in this since %.3f s on %s; in the finding's own tick they part at %s",
			earlier.in.Time.Seconds(), earlier.in.Node, here.Step)
	}
	return earlier
}

// placed makes a blame point into the whole trace, given where each line that was compared is in that.
func placed(b *Blame, index []int) *Blame {
	if b != nil {
		b.Line = index[b.Line]
	}
	return b
}

// lasting finds the earliest tick from which some step differs each time that it runs. Sweeps are left out, since they
// only ask. So is a difference that is older than the lead-up, which has then done no harm for long.
func lasting(game *sim.Game, this, other LeadUp, ours, theirs reader, side string) verdict {
	type stepKey struct{ node, entity, step string }
	const always = -1
	since, blames, same := map[stepKey]int{}, map[int]*Blame{}, sameEffect(game)
	wholeMatch, partners := this[0].Tick == 0, map[Place][]Line{}
	for _, t := range other {
		partners[t.Place] = t.Lines
	}
	agreed := map[stepKey]bool{}
	for i, t := range this[:len(this)-1] {
		partner, both := partners[t.Place]
		if !both {
			continue
		}
		lines, index := ours.read(t.Lines, true)
		otherLines, _ := theirs.read(partner, true)
		blames[i] = placed(partBy(same, lines, otherLines, side), index)
		for _, step := range stepsOf(slices.Concat(lines, otherLines)) {
			key := stepKey{t.Node, t.Entity, step}
			switch _, differed := since[key]; {
			case slices.EqualFunc(linesOfStep(lines, step), linesOfStep(otherLines, step), same):
				agreed[key] = true
				delete(since, key)
			case differed:
			case agreed[key] || wholeMatch || t.Time-this[0].Time > leadTime/4:
				since[key] = i
			default:
				since[key] = always
			}
		}
	}
	first := len(this)
	for _, i := range since {
		if i != always {
			first = min(first, i)
		}
	}
	if first == len(this) {
		return verdict{}
	}
	return verdict{blames[first], &this[first]}
}

func stepsOf(lines []Line) (steps []string) {
	for _, l := range lines {
		if !slices.Contains(steps, l.Step) {
			steps = append(steps, l.Step)
		}
	}
	return steps
}

func linesOfStep(lines []Line, step string) []Line {
	return slices.DeleteFunc(slices.Clone(lines), func(l Line) bool { return l.Step != step })
}

// phrase is a kind of line that a build can write, or with a name, one of that line's values.
type phrase struct{ step, text, name string }

// blocked is the name of a sweep's hit. A sweep that was free while the rows agreed says nothing of one that is not.
const blocked = " hit"

func phrasesOf(ticks LeadUp) map[phrase]bool {
	phrases := map[phrase]bool{}
	for _, t := range ticks {
		for _, l := range t.Lines {
			phrases[phrase{l.Step, l.Text, ""}] = true
			if hit(l) {
				phrases[phrase{l.Step, l.Text, blocked}] = true
			}
			for _, v := range l.Values {
				phrases[phrase{l.Step, l.Text, v.Name}] = true
			}
		}
	}
	return phrases
}

// reader passes over what one build merely traces more of than another: a phrase that the other never writes, and that
// this one wrote from the start, or well before their rows parted.
type reader struct {
	theirs, routine map[phrase]bool
	// blind says that the other build gave a single tick, so that little is known of what it writes.
	blind bool
}

func newReader(this, other LeadUp) reader {
	const wellBefore = 250 * time.Millisecond
	r := reader{theirs: phrasesOf(other), blind: len(other) == 1}
	if r.blind {
		r.routine = phrasesOf(LeadUp{{Lines: linesBefore(this.own())}})
		return r
	}
	var harmless LeadUp
	started := map[[2]string]bool{}
	for _, t := range this[:len(this)-1] {
		if track := [2]string{t.Node, t.Entity}; !started[track] || this.last().Time-t.Time > wellBefore {
			harmless, started[track] = append(harmless, t), started[track] || slices.ContainsFunc(t.Lines, isGames)
		}
	}
	r.routine = phrasesOf(harmless)
	return r
}

// passesOver takes netcode lines and values for a newer build's additions, where there is nothing else to go by.
func (r reader) passesOver(l Line, name string) bool {
	p := phrase{l.Step, l.Text, name}
	return !r.theirs[p] && (r.routine[p] || r.blind && (isNetcode(l) || name != "" && r.theirs[phrase{l.Step, l.Text, ""}]))
}

// read returns the lines worth comparing, and where each was. The index has one entry more, for the end.
func (r reader) read(all []Line, skipSweeps bool) (lines []Line, index []int) {
	for i, l := range all {
		if r.passesOver(l, "") && (!hit(l) || r.routine[phrase{l.Step, l.Text, blocked}]) || skipSweeps && l.Sweep != nil {
			continue
		}
		l.Values = slices.DeleteFunc(slices.Clone(l.Values), func(v job.TraceValue) bool { return r.passesOver(l, v.Name) })
		lines, index = append(lines, l), append(index, i)
	}
	return lines, append(index, len(all))
}

// linesBefore returns the trace of the latest tick before the last in which the game's own code ran. A server may run no
// move of a player for some ticks.
func linesBefore(own LeadUp) []Line {
	for _, t := range slices.Backward(own[:len(own)-1]) {
		if slices.ContainsFunc(t.Lines, isGames) {
			return t.Lines
		}
	}
	return nil
}
