// Package nearest finds the known name that a misspelt one was meant to be.
package nearest

import "strings"

// longest bounds the work that an absurd name can ask for.
const longest = 100

// Name returns the known name that is fewest edits away, the first of equals, or "" if none is known.
func Name(name string, known []string) string {
	name = strings.ToLower(name[:min(len(name), longest)])
	best, least := "", 0
	for i, candidate := range known {
		if d := distance(name, strings.ToLower(candidate)); i == 0 || d < least {
			best, least = candidate, d
		}
	}
	return best
}

// Resembles reports whether one name could be a misspelling of the other: at most half of the longer has to change.
func Resembles(name, known string) bool {
	name = strings.ToLower(name[:min(len(name), longest)])
	return 2*distance(name, strings.ToLower(known)) <= max(len(name), len(known))
}

// distance counts the insertions, deletions and replacements that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
