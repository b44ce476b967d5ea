package rows

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// part is one number of a vector in a cell, with the label that stood before it, if any.
type part struct{ label, numeral string }

var (
	axisLabels = map[string]slot{"x": 0, "y": 1, "z": 2, "w": 3}
	// angleLabels count from rollSlot.
	angleLabels = map[string]slot{"r": 0, "roll": 0, "p": 1, "pitch": 1, "y": 2, "yaw": 2}
	// respellings are for Microsoft's printf, and for .NET in a Nordic culture.
	respellings = strings.NewReplacer("nan(ind)", "nan", "nan(snan)", "nan", "−", "-", "\u00a0", " ")
	// commaFraction is how Unity prints a vector where the decimal mark is a comma: (0,50, 1,00, 2,25).
	commaFraction = regexp.MustCompile(`(\d),(\d)`)
)

// putVector takes a whole vector or rotation as engines print it: [1,2,3], (1, 2, 3), float3(1f, 2f, 3f), X=1 Y=2 Z=3,
// P=0 Y=90 R=0, {yaw: 90, pitch: 0, roll: 0}, and Unreal's compact V(Z=3) and R(0), which leave out what is zero.
func (r *record) putVector(to target, text string) error {
	var room [4]part
	parts, isRot := appendParts(room[:0], text), to.slot == rotSlot
	if len(parts) > 4 && strings.Contains(text, ", ") {
		parts = appendParts(parts[:0], commaFraction.ReplaceAllString(text, "$1.$2"))
	}
	if strings.HasPrefix(text, "V(") || strings.HasPrefix(text, "R(") {
		parts = withZeros(parts, text[0] == 'R')
	}
	if len(parts) != 3 && (len(parts) != 4 || !isRot) {
		return fmt.Errorf("%s needs x, y and z, and %.60q has %d numbers", vectorName(to.slot), text, len(parts))
	}
	first, labels := to.slot, axisLabels
	if isRot && len(parts) == 3 && allIn(parts, angleLabels) {
		first, labels = rollSlot, angleLabels
	}
	labelled := allIn(parts, labels)
	r.bareAngles = r.bareAngles || isRot && len(parts) == 3 && !labelled
	for i, p := range parts {
		if to.kind, to.slot = numberKind, first+slot(i); labelled {
			to.slot = first + labels[strings.ToLower(p.label)]
		}
		if err := r.put(to, p.numeral); err != nil {
			return err
		}
	}
	return nil
}

// allIn reports whether each part has one of the labels, and a place of its own among them.
func allIn(parts []part, labels map[string]slot) bool {
	var taken [4]bool
	for _, p := range parts {
		if p.label == "" {
			return false
		}
		place, known := labels[strings.ToLower(p.label)]
		if !known || int(place) >= len(parts) || taken[place] {
			return false
		}
		taken[place] = true
	}
	return true
}

func withZeros(parts []part, isRotator bool) []part {
	if len(parts) == 1 && parts[0] == (part{numeral: "0"}) {
		parts = parts[:0]
	}
	labels := []string{"X", "Y", "Z"}
	if isRotator {
		labels = []string{"P", "Y", "R"}
	}
	for _, label := range labels {
		if len(parts) < 3 && !slices.ContainsFunc(parts, func(p part) bool { return p.label == label || p.label == "" }) {
			parts = append(parts, part{label, "0"})
		}
	}
	return parts
}

func vectorName(first slot) string { return strings.TrimSuffix(slotNames[first], ".x") }

// appendParts appends the numbers of a list, without its brackets and the name of its type.
func appendParts(parts []part, text string) []part {
	if strings.ContainsAny(text, "n\u00a0−") {
		text = respellings.Replace(text)
	}
	start, label := 0, ""
	for i := 0; i <= len(text); i++ {
		c := byte(' ')
		if i < len(text) {
			c = text[i]
		}
		switch c {
		case '=', ':':
			if label = text[start:i]; label == "" && len(parts) > 0 { // a space or a quote stood before the sign
				label, parts = parts[len(parts)-1].numeral, parts[:len(parts)-1]
			}
		case '(':
		case ' ', ',', ';', '\t', '"', '[', ']', ')', '<', '>', '{', '}':
			if i > start {
				parts, label = append(parts, part{label, text[start:i]}), ""
			}
		default:
			continue
		}
		start = i + 1
	}
	return parts
}
