package process

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/sim"
)

// A key or a word that retick doesn't know turns rules off, so none passes in silence. One that is plainly a typo is an
// error. Any other is a warning, because a sound mover may send its whole state as its pose, or have modes of its own.

// maxWarnings bounds what a mover that makes up names as it goes can fill memory with.
const maxWarnings = 20

var (
	knownModes   = []string{string(sim.Walking), string(sim.Falling), string(sim.Flying), string(sim.Swimming)}
	knownNotices = slices.Concat(eventKinds, []string{
		string(sim.BumpLevel), string(sim.Bump), string(sim.HitWall), string(sim.BeginTouch), string(sim.EndTouch),
		string(sim.PushedOut), string(sim.Trapped),
	})
	// synonyms are what engines call the things that the protocol has other words for.
	synonyms = map[string]string{
		"position": "pos", "location": "pos", "origin": "pos", "velocity": "vel", "events": "notices", "type": "kind",
		"grounded": "mode walking", "ground": "walking", "on_ground": "mode walking", "floor": "walking", "walk": "walking",
		"air": "falling", "airborne": "falling", "jumping": "falling", "fall": "falling", "fly": "flying", "swim": "swimming",
	}
)

// warnings is the set of things that a mover has said and retick has ignored.
type warnings struct {
	mu   sync.Mutex
	seen map[string]string
}

// add notes a warning once for its subject. The text is made only then.
func (w *warnings) add(subject string, text func() string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.seen[subject]; known || len(w.seen) == maxWarnings {
		return
	}
	if w.seen == nil {
		w.seen = map[string]string{}
	}
	w.seen[subject] = text()
}

func (w *warnings) addf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	w.add(text, func() string { return text })
}

func (w *warnings) list() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Values(w.seen))
}

func nearestName(name string, known []string) string {
	for synonym := range strings.FieldsSeq(synonyms[strings.ToLower(name)]) {
		if slices.Contains(known, synonym) {
			return synonym
		}
	}
	return nearest.Name(clip(name), known)
}

// typoOf returns the known name that differs from a name only in case, in its separators, or by one letter that is
// missing, added or swapped with the next. One letter replaced is too often another word: "move" is not "mode".
func typoOf(name string, known []string) (meant string, found bool) {
	plain := strings.NewReplacer("_", "", "-", "", " ", "")
	a := plain.Replace(strings.ToLower(name))
	for _, candidate := range known {
		b, i := plain.Replace(candidate), 0
		for i < min(len(a), len(b)) && a[i] == b[i] {
			i++
		}
		x, y := a[i:], b[i:]
		swapped := len(x) > 1 && len(y) > 1 && x[0] == y[1] && x[1] == y[0] && x[2:] == y[2:]
		if x == y || x != "" && x[1:] == y || y != "" && y[1:] == x || swapped {
			return candidate, true
		}
	}
	return "", false
}

// strayKey is a key of a JSON object that no field takes.
type strayKey struct {
	name string
	// within is the key that holds the object, and unused the known keys that the object lacks.
	within        string
	known, unused []string
}

// strayKeys lists the keys that decoding text into a value of the type passes over.
func strayKeys(text []byte, into reflect.Type, within string) (strays []strayKey) {
	for into.Kind() == reflect.Pointer {
		into = into.Elem()
	}
	var items []json.RawMessage
	var members map[string]json.RawMessage
	switch {
	case reflect.PointerTo(into).Implements(reflect.TypeFor[json.Unmarshaler]()):
	case into.Kind() == reflect.Slice && json.Unmarshal(text, &items) == nil:
		for _, item := range items {
			strays = append(strays, strayKeys(item, into.Elem(), within)...)
		}
	case into.Kind() == reflect.Struct && json.Unmarshal(text, &members) == nil:
		stray := strayKey{within: within}
		for _, field := range reflect.VisibleFields(into) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if key == "" {
				continue
			}
			if value := takeMember(members, key); value != nil {
				strays = append(strays, strayKeys(value, field.Type, key)...)
			} else {
				stray.unused = append(stray.unused, key)
			}
			stray.known = append(stray.known, key)
		}
		for _, stray.name = range slices.Sorted(maps.Keys(members)) {
			strays = append(strays, stray)
		}
	}
	return strays
}

// takeMember removes a key from an object, in whatever case it is written, as the json package matches keys.
func takeMember(members map[string]json.RawMessage, key string) (value json.RawMessage) {
	for name, member := range members {
		if strings.EqualFold(name, key) {
			value = member
			delete(members, name)
		}
	}
	return value
}

func (k strayKey) Error() string {
	place := ""
	if k.within != "" {
		place = fmt.Sprintf(" in %q", k.within)
	}
	meant, _ := typoOf(k.name, k.unused)
	if len(k.known) == 0 {
		return fmt.Sprintf("unknown key %.64q%s, which takes none", k.name, place)
	}
	return fmt.Sprintf("unknown key %.64q%s; the nearest is %q", k.name, place, cmp.Or(meant, nearestName(k.name, k.known)))
}

// vetKeys returns an error for a key that is a typo of a missing one, and warns of other unknown keys.
func (w *warnings) vetKeys(strays []strayKey) error {
	for _, k := range strays {
		if _, typo := typoOf(k.name, k.unused); typo {
			return k
		}
		advice := ""
		if k.within == "pose" || k.within == "poses" {
			k.within, advice = "pose", `. Put values of your own under "extra"`
		}
		w.add(k.within+"."+k.name, func() string { return "ignored the mover's " + k.Error() + advice })
	}
	return nil
}

// vetPose does the same for a pose's words.
func (h *hello) vetPose(p *pose) error {
	if mode := string(p.Mode); mode != "" && !slices.Contains(knownModes, mode) && !slices.Contains(h.Modes, mode) {
		const own = `name it in the hello's "modes" if it is your own`
		if meant, typo := typoOf(mode, knownModes); typo {
			return fmt.Errorf("unknown mode %q; the nearest is %q; %s", mode, meant, own)
		}
		h.warnings.add("mode "+mode, func() string {
			return fmt.Sprintf("the rules about floors, speed and climbing pass over rows in the mover's mode %q; the nearest is %q; %s",
				mode, nearestName(mode, slices.Concat(knownModes, h.Modes)), own)
		})
	}
	for _, n := range p.Notices {
		if kind := string(n.Kind); !slices.Contains(knownNotices, kind) && !slices.Contains(h.Notices, kind) {
			h.warnings.add("notice "+kind, func() string {
				return fmt.Sprintf(`no rule reads the mover's notice %q; the nearest is %q; name it in the hello's "notices" if it is your own`,
					kind, nearestName(kind, slices.Concat(knownNotices, h.Notices)))
			})
		}
	}
	return nil
}

// vetLimits warns of limits that can have no effect.
func (h *hello) vetLimits() {
	if _, declared := h.Limits["swim_speed"]; declared && !h.accepts.Has(sim.Water) {
		h.warnings.addf(`the mover's "swim_speed" is never tried, since its "accepts" lacks "water"`)
	}
	for name, a := range h.Limits {
		if a.null {
			h.warnings.addf("the mover's limit %q is null, which counts as 0", name)
		}
	}
}

// vetBase warns of a base that names nothing: the rules would not know what carries the pawn. Where pawns are solid it
// may be any of them, and a node doesn't know them all.
func (w *world) vetBase(base string) {
	if base == "" || w.bases[base] {
		return
	}
	w.bases[base] = true
	var names []string
	for i := range w.level.Boxes {
		names = append(names, w.level.BoxName(i))
	}
	kind := strings.TrimRight(base, "0123456789")
	if !slices.Contains(names, base) && kind != "mesh" && kind != "polygon" && !w.accepts.Has(sim.SolidPawns) {
		w.warnings.add("base", func() string {
			return fmt.Sprintf(`the mover's "base" %q is no box of the level; the nearest is %q`, base, nearestName(base, names))
		})
	}
}
