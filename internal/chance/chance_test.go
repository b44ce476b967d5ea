package chance

import "testing"

// These are the first outputs of SplitMix64 from the seed 0. Recordings depend on the mixer staying that one.
func TestTheMixerIsSplitMix64(t *testing.T) {
	var state uint64
	for _, want := range []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f} {
		if state += 0x9e3779b97f4a7c15; mix(state) != want {
			t.Errorf("got %#x, want %#x", mix(state), want)
		}
	}
}

func TestOrderAndBoundariesCount(t *testing.T) {
	var s Source
	if s.With(1).With(2) == s.With(2).With(1) || s.WithName("ab").WithName("c") == s.WithName("a").WithName("bc") {
		t.Error("two different purposes share a source")
	}
}

func TestUnitIsUniformBelowOne(t *testing.T) {
	if Source(0).Unit() != 0 || (^Source(0)).Unit() >= 1 {
		t.Error("the range is not [0, 1)")
	}
	var tenths [10]int
	for n := range uint64(10000) {
		tenths[int(10*Source(7).With(n).Unit())]++
	}
	for i, count := range tenths {
		if count < 850 || count > 1150 { // five standard deviations
			t.Errorf("tenth %d has %d of 10,000", i, count)
		}
	}
}
