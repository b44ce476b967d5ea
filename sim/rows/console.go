package rows

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

var (
	// engineLine shows that a file is an engine's console log.
	engineLine = regexp.MustCompile(`(?m)^(\[.*\])?Log[A-Z]\w*: |^UnityEngine\.|^Initialize engine version|^Godot Engine v`)
	// linePrefix is the stamps, category and level that stand before a message.
	linePrefix = regexp.MustCompile(`^(\[[^\]]*\] ?)*(Log[A-Z]\w*: ((Display|Warning|Error|Verbose|VeryVerbose): )?(\[\w+\] )?((Server|Client( -?\d+)?): )?)?`)

	pairKey = regexp.MustCompile(`([A-Za-z_][\w.]*) ?[=:] ?`)
	// pairValue is a vector with labels, anything in brackets or quotes, three numbers, or a word.
	pairValue = regexp.MustCompile(`^(?i:[XYZWPR]=[^\s,]+(?:,? [XYZWPR]=[^\s,]+){2,3})|^\w*\([^)]*\)|^\[[^\]]*\]|^\{[^}]*\}|^"[^"]*"|` +
		`^[-+.\de]+(?:[, ] ?[-+]?\d[-+.\de]*){2,3}|^[-+]?\d+,\d+|^[^\s,;|]*`)
	// bracketed is a cell that may hold a table's separator.
	bracketed = regexp.MustCompile(`\([^()]*\)|\[[^\[\]]*\]|"[^"]*"`)
)

// consoleLines finds rows among whatever else an engine prints. A row is a line that gives a position and a time: as
// JSON, as pairs such as Time=1 Location=X=0 Y=0 Z=90, or as cells under a line that named those columns.
type consoleLines struct {
	lines  *textfile.Lines
	parser jsonParser
	// titles are the columns of the latest header, if there was one.
	titles    []string
	separator string
	// others counts the lines that were passed over.
	others int
}

type pair struct{ key, value string }

func (c *consoleLines) line() int { return c.lines.Number() }

func (c *consoleLines) next(into *record) error {
	for c.lines.Next() {
		line := c.lines.Plain()
		if isRow, err := c.read(line, into); isRow {
			into.size = len(line)
			return err
		}
		if into.reset(); strings.Trim(line, "[]") != "" {
			c.others++
		}
	}
	return cmp.Or(c.lines.Err(), io.EOF)
}

func (c *consoleLines) read(line string, into *record) (isRow bool, err error) {
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
		return false, nil
	}
	if open := strings.IndexByte(line, '{'); open >= 0 {
		object := line[max(open, strings.Index(line, `{"`)):]
		object = object[:cmp.Or(strings.LastIndexByte(object, '}')+1, len(object))]
		if c.namesRow(wordsOf(object)) {
			return true, c.parser.parse(object, "", into)
		}
		// A column that the user chose may lie deeper than a glance at the words can see.
		if c.parser.naming.chosen && c.parser.parse(object, "", into) == nil && into.has(posSlot) {
			return true, nil
		}
		into.reset()
	}
	message := line[len(linePrefix.FindString(line)):]
	pairs := c.cellsOf(message)
	if pairs == nil {
		pairs = c.pairsOf(message)
	}
	for _, p := range pairs {
		if err := into.putWord(c.parser.naming.find([]byte(p.key)), p.value); err != nil {
			return true, err
		}
	}
	return pairs != nil, nil
}

// wordsOf returns what could be the keys of an object, even of one that is cut off.
func wordsOf(object string) (words []string) {
	for piece := range strings.SplitSeq(object, ":") {
		words = append(words, piece[strings.LastIndexAny(piece, "{,")+1:])
	}
	for i := range len(words) - 1 {
		words = append(words, words[i]+words[i+1]) // as in "transform": {"position": ...
	}
	return words
}

// namesRow reports whether the keys include a position, and a time or a tick.
func (c *consoleLines) namesRow(keys []string) bool {
	var place, time bool
	for _, key := range keys {
		if to := c.parser.naming.peek(key); to.kind == numberKind || to.kind == vectorKind {
			place = place || to.slot == posSlot
			time = time || to.slot == timeSlot || to.slot == timeMillisSlot || to.slot == tickSlot
		}
	}
	return place && time
}

// pairsOf returns nil unless the message is a row.
func (c *consoleLines) pairsOf(message string) (pairs []pair) {
	var keys []string
	for {
		found := pairKey.FindStringSubmatchIndex(message)
		if found == nil {
			break
		}
		key := message[found[2]:found[3]]
		message = message[found[1]:]
		value := pairValue.FindString(message)
		// What looks like a value may be the first pair after a tag, as in "Move: Time=1".
		isTag := strings.HasSuffix(value, ":") || strings.Contains(value, "=") && !strings.ContainsAny(value, ` ("{`)
		if !isTag {
			pairs, keys, message = append(pairs, pair{key, value}), append(keys, key), message[len(value):]
		}
	}
	if !c.namesRow(keys) {
		return nil
	}
	return pairs
}

// cellsOf returns nil unless the message is a row under a header. It takes note of a header.
func (c *consoleLines) cellsOf(message string) (pairs []pair) {
	for _, separator := range []string{",", ";", "\t", "|"} {
		if strings.Contains(message, separator) && !strings.ContainsAny(message, "0123456789") {
			if titles := splitCells(message, separator); c.namesRow(titles) {
				c.titles, c.separator = titles, separator
				return nil
			}
		}
	}
	if c.titles == nil {
		return nil
	}
	cells := splitCells(message, c.separator)
	if len(cells) != len(c.titles) || !slices.ContainsFunc(cells, isNumber) {
		return nil
	}
	for i, cell := range cells {
		pairs = append(pairs, pair{c.titles[i], cell})
	}
	return pairs
}

func isNumber(cell string) bool {
	_, ok := parseNumber(strings.Replace(cell, ",", ".", 1))
	return ok
}

// splitCells leaves a vector in brackets whole, since nobody quotes one in a message.
func splitCells(message, separator string) []string {
	const hidden = "\x00"
	message = bracketed.ReplaceAllStringFunc(message, func(cell string) string { return strings.ReplaceAll(cell, separator, hidden) })
	cells := strings.Split(message, separator)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, hidden, separator))
	}
	return cells
}

// putWord takes a value whose type only its column can tell.
func (r *record) putWord(to target, word string) error {
	if word = strings.Trim(word, `"`); word == "" {
		return nil
	}
	to.use.filled = true
	switch to.kind {
	case numberKind:
		return r.put(to, strings.Replace(word, ",", ".", 1))
	case textKind, vectorKind:
		return r.put(to, word)
	case ownKind:
		if number, ok := parseNumber(word); ok {
			return r.putOwn(to, sim.Number("", number))
		}
		return r.putOwn(to, sim.Text("", word))
	case objectKind:
		return fmt.Errorf("%s must be an object", strings.TrimSuffix(to.own, "."))
	}
	return nil
}
