// Package chance derives random numbers from what they are for, so that one draw more never shifts the others.
// Recordings depend on these values: they must never change.
package chance

// Source is a hash of everything mixed into it so far.
type Source uint64

// With mixes in a number, by the SplitMix64 finaliser.
func (s Source) With(n uint64) Source {
	return Source(mix(mix(uint64(s)+0x9e3779b97f4a7c15) ^ n))
}

// WithName mixes in a string.
func (s Source) WithName(name string) Source {
	for i := range len(name) {
		s = s.With(uint64(name[i]))
	}
	return s.With(uint64(len(name)))
}

// Unit returns the hash as a number in [0, 1).
func (s Source) Unit() float64 { return float64(float64(s>>11) / (1 << 53)) }

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
