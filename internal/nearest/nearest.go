// Package nearest finds the known name that a misspelt one was meant to be.
package nearest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work that an absurd name can ask for.
const longest = 100

// Name returns the known name that is fewest edits away, the first of equals, or "" if none is known.
func Name(name string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(name, a) - distance(name, b) })
}

// Resembles reports whether one name could be a misspelling of the other: at most half of the longer has to change.
func Resembles(name, known string) bool {
	return 2*distance(name, known) <= max(min(len(name), longest), len(known))
}

func distance(name, known string) int {
	return levenshtein.ComputeDistance(strings.ToLower(name[:min(len(name), longest)]), strings.ToLower(known))
}
