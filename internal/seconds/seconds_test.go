package seconds

import (
	"math"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "-1.5": -1500 * time.Millisecond, ".25": 250 * time.Millisecond, "+2.": 2 * time.Second, "1E-3": time.Millisecond,
		"0.0000000005": 1, "0.00000000049": 0, "1e-300": 0, "1748560813.377794001": 1748560813377794001,
		"9223372036.854775807": math.MaxInt64,
	} {
		if got, ok := Parse(text); !ok || got != want {
			t.Errorf("%s: got %d, %v; want %d", text, got, ok, want)
		}
	}
	for _, text := range []string{"", ".", "-", "1,5", "1.2.3", "1e", "NaN", "1e10", "9223372036.8547758075", "--1"} {
		if got, ok := Parse(text); ok {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("-0.216666666")
	f.Add("12e3")
	f.Fuzz(func(t *testing.T, text string) {
		first, _ := Parse(text)
		if second, ok := Parse(string(Append(nil, first))); !ok || second != first {
			t.Fatalf("%d came back as %d", first, second)
		}
	})
}
