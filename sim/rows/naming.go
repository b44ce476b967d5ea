package rows

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/internal/rowfield"
)

// slot numbers a value that a line may give: first those that need work of their own, then the fields of rowfield.
type slot int

const (
	nodeSlot slot = iota
	tickSlot
	timeSlot
	timeMillisSlot
	entitySlot
	roleSlot
	groundedSlot
	rollSlot
	pitchSlot
	yawSlot
	firstFieldSlot
)

var slotNames = append(
	[]string{"node", "tick", "time", "time_ms", "entity", "role", "grounded", "roll", "pitch", "yaw"}, rowfield.Names()...)

func slotOf(name string) slot { return slot(slices.Index(slotNames, name)) }

var (
	posSlot, rotSlot, modeSlot          = slotOf("pos.x"), slotOf("rot.x"), slotOf("mode")
	viaSlot, eventsSlot, correctionSlot = slotOf("via"), slotOf("events"), slotOf("correction")
)

// vectorSlots are the first slots of the fields that have x, y and z.
var vectorSlots = func() (first []slot) {
	for s, name := range slotNames {
		if strings.HasSuffix(name, ".x") && slot(s) != rotSlot {
			first = append(first, slot(s))
		}
	}
	return first
}()

// kind is what a column holds.
type kind uint8

const (
	unknownKind kind = iota
	numberKind
	textKind
	vectorKind // all of a vector's numbers, in one cell
	ownKind    // one of the game's own fields
	objectKind // the game's own fields, as a JSON object
)

// target is where a column's values go.
type target struct {
	kind kind
	slot slot
	// own is the full name of one of the game's own fields, or the prefix of all of them.
	own string
	// rank decides between two columns for one slot: the higher wins.
	rank int
	// use is shared by all that the column gives.
	use *usage
}

// usage says whether a column has ever had a value, and whether a row has ever been given it.
type usage struct {
	filled, used bool
	// degrees says that the column's name gives its unit, as Godot's rotation_degrees does.
	degrees bool
}

const (
	chosenRank = 200
	ownRank    = 100 // retick's own name; each synonym is one lower
)

// synonyms are what other programs call the fields, best first.
var synonyms = map[string][]string{
	"node":       {"machine", "peer"},
	"tick":       {"frame", "framenumber", "framecount", "physicsframe"},
	"time":       {"times", "seconds", "timeseconds", "gametime", "worldtime", "t", "timestamp", "fixedtime"},
	"time_ms":    {"timestampms", "ticksmsec"},
	"entity":     {"actor", "pawn", "player", "character", "name", "entityid", "playerid", "netid", "id"},
	"role":       {"localrole", "netrole"},
	"mode":       {"movementmode", "movemode"},
	"grounded":   {"isgrounded", "onground", "onfloor", "isonfloor"},
	"correction": {"correctionnumber"},
	"pos": {
		"globalposition", "globaltranslation", "globaltransformorigin", // in Godot, the plain names are relative to the parent
		"position", "location", "loc", "actorlocation", "origin", "p", "", "transformposition", "translation", "transformorigin",
	},
	"vel": {"velocity", "linearvelocity", "v"},
	"rot": {
		"globalrotation", "globalrotationdegrees",
		"rotation", "quaternion", "quat", "orientation", "actorrotation", "q", "rotationdegrees", "eulerangles", "transformrotation",
	},
}

// naming finds the target of each name in a log.
type naming struct {
	squashed map[string]target
	// chosen says that the user named a column.
	chosen bool
	// seen are the log's columns so far, and peeked other words.
	seen, peeked map[string]target
}

func newNaming(o *Options) (*naming, error) {
	n := &naming{chosen: len(o.Columns) > 0, squashed: map[string]target{}, seen: map[string]target{}, peeked: map[string]target{}}
	for _, field := range fieldNames() {
		for i, name := range append([]string{field}, synonyms[field]...) {
			n.add(field, name, ownRank-i)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(o.Columns)) {
		if !n.add(field, o.Columns[field], chosenRank) {
			return nil, fmt.Errorf("a row has no field %q; the nearest is %q", field, nearest.Name(field, fieldNames()))
		}
	}
	return n, nil
}

// fieldNames returns the names of the slots, and of the vectors that they make up.
func fieldNames() []string {
	names := slices.Clone(slotNames)
	for _, name := range slotNames {
		if vector, ok := strings.CutSuffix(name, ".x"); ok {
			names = append(names, vector)
		}
	}
	return names
}

// add makes name stand for a field, and reports whether there is such a field.
func (n *naming) add(field, name string, rank int) bool {
	name = squash(name)
	if first := slotOf(field + ".x"); first >= 0 {
		n.addVector(field, first, name, rank)
		return true
	}
	to := target{kind: numberKind, slot: slotOf(field), rank: rank}
	switch {
	case isOwn(field):
		to = target{kind: ownKind, own: field, rank: rank}
	case to.slot < 0:
		return false
	case to.slot == nodeSlot, to.slot == entitySlot, to.slot == roleSlot, rowfield.IsText(field):
		to.kind = textKind
	}
	n.squashed[name] = to
	return true
}

func (n *naming) addVector(field string, first slot, name string, rank int) {
	if name != "" {
		n.squashed[name] = target{kind: vectorKind, slot: first, rank: rank}
	}
	parts := []string{"x", "y", "z"}
	if first == rotSlot {
		parts = append(parts, "w")
		for _, angle := range []string{"roll", "pitch", "yaw"} {
			n.add(angle, name+angle, rank+1)
		}
	}
	for _, part := range parts {
		n.add(field+"."+part, name+part, rank)
	}
}

func isOwn(name string) bool {
	return strings.HasPrefix(name, rowfield.ExtraPrefix) || strings.HasPrefix(name, rowfield.InputPrefix)
}

// squash drops case and all but letters and digits, so that "Pos X", "pos_x" and "pos.x" are one name.
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// find looks a name up, and remembers the answer for the first few thousand.
func (n *naming) find(name []byte) target {
	to, ok := n.seen[string(name)]
	if !ok {
		to = n.resolve(string(name))
		if to.use = (&usage{degrees: strings.Contains(squash(string(name)), "degrees")}); len(n.seen) < 4096 && len(name) < 256 || to.rank >= chosenRank && len(n.seen) < 8192 {
			n.seen[string(name)] = to
		}
	}
	return to
}

// peek is resolve for a word that may be no column at all.
func (n *naming) peek(word string) target {
	to, ok := n.peeked[word]
	if !ok {
		if to = n.resolve(word); len(n.peeked) < 4096 && len(word) < 64 {
			n.peeked[strings.Clone(word)] = to
		}
	}
	return to
}

func (n *naming) resolve(name string) target {
	to := n.squashed[squash(name)]
	if to.rank >= chosenRank {
		return to
	}
	for _, prefix := range []string{rowfield.ExtraPrefix, rowfield.InputPrefix} {
		if strings.EqualFold(name+".", prefix) {
			return target{kind: objectKind, own: prefix}
		}
		if len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) {
			return target{kind: ownKind, own: prefix + name[len(prefix):]}
		}
	}
	return to
}
