package golden

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/sim"
)

// block reads one subject's lines, a row at a time.
type block struct {
	subject
	// text is the lines not yet read, and line the number in the file of the last that was.
	text string
	line int
	// row is the present row, if ok is set. A copy of it stays valid.
	row sim.Row
	ok  bool
	// damaged says that a line could not be read, and sibling is another block of the same node and entity.
	damaged bool
	sibling *block
}

func parseHeading(line string) (subject, error) {
	var words [3]string
	for i, name := range []string{"node", "entity", "role"} {
		f, rest, err := cutField(line)
		if err != nil || f.Name != name {
			return subject{}, errors.New("a block must start with node=NAME entity=NAME role=ROLE")
		}
		words[i], line = f.Value(), rest
	}
	if line != "" {
		return subject{}, fmt.Errorf("%.40q follows the role", line)
	}
	return subject{words[0], words[1], sim.Role(words[2])}, nil
}

// advance moves to the next row. After an error, the row has the tick and time of the bad line if it gave them.
func (b *block) advance() error {
	for b.ok = false; b.text != ""; {
		var line string
		line, b.text, _ = strings.Cut(b.text, "\n")
		if b.line++; line != "" {
			b.row.Node, b.row.Entity, b.row.Role = b.node, b.entity, b.role
			err := applyLine(&b.row, line)
			b.ok = err == nil
			return err
		}
	}
	return nil
}

func applyLine(row *sim.Row, line string) error {
	tickText, line, _ := strings.Cut(line, " ")
	timeText, line, _ := strings.Cut(line, " ")
	tick, err := strconv.ParseInt(tickText, 10, 64)
	if err != nil {
		return fmt.Errorf("a row must start with its tick, not %.40q", tickText)
	}
	row.Tick = tick
	t, ok := seconds.Parse(timeText)
	if !ok {
		return fmt.Errorf("a row's time must follow its tick, not %.40q", timeText)
	}
	row.Time = t
	if strings.HasPrefix(line, "-") {
		if line, err = removeFields(row, line); err != nil {
			return err
		}
	}
	return setFields(row, line)
}

// removeFields takes away the fields that the line starts with, and returns the rest of the line.
func removeFields(row *sim.Row, line string) (string, error) {
	gone := map[string]bool{}
	for strings.HasPrefix(line, "-") {
		name, rest, _, err := cutWord(line[1:], " ")
		if err != nil {
			return "", err
		}
		gone[name], line = true, strings.TrimLeft(rest, " ")
	}
	fields := rowfield.Append(nil, row)
	had := len(fields)
	if fields = slices.DeleteFunc(fields, func(f sim.Field) bool { return gone[f.Name] }); had-len(fields) != len(gone) {
		return "", errors.New("the row takes away a field that the one above doesn't have")
	}
	*row = sim.Row{Node: row.Node, Tick: row.Tick, Time: row.Time, Entity: row.Entity, Role: row.Role}
	editor := rowEditor{row: row}
	for _, f := range fields {
		if err := editor.set(f); err != nil {
			return "", err
		}
	}
	return line, nil
}

func setFields(row *sim.Row, line string) error {
	editor := rowEditor{row: row}
	for line != "" {
		f, rest, err := cutField(line)
		if err != nil {
			return err
		}
		if err := editor.set(f); err != nil {
			return err
		}
		line = rest
	}
	return nil
}

// rowEditor sets many fields of one row. It copies the game's own fields once, where rowfield.Set would for each.
type rowEditor struct {
	row          *sim.Row
	input, extra ownEditor
}

func (e *rowEditor) set(f sim.Field) error {
	if name, ok := strings.CutPrefix(f.Name, rowfield.ExtraPrefix); ok {
		return e.extra.set(&e.row.Extra, name, f)
	}
	if name, ok := strings.CutPrefix(f.Name, rowfield.InputPrefix); ok {
		return e.input.set(&e.row.Input.Extra, name, f)
	}
	return rowfield.Set(e.row, f)
}

// ownEditor looks for each field after the last one that it set, since a line gives them in order.
type ownEditor struct {
	copied bool
	next   int
}

func (e *ownEditor) set(fields *sim.Fields, name string, f sim.Field) error {
	if !e.copied {
		*fields, e.copied = slices.Clone(*fields), true
	}
	for f.Name = name; e.next < len(*fields); e.next++ {
		if (*fields)[e.next].Name == name {
			(*fields)[e.next] = f
			e.next++
			return nil
		}
	}
	if len(*fields) >= maxFields {
		return fmt.Errorf("a row has more than %d fields", maxFields)
	}
	*fields = append(*fields, f)
	e.next++
	return nil
}
