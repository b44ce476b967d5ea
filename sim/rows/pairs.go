package rows

import (
	"regexp"
	"slices"
	"strings"
)

// pair is a key and its value in a console's line.
type pair struct{ key, value string }

const (
	// labelledNumber may have commas among its digits.
	labelledNumber = `=[^\s,]+(?:,\d[^\s,]*)*`
	labelledPoint  = `X` + labelledNumber + `(?:,? [YZ]` + labelledNumber + `){2}(?:,? W` + labelledNumber + `)?`
	labelledAngles = `P` + labelledNumber + `(?:,? [YR]` + labelledNumber + `){2}`
)

var (
	pairKey = regexp.MustCompile(`([A-Za-z_][\w.]*) ?[=:] ?`)
	// labelledVector is Unreal's X=1 Y=2 Z=3 or P=0 Y=90 R=0.
	labelledVector = regexp.MustCompile(`^(?i:` + labelledPoint + `|` + labelledAngles + `)`)
	// pairValue is a vector with labels, anything in brackets or quotes, three numbers, one number, one of Unreal's
	// display names, or a word.
	pairValue = regexp.MustCompile(labelledVector.String() + `|^(?i:[XYZWPR]=[^\s,]+(?:,? [XYZWPR]=[^\s,]+){2,3})|` +
		`^\w*\([^)]*\)|^\[[^\]]*\]|^\{[^}]*\}|^"[^"]*"|^[-+.\de]+(?:[, ] ?[-+]?\d[-+.\de]*){2,3}|^[-+]?\d[.\d]*,\d[.\d]*|` +
		`^(?:Navmesh Walking|(?:Autonomous|Simulated) Proxy)\b|^[^\s,;|]*`)
	lastWord = regexp.MustCompile(`([A-Za-z_][\w.]*) $`)
	// godotTransform is how Godot 4 prints a Transform3D.
	godotTransform = regexp.MustCompile(`^\[(X: .*), O: (\([^)]*\))\]$`)
)

// pairsOf returns nil unless the message is a row.
func (c *consoleLines) pairsOf(message string) (pairs []pair) {
	unnamed := -1
	for {
		found := pairKey.FindStringSubmatchIndex(message)
		if found == nil {
			break
		}
		before, key := message[:found[0]], message[found[2]:found[3]]
		// Without this, the X, Y and Z of "Scale X=1 Y=1 Z=1" would each be taken for the position's.
		if vector := looseVector(key, message[found[0]:]); vector != "" {
			name := nameOfLoose(before, vector)
			if unnamed < 0 && c.parser.naming.peek(name).kind == unknownKind {
				unnamed = len(pairs)
			}
			pairs, message = append(pairs, pair{name, vector}), message[found[0]+len(vector):]
			continue
		}
		message = message[found[1]:]
		value := pairValue.FindString(message)
		// What looks like a value may be the first pair after a tag, as in "Move: Time=1".
		if isTag := strings.HasSuffix(value, ":") || strings.Contains(value, "=") && !strings.ContainsAny(value, ` ("{`); !isTag {
			pairs, message = appendPair(pairs, key, value), message[len(value):]
		}
	}
	if unnamed >= 0 && !slices.ContainsFunc(pairs, func(p pair) bool { return c.namesPlace(p.key) }) {
		pairs[unnamed].key = "pos" // as in "Time=1 moved to X=1 Y=2 Z=3"
	}
	keys := make([]string, len(pairs))
	for i, p := range pairs {
		keys[i] = p.key
	}
	if !c.namesRow(keys) {
		return nil
	}
	return pairs
}

// looseVector returns the labelled vector that text starts with, if its first key is the first label of one.
func looseVector(key, text string) string {
	if len(key) > 1 {
		return ""
	}
	return labelledVector.FindString(text)
}

// nameOfLoose returns a key for a vector that has none: angles are a rotation, and a point goes by the word before it.
func nameOfLoose(before, vector string) string {
	if vector[0] == 'P' || vector[0] == 'p' {
		return "rot"
	}
	if word := lastWord.FindStringSubmatch(before); word != nil {
		return word[1]
	}
	return "X Y Z"
}

// appendPair takes a transform apart.
func appendPair(pairs []pair, key, value string) []pair {
	if strings.HasPrefix(value, "[X") {
		if parts := godotTransform.FindStringSubmatch(value); parts != nil {
			return append(pairs, pair{key + ".basis", parts[1]}, pair{key + ".origin", parts[2]})
		}
	}
	return append(pairs, pair{key, value})
}
