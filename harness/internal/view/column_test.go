package view

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"regexp"
	"testing"
)

// decode reads a column as data.js does. Absent rows are left out.
func decode(part []byte, c *column) map[int]float64 {
	values := map[int]float64{}
	var steps int64
	for data, row := part[c.Offset:c.Offset+c.Size], 0; len(data) > 0; row++ {
		code, n := binary.Uvarint(data)
		switch data = data[n:]; code {
		case codeAbsent:
		case codeSame:
			if last, present := values[row-1]; present {
				values[row] = last
			}
		case codeFloat:
			values[row], data = math.Float64frombits(binary.LittleEndian.Uint64(data)), data[8:]
		default:
			steps += int64((code-codeSteps)>>1) ^ -int64((code-codeSteps)&1)
			values[row] = float64(steps) / c.Scale
		}
	}
	return values
}

func readPart(t *testing.T, page []byte, name string) []byte {
	t.Helper()
	text := regexp.MustCompile(`id="part-` + name + `">([^<]*)`).FindSubmatch(page)[1]
	r, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(text)))
	if err != nil {
		t.Fatal(err)
	}
	part, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return part
}

func readManifest(t *testing.T, page []byte) (m manifest) {
	t.Helper()
	if err := json.Unmarshal(readPart(t, page, "manifest"), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

func FuzzColumn(f *testing.F) {
	f.Add(1.25, 1.25, 0.1+0.2, uint8(0), true)
	f.Add(math.NaN(), math.Inf(-1), math.Copysign(0, -1), uint8(3), true)
	f.Add(-1e300, 123.456, -0.004, uint8(1), false)
	f.Add(1e13, -1e13, 1e13, uint8(2), false)
	f.Fuzz(func(t *testing.T, a, b, c float64, gap uint8, exact bool) {
		rows, values := []int{int(gap), int(gap) + 1, 2*int(gap) + 2}, []float64{a, b, c}
		col := &column{Scale: 100}
		for i, row := range rows {
			col.set(row, values[i], exact)
		}
		got := decode(col.moveTo([]byte("other columns")), col)
		if len(got) != len(rows) {
			t.Fatalf("rows %v came back as %v", rows, got)
		}
		for i, row := range rows {
			want := values[i]
			rounded := !exact && math.Abs(got[row]-want) <= 0.005+1e-15*math.Max(1, math.Abs(want))
			if math.Float64bits(got[row]) != math.Float64bits(want) && !rounded {
				t.Errorf("row %d: %v came back as %v", row, want, got[row])
			}
		}
	})
}
