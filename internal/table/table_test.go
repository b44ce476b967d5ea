package table

import (
	"fmt"
	"strings"
	"testing"
)

var header = Header{Knows: func(key string) bool { return key == "time" || key == "top_speed" || key == "jump" }, Example: "time,jump"}

// summary reads a table into "time speed jump;" for each row.
func summary(text string) (string, error) {
	r, err := NewReader(strings.NewReader(text), "f", header)
	if err != nil {
		return "", err
	}
	var all string
	for r.Next() {
		at, err1 := r.Seconds(r.Column("time"))
		speed, err2 := r.Number(r.Column("top_speed"))
		jump, err3 := r.Bool(r.Column("jump"))
		for _, err := range []error{err1, err2, err3} {
			if err != nil {
				return "", err
			}
		}
		all += fmt.Sprintf("%v %v %v;", at, speed, jump)
	}
	return all, r.Err()
}

func TestEverySavingGivesTheSameValues(t *testing.T) {
	const want = "500ms 1234.5 true;1.125s -2 false;"
	for name, text := range map[string]string{
		"clean":      "time,top_speed,jump\n0.5,1234.5,1\n1.125,-2,0\n",
		"semicolons": "time;top_speed;jump\n0,5;1.234,5;WAHR\n1,125;-2;FALSCH",
		"tabs":       "time\ttop_speed\tjump\n0.5\t1,234.5\tTRUE\n1.125\t-2\t\n",
		"sep line":   "sep=|\ntime|top_speed|jump\n0.5|1 234.5|yes\n1.125|−2|no\n",
		"quoted":     "\"time\",\"top_speed\",\"jump\"\n\"0,5\",\"1234,5\",\"1\"\n\"1,125\",\"-2\",\"0\"\n",
		"reordered":  " Jump , Top Speed ,TIME,,\n1, 1.2345E3, 0.5,,\n0, -2, 1.125\n",
		"titles":     "Run of \"Monday\",,\nTime,12:00\n\ntime,top_speed,jump\n,,\n0.5,1234.5,1\n# half way\n\ntime,top_speed,jump\n1.125,-2,0\n,,\n",
	} {
		if got, err := summary(text); err != nil || got != want {
			t.Errorf("%s: got %q, error %v", name, got, err)
		}
	}
}

func TestFaultsHaveLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"0,1,1\n":                                  "f:1: found no header",
		"PK\x03\x04":                               "f:1: this is a workbook",
		"time,time,jump\n":                         `f:1: two columns are named "time"`,
		"title\ntime;top_speed\n0,5;1.234\n":       `f:3: column top_speed: "1.234" could hold`,
		"time,top_speed\n0.5,\"1,234\"\n":          `f:2: column top_speed: "1,234" could hold`,
		"time,top_speed\n0,5,1,5\n":                "f:2: the row has 4 cells and the header 2",
		"time,top_speed\n\n1,fast\n":               `f:3: column top_speed: "fast" is not a number`,
		"time,top_speed\n1,1\nTotal,1\n":           "f:3: this looks like a spreadsheet's summary row",
		"time,top_speed\n1,\n":                     `f:2: column top_speed: "" is empty`,
		"time,top_speed,jump\n1,1,2\n":             `f:2: column jump: "2" is not a switch`,
		"time,top_speed\n1,1\n2,\"3\n4,5\n":        "f:3: extraneous or missing",
		"time\n\"" + strings.Repeat("aaaa\n", 1e6): "f:2: the row is longer than the limit",
	} {
		if _, err := summary(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestWindows1252(t *testing.T) {
	r, err := NewReader(strings.NewReader("time,jump\nZo\xeb,1\n"), "f", header)
	if err != nil || !r.Next() || r.Text(0) != "Zoë" {
		t.Errorf("error %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("sep=;\ntitle\ntime;top_speed;jump\n0,5;1.234,5;TRUE\n")
	f.Add("time,top_speed\n\"1\",2e3\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := summary(text); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("the error has no place: %v", err)
		}
		r := Reader{cells: tidy([]string{AsText(text)})}
		if r.Text(0) != text {
			t.Fatalf("%q came back as %q", text, r.Text(0))
		}
	})
}
