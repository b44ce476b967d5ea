package rows

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/internal/table"
	"github.com/retick/retick/sim"
)

// csvLines reads records from a table.
type csvLines struct {
	table   *table.Reader
	targets []target // by column
	parser  jsonParser
}

func headerOf(names *naming) table.Header {
	return table.Header{
		Knows:   func(key string) bool { return names.resolve(key).kind != unknownKind },
		Example: "time,entity,x,y,z; name other columns with --column FIELD=COLUMN",
	}
}

func newCSVLines(text io.Reader, file string, names *naming) (*csvLines, error) {
	reader, err := table.NewReader(text, file, headerOf(names))
	if err != nil {
		return nil, err
	}
	c := &csvLines{table: reader, parser: jsonParser{naming: names}}
	for _, title := range reader.Titles() {
		c.targets = append(c.targets, names.find([]byte(title)))
	}
	return c, nil
}

// checkColumns refuses a chosen column that no file has, since a misspelt one would quietly leave its rules unchecked.
// JSON has no header to tell by, so there it is among the [Remarks].
func checkColumns(columns map[string]string, sources []*source) error {
	var titles []string
	for _, s := range sources {
		lines, isCSV := s.lines.(*csvLines)
		if !isCSV {
			return nil
		}
		titles = append(titles, lines.table.Titles()...)
	}
	for _, field := range slices.Sorted(maps.Keys(columns)) {
		if column := columns[field]; len(titles) > 0 && !isOwn(column) && !hasColumn(titles, field, column) {
			return fmt.Errorf("%s: there is no column %q for %s; the nearest is %q", sources[0].file, column, field, nearest.Name(column, titles))
		}
	}
	return nil
}

// hasColumn reports whether --column FIELD=COLUMN matches one of the titles.
func hasColumn(titles []string, field, column string) bool {
	chosen := naming{squashed: map[string]target{}}
	chosen.add(field, column, chosenRank)
	return slices.ContainsFunc(titles, func(title string) bool { return chosen.squashed[squash(title)].kind != unknownKind })
}

func (c *csvLines) line() int { return c.table.Line() }

func (c *csvLines) next(into *record) error {
	if !c.table.Next() {
		return cmp.Or(c.table.Err(), io.EOF)
	}
	for column, to := range c.targets {
		cell := c.table.Cell(column)
		if into.size += len(cell); cell == "" {
			continue
		}
		to.use.filled = true
		if err := c.deliver(column, to, into); err != nil {
			return err
		}
	}
	return nil
}

func (c *csvLines) deliver(column int, to target, into *record) error {
	switch to.kind {
	case numberKind:
		numeral, err := c.table.Numeral(column)
		if err != nil {
			return err
		}
		return into.put(to, numeral)
	case textKind, vectorKind:
		return into.put(to, c.table.Text(column))
	case objectKind:
		if cell := c.table.Cell(column); strings.HasPrefix(cell, "{") {
			to.use.used = true
			return c.parser.parse(cell, to.own, into)
		}
	case ownKind:
		if number, err := c.table.Number(column); err == nil && c.table.Cell(column)[0] != '\'' {
			return into.putOwn(to, sim.Number("", number))
		}
		return into.putOwn(to, sim.Text("", c.table.Text(column)))
	}
	return nil
}
