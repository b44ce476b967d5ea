package rows

import (
	"cmp"
	"io"
	"strings"

	"github.com/retick/retick/internal/table"
	"github.com/retick/retick/sim"
)

// csvLines reads records from a table.
type csvLines struct {
	table   *table.Reader
	targets []target // by column
	parser  jsonParser
}

func newCSVLines(text io.Reader, file string, names *naming) (*csvLines, error) {
	reader, err := table.NewReader(text, file, table.Header{
		Knows:   func(key string) bool { return names.resolve(key).kind != unknownKind },
		Example: "time,entity,x,y,z; name other columns with --column FIELD=COLUMN",
	})
	if err != nil {
		return nil, err
	}
	c := &csvLines{table: reader, parser: jsonParser{naming: names}}
	for _, title := range reader.Titles() {
		c.targets = append(c.targets, names.resolve(title))
	}
	return c, nil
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
			return c.parser.parse(cell, to.own, into)
		}
	case ownKind:
		if number, err := c.table.Number(column); err == nil && c.table.Cell(column)[0] != '\'' {
			return into.putOwn(to.own, sim.Number("", number))
		}
		return into.putOwn(to.own, sim.Text("", c.table.Text(column)))
	}
	return nil
}
