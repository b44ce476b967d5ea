package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/retick/retick/internal/seconds"
	csv "github.com/retick/retick/internal/table"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// script reads the input file that v names.
func (f *files) script(v *value, t table[sim.Cue]) ([]sim.Cue, error) {
	var path string
	if err := f.path().read(v, &path); err != nil {
		return nil, err
	}
	if err := f.admit(path); err != nil {
		return nil, err
	}
	encoding, err := textfile.EncodingOf(f.encoding)
	if err != nil {
		return nil, err
	}
	text, err := encoding.Open(path)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	return f.readScript(text, path, t)
}

// readScript takes each row as an entry of a script, and leaves out those that change nothing.
func (f *files) readScript(text io.Reader, path string, t table[sim.Cue]) ([]sim.Cue, error) {
	file, err := newInputFile(text, path, t)
	if err != nil {
		return nil, err
	}
	var cues []sim.Cue
	cue := t.initial
	for file.Next() {
		previous := cue
		if err := file.read(&cue); err != nil {
			return nil, err
		}
		if err := errors.Join(checkOrder(previous.Time, cue.Time), f.count(1)); err != nil {
			return nil, textfile.At(path, file.Line(), err)
		}
		if len(cues) == 0 || !cue.Input.Equal(previous.Input) {
			cues = append(cues, cue)
		}
	}
	if err := cmp.Or(file.Err(), file.checkStrays()); err != nil {
		return nil, err
	}
	if len(cues) == 0 {
		return nil, textfile.Errorf(path, 0, "has a header but no rows")
	}
	return cues, nil
}

// inputFile is a CSV file whose columns are the keys of a cue.
type inputFile struct {
	*csv.Reader
	columns []inputColumn
	strays  []strayColumn
}

// strayColumn has a name that is no input's. If it holds text it is someone's remarks, but if it holds only numbers it
// is probably an input under the wrong name, and passing over it would lose that input without a word.
type strayColumn struct {
	index               int
	hasNumbers, hasText bool
	err                 error
}

// counters are the columns that number the rows. The one with no name is a data frame's index, or a margin.
var counters = []string{"", "frame", "tick", "index"}

type inputColumn struct {
	key[sim.Cue]
	index    int
	isSwitch bool
}

func newInputFile(text io.Reader, path string, t table[sim.Cue]) (*inputFile, error) {
	keyOf := func(column string) int {
		return slices.IndexFunc(t.keys, func(k key[sim.Cue]) bool { return csv.Key(k.name) == column })
	}
	r, err := csv.NewReader(text, path, csv.Header{
		Knows:   func(column string) bool { return keyOf(column) >= 0 },
		Example: "time,forward,right,yaw,jump,crouch,walk",
	})
	if err != nil {
		return nil, err
	}
	file := &inputFile{Reader: r}
	for i, column := range r.Keys() {
		switch k := keyOf(column); {
		case k < 0 && slices.Contains(counters, column):
		case k < 0:
			file.strays = append(file.strays, strayColumn{index: i, err: r.Errorf("%w", unknown("column", r.Titles()[i], t.names()))})
			if len(file.strays) > maxStrayColumns {
				return nil, file.strays[0].err
			}
		case r.Column(column) != i:
			return nil, r.Errorf("the column %q is there twice", column)
		default:
			isSwitch := t.keys[k].write(&t.initial).Kind == tomltree.Bool
			file.columns = append(file.columns, inputColumn{t.keys[k], i, isSwitch})
		}
	}
	if r.Column("time") < 0 {
		return nil, r.Errorf("the column \"time\" is missing")
	}
	if len(file.columns) == 1 {
		if len(file.strays) > 0 {
			return nil, fmt.Errorf("%w; no column is an input", file.strays[0].err)
		}
		return nil, r.Errorf("no column is an input, such as \"forward\" or \"jump\"")
	}
	return file, nil
}

// read puts a row on the cue before it. An empty cell changes nothing.
func (f *inputFile) read(cue *sim.Cue) error {
	for _, c := range f.columns {
		if f.Cell(c.index) == "" && !c.required {
			continue
		}
		v, err := f.cell(c)
		if err != nil {
			// It may still be one of the words of a game's own input.
			if c.read(tomltree.NewString(f.Cell(c.index)), cue) == nil {
				continue
			}
			return err
		}
		if err := c.read(v, cue); err != nil {
			return f.Errorf("%s: %w", c.name, err)
		}
	}
	for i := range f.strays {
		if s := &f.strays[i]; !s.hasText && f.Cell(s.index) != "" {
			_, err := f.Number(s.index)
			_, isSwitch := csv.SwitchWord(f.Cell(s.index))
			s.hasNumbers, s.hasText = true, err != nil && !isSwitch
		}
	}
	return nil
}

func (f *inputFile) checkStrays() error {
	for _, s := range f.strays {
		if s.hasNumbers && !s.hasText {
			return s.err
		}
	}
	return nil
}

func (f *inputFile) cell(c inputColumn) (*value, error) {
	switch {
	case c.isSwitch:
		on, err := f.Bool(c.index)
		return tomltree.NewBool(on), err
	case c.name == "time":
		t, err := f.Seconds(c.index)
		return &value{Kind: tomltree.Number, Text: string(seconds.Append(nil, t))}, err
	}
	x, err := f.Number(c.index)
	return tomltree.NewNumber(x), err
}
