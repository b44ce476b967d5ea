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
	// linePrefix is the stamps, category and level that stand before a message. A Blueprint's also names its machine.
	linePrefix = regexp.MustCompile(`^(?:\[[^\]]*\] ?)*(?:Log[A-Z]\w*: (?:(?:Display|Warning|Error|Verbose|VeryVerbose): )?` +
		`(?:\[\w+\] )?(?:(Server|Client(?: -?\d+)?): )?)?`)
	// richText is a tag with which Unity's console styles a message.
	richText = regexp.MustCompile(`</?(?:b|i|color|size)(?:=[^<>]*)?>`)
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
	marks  decimalMarks
}

func (c *consoleLines) line() int { return c.lines.Number() }

func (c *consoleLines) next(into *record) error {
	for c.lines.Next() {
		line := c.lines.Plain()
		if strings.Contains(line, "</") {
			line = richText.ReplaceAllString(line, "")
		}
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
	prefix := linePrefix.FindStringSubmatch(line)
	message, machine := line[len(prefix[0]):], prefix[1]
	pairs := c.cellsOf(message)
	if pairs == nil {
		pairs = c.pairsOf(message)
	}
	if pairs == nil {
		return false, nil
	}
	if err := c.put(pairs, into); err != nil {
		return true, err
	}
	// A role tells the machines apart too, and gives a client the name of its own pawn.
	if machine != "" && !into.has(nodeSlot) && !into.has(roleSlot) {
		return true, into.putWord(c.parser.naming.find([]byte("machine")), machine)
	}
	return true, nil
}

func (c *consoleLines) put(pairs []pair, into *record) error {
	targets := make([]target, len(pairs))
	for i, p := range pairs {
		targets[i] = c.parser.naming.find([]byte(p.key))
		c.marks.see(p.value, targets[i].kind)
	}
	for i, p := range pairs {
		value, err := c.marks.plain(strings.Trim(p.value, `"`), targets[i].kind)
		if err == nil {
			err = into.putWord(targets[i], value)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	return slices.ContainsFunc(keys, c.namesPlace) && slices.ContainsFunc(keys, c.namesTime)
}

func (c *consoleLines) namesPlace(key string) bool {
	to := c.parser.naming.peek(key)
	return (to.kind == numberKind || to.kind == vectorKind) && to.slot == posSlot
}

func (c *consoleLines) namesTime(key string) bool {
	to := c.parser.naming.peek(key)
	return to.kind == numberKind && (to.slot == timeSlot || to.slot == timeMillisSlot || to.slot == tickSlot)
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
	if word == "" {
		return nil
	}
	to.use.filled = true
	switch to.kind {
	case numberKind, textKind, vectorKind:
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
