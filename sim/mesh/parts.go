package mesh

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/retick/retick/internal/nearest"
)

// part is what can be kept or left out by name: a glTF node, a group of an OBJ, or an entity or brush of a .map.
type part struct {
	names []string
	// parent is an earlier part, or nil. Include, exclude and leftOut reach down from it.
	parent *part
	// filled says that the part has triangles of its own.
	filled bool
	// leftOut marks what nothing collides with, and collider what the engine uses instead of what it draws.
	leftOut, collider bool
	// replaced marks a mesh that has a collider of its own, which may be its child.
	replaced bool

	included, excluded, kept bool
}

var (
	lowerDetail = regexp.MustCompile(`(?i)_LOD[1-9]\d*$`)
	// Godot allows a number after a suffix, since Blender adds one to each copy.
	godotSkipped  = regexp.MustCompile(`(?i)[-_$](noimp|navmesh|occonly|rigid)[._ \d]*$`)
	godotCollider = regexp.MustCompile(`(?i)[-_$](conv)?col(only)?[._ \d]*$`)
	// unrealCollider finds the name of the mesh that a collider stands for.
	unrealCollider = regexp.MustCompile(`^U(?:CX|BX|SP|CP)_(.+)`)
	unrealNumber   = regexp.MustCompile(`_\d+$`)
)

// namingRules mark, for each engine, the parts that its importer would give no collision.
var namingRules = map[string]func(parts []*part){
	"":      func([]*part) {},
	"unity": func(parts []*part) { leaveOut(parts, lowerDetail.MatchString) },
	"unreal": func(parts []*part) {
		replaced := map[string]bool{}
		for _, p := range parts {
			for _, name := range p.names {
				if found := unrealCollider.FindStringSubmatch(name); found != nil && p.filled {
					replaced[found[1]], replaced[unrealNumber.ReplaceAllString(found[1], "")] = true, true
				}
			}
		}
		leaveOut(parts, lowerDetail.MatchString)
		for _, p := range parts {
			p.replaced = slices.ContainsFunc(p.names, func(name string) bool { return replaced[name] }) &&
				!slices.ContainsFunc(p.names, unrealCollider.MatchString)
		}
	},
	"godot": func(parts []*part) {
		leaveOut(parts, godotSkipped.MatchString)
		for _, p := range parts {
			p.collider = p.collider || slices.ContainsFunc(p.names, godotCollider.MatchString)
		}
	},
}

func leaveOut(parts []*part, matches func(name string) bool) {
	for _, p := range parts {
		p.leftOut = p.leftOut || slices.ContainsFunc(p.names, matches)
	}
}

// choose marks the parts that are kept, by the engine's rules and then by include and exclude.
func (r *reader) choose(parts []*part) error {
	namingRules[r.Engine](parts)
	if err := matchAll("include", r.Include, parts, func(p *part) { p.included = true }); err != nil {
		return err
	}
	if err := matchAll("exclude", r.Exclude, parts, func(p *part) { p.excluded = true }); err != nil {
		return err
	}
	var wanted []*part
	for _, p := range parts {
		if up := p.parent; up != nil {
			p.included, p.excluded, p.leftOut = p.included || up.included, p.excluded || up.excluded, p.leftOut || up.leftOut
		}
		if p.filled && !p.excluded && (p.included || len(r.Include) == 0) {
			wanted = append(wanted, p)
		}
	}
	onlyColliders := slices.ContainsFunc(wanted, func(p *part) bool { return p.collider && !p.leftOut })
	var unsolid []string
	for _, p := range wanted {
		if p.kept = !p.leftOut && !p.replaced && (p.collider || !onlyColliders); !p.kept {
			unsolid = append(unsolid, p.name())
		}
	}
	if len(unsolid) > 0 {
		r.notef("left out %d of %d parts, which the engine doesn't collide with: %s", len(unsolid), len(wanted), someOf(unsolid))
	}
	if len(unsolid) == len(wanted) && slices.ContainsFunc(parts, func(p *part) bool { return p.filled }) {
		return fmt.Errorf("every part is left out, by include, exclude or the engine's rules for names; it has %s", someOf(namesOf(parts)))
	}
	return nil
}

func (p *part) name() string {
	if len(p.names) == 0 {
		return ""
	}
	return p.names[0]
}

func namesOf(parts []*part) (names []string) {
	for _, p := range parts {
		names = append(names, p.names...)
	}
	return names
}

// someOf quotes the first few distinct names.
func someOf(names []string) string {
	const most = 5
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	text := fmt.Sprintf("%.60q", names[:min(len(names), most)])
	if text = text[1 : len(text)-1]; len(names) > most {
		return fmt.Sprintf("%s and %d more", text, len(names)-most)
	}
	return text
}

// matchAll refuses a glob that matches nothing, since a misspelt one would leave the wrong level in place.
func matchAll(key string, globs []string, parts []*part, mark func(*part)) error {
	// A slash is no separator in a name.
	flatten := strings.NewReplacer("/", "\x00").Replace
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("%s: %q is not a glob such as \"water_*\"", key, glob)
		}
		matched, pattern := false, flatten(glob)
		for _, p := range parts {
			if slices.ContainsFunc(p.names, func(name string) bool {
				matches, _ := path.Match(pattern, flatten(name))
				return matches || name == glob
			}) {
				mark(p)
				matched = true
			}
		}
		if !matched {
			return fmt.Errorf("%s: %q matches no name in the file; the nearest is %q", key, glob, nearest.Name(glob, namesOf(parts)))
		}
	}
	return nil
}
