package rows

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/sim"
)

// Remarks is what reading a log would otherwise pass over in silence. Each entry is a sentence for the user. The lists
// go from the gravest to the mildest.
type Remarks struct {
	// Unmatched names the options that matched nothing in the log. Each is most likely misspelt, so it is an error.
	Unmatched []string
	// Unjudged names the modes and nodes that retick doesn't know. Rules skip their rows, so the log must not pass.
	Unjudged []string
	// Doubts says that the log looks to be in other units than it was read in. It must not be approved.
	Doubts []string
	// Notes names the columns, lines and rows that were not used, and what was assumed.
	Notes []string
}

// Remarks describes what has been read so far, so call it once [Reader.Read] has returned io.EOF. Units are checked
// only if the options came from [Options.For].
func (r *Reader) Remarks() Remarks {
	remarks := Remarks{Unmatched: r.unmatched()}
	r.remarkOnModes(&remarks)
	if nodes := r.seen.nodes.words(); !r.seen.placed && len(nodes) > 0 && len(r.options.players) > 0 {
		remarks.Unjudged = append(remarks.Unjudged, fmt.Sprintf("the node %q is neither the server nor a player, so its rows are only "+
			"copies, which few rules judge; say who it is, as in --rename %[1]q=server", nodes[0]))
	}
	if doubt := r.seen.pace.doubt(r.options.topSpeed); doubt != "" && r.options.Space.Unit == 0 && r.seen.foreign {
		remarks.Doubts = append(remarks.Doubts, doubt+"; if it is right as it is, say --units cm")
	} else if doubt != "" {
		remarks.Notes = append(remarks.Notes, doubt)
	}
	for _, s := range r.sources {
		for _, note := range s.notes() {
			remarks.Notes = append(remarks.Notes, s.file+": "+note)
		}
	}
	if r.options.Hz > 0 && !r.seen.hz {
		remarks.Notes = append(remarks.Notes, "--hz was not used, since the rows have times")
	}
	if r.options.Height > 0 && !r.options.Centre && !r.options.heightOfGame {
		remarks.Notes = append(remarks.Notes, "--height was not used, since it is for --origin centre")
	}
	return remarks
}

// maxSeen bounds each set of words that is kept about a log.
const maxSeen = 256

// seen is what the files of one match have held so far.
type seen struct {
	// names and modes are as the log spells them, and nodes as retick does.
	names, modes, nodes counts
	// ownModes are those that are still not retick's after translation.
	ownModes  counts
	knownMode bool
	// foreign is set by the first row that retick itself would not have written.
	foreign bool
	// placed is set by the first row whose node or role is known.
	placed bool
	hz     bool
	pace   pace
}

// counts tallies words. Past maxSeen it takes only those that are wanted.
type counts map[string]*int

func (c *counts) add(word string, wanted bool) {
	if n := (*c)[word]; n != nil {
		*n++
	} else if wanted || len(*c) < maxSeen {
		if *c == nil {
			*c = counts{}
		}
		(*c)[strings.Clone(word)] = new(1)
	}
}

func (c counts) words() []string { return slices.Sorted(maps.Keys(c)) }

func (r *Reader) unmatched() (list []string) {
	o := &r.options
	check := func(flag, what, key string, have counts) {
		if key == "" || have[key] != nil {
			return
		}
		hint := "it has none"
		if len(have) > 0 {
			hint = fmt.Sprintf("the nearest is %q", nearest.Name(key, have.words()))
		}
		list = append(list, fmt.Sprintf("--%s %s matches nothing: the log has no %s %q; %s", flag, key, what, key, hint))
	}
	for _, theirs := range slices.Sorted(maps.Keys(o.Modes)) {
		if o.Modes[theirs] != engines[o.engine].Modes[theirs] {
			check("mode", "mode", theirs, r.seen.modes)
		}
	}
	for _, theirs := range slices.Sorted(maps.Keys(o.Names)) {
		check("rename", "node, entity or base", theirs, r.seen.names)
	}
	for _, node := range slices.Sorted(maps.Keys(o.Offsets)) {
		check("offset", "node", node, r.seen.nodes)
	}
	if _, given := o.Offsets[""]; given && len(o.Offsets) > 1 && len(list) == 0 && len(r.seen.nodes) < len(o.Offsets) {
		list = append(list, "--offset without a node matches nothing: every node has an offset of its own")
	}
	return append(list, r.unmatchedColumns()...)
}

func (r *Reader) unmatchedColumns() (list []string) {
	var titles []string
	for _, s := range r.sources {
		titles = append(titles, slices.Sorted(maps.Keys(s.naming.seen))...)
	}
	for _, field := range slices.Sorted(maps.Keys(r.options.Columns)) {
		if column := r.options.Columns[field]; !hasColumn(titles, field, column) {
			list = append(list, fmt.Sprintf("--column %s=%s matches nothing: the log has no column %q; the nearest is %q",
				field, column, column, nearest.Name(column, titles)))
		}
	}
	return list
}

// remarkOnModes accepts a mode as the game's own if an option says so, or if retick wrote the rows.
func (r *Reader) remarkOnModes(remarks *Remarks) {
	declared := slices.Collect(maps.Values(r.options.Modes))
	for _, mode := range r.seen.ownModes.words() {
		rows := plural(*r.seen.ownModes[mode], "row")
		if slices.Contains(declared, sim.Mode(mode)) && !r.misspelt(mode) || !r.seen.foreign && r.seen.knownMode {
			remarks.Notes = append(remarks.Notes, fmt.Sprintf("the mode %q is the game's own, so rules about floors skip its %s", mode, rows))
			continue
		}
		remarks.Unjudged = append(remarks.Unjudged, fmt.Sprintf("the mode %q is unknown, so rules about floors would skip its %s; "+
			"translate it with --mode %[1]q=walking (or falling, flying, swimming), or keep it as the game's own with --mode %[1]q=%[1]q", mode, rows))
	}
}

// misspelt reports whether an option translates another word to something like "walk".
func (r *Reader) misspelt(mode string) bool {
	lower := strings.ToLower(mode)
	return r.options.Modes[mode] != sim.Mode(mode) &&
		slices.ContainsFunc([]string{"walk", "fall", "fly", "swim"}, func(stem string) bool { return strings.HasPrefix(lower, stem) })
}

// passed is what one file's rows left out, or left open.
type passed struct {
	// placeless counts the rows without a position.
	placeless, firstPlaceless int
	partAngles, bareAngles    bool
}

func (s *source) notes() (notes []string) {
	if console, ok := s.lines.(*consoleLines); ok && console.others > 0 {
		notes = append(notes, "passed over "+plural(console.others, "line")+" with no row")
	}
	if s.passed.placeless > 0 {
		notes = append(notes, fmt.Sprintf("passed over %s with no position, from line %d", plural(s.passed.placeless, "row"), s.passed.firstPlaceless))
	}
	if s.passed.partAngles {
		notes = append(notes, "the rotation has fewer than three angles, which is ambiguous, so it was not used; name them, as in --column yaw=COLUMN")
	}
	if s.passed.bareAngles {
		notes = append(notes, "a rotation of three bare numbers was taken as roll, pitch, yaw, about x, y and z; for another order, label them, as in P=0 Y=90 R=0")
	}
	var unused []string
	for _, title := range slices.Sorted(maps.Keys(s.naming.seen)) {
		if use := s.naming.seen[title].use; use.filled && !use.used {
			unused = append(unused, strconv.Quote(title))
		}
	}
	const most = 12
	if len(unused) > most {
		unused = append(unused[:most], fmt.Sprint(len(unused)-most, " more"))
	}
	if len(unused) > 0 {
		notes = append(notes, fmt.Sprintf("columns not used: %s; to use one, give --column FIELD=COLUMN", strings.Join(unused, ", ")))
	}
	return notes
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
