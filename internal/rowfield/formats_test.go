package rowfield_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

// leaves visits each number, text and switch of a row by reflection, so that a new field is tested unasked. It gives
// every list one item, and every pointer a value.
func leaves(path string, v reflect.Value, visit func(path string, leaf reflect.Value)) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			// A game's own field is a number or text, never both.
			if v.Type() != reflect.TypeFor[sim.Field]() || !strings.Contains(field.Name, "Text") {
				leaves(path+"."+field.Name, value, visit)
			}
		}
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		leaves(path, v.Elem(), visit)
	case reflect.Slice:
		if v.IsNil() {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		leaves(path, v.Index(0), visit)
	default:
		visit(path, v)
	}
}

// fullRow has another value in every leaf, and the flag of every field in the table.
func fullRow() (row sim.Row) {
	var n int64
	leaves("Row", reflect.ValueOf(&row).Elem(), func(_ string, leaf reflect.Value) {
		switch n++; {
		case leaf.CanFloat():
			leaf.SetFloat(float64(n) / 7)
		case leaf.CanInt():
			leaf.SetInt(n)
		case leaf.Kind() == reflect.String:
			leaf.SetString(fmt.Sprint("a;b:", n))
		case leaf.Kind() == reflect.Bool:
			leaf.SetBool(true)
		}
	})
	for flag := sim.RowFields(1); rowfield.Describe(flag) != ""; flag <<= 1 {
		row.Has |= flag
	}
	row.Role = sim.Simulated
	return row
}

func TestEveryLeafOfARowCounts(t *testing.T) {
	full := fullRow()
	digest := func(r sim.Row) recorder.Digest { return recorder.DigestOf(&recorder.Entry{Rows: []sim.Row{r}}) }
	identity := []string{"Row.Node", "Row.Tick", "Row.Time", "Row.Entity", "Row.Role"}
	changed := fullRow()
	leaves("Row", reflect.ValueOf(&changed).Elem(), func(path string, leaf reflect.Value) {
		was := reflect.ValueOf(leaf.Interface())
		defer leaf.Set(was)
		if leaf.SetZero(); changed.Equal(&full) {
			t.Errorf("sim.Row.Equal ignores %s", path)
		}
		if slices.Contains(identity, path) {
			return
		}
		if rowfield.Append(nil, &changed).Equal(rowfield.Append(nil, &full)) {
			t.Errorf("%s is not in the table in table.go", path)
		}
		if digest(changed) == digest(full) || len(new(replay.Comparer).Differences(&full, &changed)) == 0 {
			t.Errorf("a change to %s goes unseen by a recording's digest, or by the comparer", path)
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func throughRows(format rows.Format) func(*testing.T, sim.Row) sim.Row {
	return func(t *testing.T, row sim.Row) sim.Row {
		var text bytes.Buffer
		w := rows.NewWriter(&text, format)
		must(t, w.Write(&row))
		must(t, w.Flush())
		r, err := rows.NewReader(&text, "rows", rows.Options{})
		must(t, err)
		got, err := r.Read()
		must(t, err)
		return *got
	}
}

func throughGolden(t *testing.T, row sim.Row) (got sim.Row) {
	path := filepath.Join(t.TempDir(), "row.golden")
	check, err := golden.NewCheck(path, golden.Options{Update: true})
	must(t, err)
	must(t, check.WriteRow(&row))
	defer check.Close()
	_, err = check.Finish()
	must(t, err)
	err = check.Approve()
	must(t, err)
	for row, err := range golden.Read(path) {
		must(t, err)
		got = *row
	}
	return got
}

func throughRecording(t *testing.T, row sim.Row) (got sim.Row) {
	var data bytes.Buffer
	w, err := rtk.NewWriter(&data, &recorder.Header{Nodes: []string{row.Node}, Scenario: &sim.Scenario{Level: &sim.Level{}}})
	must(t, err)
	must(t, w.Write(&recorder.Entry{Node: row.Node, Rows: []sim.Row{row}}))
	must(t, w.Commit())
	file, err := rtk.Read(bytes.NewReader(data.Bytes()), int64(data.Len()), "row")
	must(t, err)
	for entry, err := range file.Scan(row.Node, 0) {
		must(t, err)
		got = entry.Rows[0]
	}
	return got
}

func TestAFullRowSurvivesEveryFormat(t *testing.T) {
	for name, through := range map[string]func(*testing.T, sim.Row) sim.Row{
		"JSON": throughRows(rows.JSONL), "CSV": throughRows(rows.CSV), "a golden": throughGolden, "a recording": throughRecording,
	} {
		if got, want := through(t, fullRow()), fullRow(); !reflect.DeepEqual(got, want) {
			t.Errorf("through %s:\ngot  %+v\nwant %+v", name, got, want)
		}
	}
}

func TestEveryFieldIsDocumented(t *testing.T) {
	doc, err := os.ReadFile("../../docs/reference/rows.md")
	must(t, err)
	for _, name := range rowfield.Names() {
		if field, _, _ := strings.Cut(name, "."); !bytes.Contains(doc, []byte("`"+field+"`")) {
			t.Errorf("docs/reference/rows.md doesn't describe %s", field)
		}
	}
}
