package rows

import (
	"bufio"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/internal/table"
	"github.com/retick/retick/sim"
)

// headerRows is how many rows are held back to learn the game's own fields, before the header is written.
const headerRows = 256

// csvWriter gives every standard field a column, and each of the game's own that the first rows have. Where a later
// row's own fields don't fit those, they go as a JSON object in the column "extra" or "input.extra".
type csvWriter struct {
	out *bufio.Writer
	// held are the rows that wait for the header, and started says that it is out.
	held    []heldRow
	started bool
	inputs  ownColumns
	extras  ownColumns
	fields  sim.Fields
}

// heldRow is a line up to the game's own fields, and those.
type heldRow struct {
	line           []byte
	inputs, extras sim.Fields
}

var standardNames = rowfield.Names()

func (w *csvWriter) write(row *sim.Row) error {
	if w.started {
		return w.finishLine(w.appendStandard(w.out.AvailableBuffer(), row), row.Input.Extra, row.Extra)
	}
	w.inputs.learn(row.Input.Extra)
	w.extras.learn(row.Extra)
	w.held = append(w.held, heldRow{w.appendStandard(nil, row), slices.Clone(row.Input.Extra), slices.Clone(row.Extra)})
	if len(w.held) < headerRows {
		return nil
	}
	return w.start()
}

// start writes the header and the rows held back, if that is still to do.
func (w *csvWriter) start() error {
	if w.started {
		return nil
	}
	line := []byte("node,tick,time,entity,role," + strings.Join(standardNames, ","))
	line = w.extras.appendTitles(w.inputs.appendTitles(line, rowfield.InputPrefix), rowfield.ExtraPrefix)
	_, err := w.out.Write(append(line, '\n'))
	for i := 0; err == nil && i < len(w.held); i++ {
		err = w.finishLine(w.held[i].line, w.held[i].inputs, w.held[i].extras)
	}
	w.held, w.started = nil, true
	return err
}

func (w *csvWriter) appendStandard(line []byte, row *sim.Row) []byte {
	line = strconv.AppendInt(append(appendName(line, row.Node), ','), row.Tick, 10)
	line = seconds.Append(append(line, ','), row.Time)
	line = appendName(append(line, ','), row.Entity)
	line = appendName(append(line, ','), string(row.Role))
	w.fields = rowfield.Append(w.fields[:0], row)
	return appendCells(line, standardNames, slices.DeleteFunc(w.fields, isNone))
}

func (w *csvWriter) finishLine(line []byte, inputs, extras sim.Fields) error {
	_, err := w.out.Write(append(w.extras.appendCells(w.inputs.appendCells(line, inputs), extras), '\n'))
	return err
}

// isNone reports whether a field says nothing that an empty cell wouldn't.
func isNone(f sim.Field) bool {
	return f.IsText && f.Text == "" && (f.Name == "base" || f.Name == "events" || f.Name == "via")
}

// appendCells writes a cell for each name. The fields are in the same order, but some may be missing.
func appendCells(line []byte, names []string, fields sim.Fields) []byte {
	for _, name := range names {
		line = append(line, ',')
		if len(fields) == 0 || fields[0].Name != name {
			continue
		}
		if f := fields[0]; f.IsText {
			line = appendName(line, f.Text)
		} else {
			line = rowfield.AppendNumber(line, f.Number)
		}
		fields = fields[1:]
	}
	return line
}

func appendName(line []byte, name string) []byte { return appendQuoted(line, table.AsText(name)) }

// appendQuoted also quotes the separators of other locales, or a spreadsheet there could find a formula after one.
func appendQuoted(line []byte, cell string) []byte {
	if !strings.ContainsAny(cell, `,;|"`) {
		return append(line, cell...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

// ownColumns names the game's own fields that have a column.
type ownColumns []string

func (c *ownColumns) learn(fields sim.Fields) {
	for _, f := range fields {
		fitsTitle := !strings.HasPrefix(table.AsText("."+f.Name), `'"`)
		if fitsTitle && !slices.Contains(*c, f.Name) {
			*c = append(*c, f.Name)
		}
	}
}

func (c *ownColumns) appendTitles(line []byte, prefix string) []byte {
	for _, name := range *c {
		line = appendQuoted(append(line, ','), prefix+name)
	}
	return append(append(line, ','), strings.TrimSuffix(prefix, ".")...)
}

func (c *ownColumns) appendCells(line []byte, fields sim.Fields) []byte {
	if c.fit(fields) {
		return append(appendCells(line, *c, fields), ',')
	}
	return appendQuoted(append(appendCells(line, *c, nil), ','), string(rowfield.AppendObject(nil, fields)))
}

// fit reports whether every field has a column, in the same order.
func (c *ownColumns) fit(fields sim.Fields) bool {
	for _, name := range *c {
		if len(fields) > 0 && fields[0].Name == name {
			fields = fields[1:]
		}
	}
	return len(fields) == 0
}
