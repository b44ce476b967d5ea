// Package seconds turns times into decimal seconds and back, exactly. A float64 can't hold a Unix time in nanoseconds.
package seconds

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Append appends d in seconds, with no trailing zeros.
func Append(dst []byte, d time.Duration) []byte {
	size := uint64(d)
	if d < 0 {
		dst, size = append(dst, '-'), -size
	}
	dst = strconv.AppendUint(dst, size/1e9, 10)
	if size%1e9 == 0 {
		return dst
	}
	point := len(dst)
	dst = strconv.AppendUint(dst, 1e9+size%1e9, 10)
	dst[point] = '.'
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// Parse reads a decimal number of seconds, such as -1.5 or 2e-3, to the nearest nanosecond.
func Parse(text string) (time.Duration, bool) { return ParseScaled(text, 0) }

// ParseScaled reads a number of units of 10^power seconds: power is −3 for milliseconds.
func ParseScaled(text string, power int) (time.Duration, bool) {
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		exponent, err := strconv.ParseInt(text[e+1:], 10, 10)
		if err != nil {
			return 0, false
		}
		text, power = text[:e], power+int(exponent)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	size, ok := leadingDigits(whole+fraction, len(whole)+power+9)
	if negative {
		size = -size
	}
	return time.Duration(size), ok
}

// leadingDigits returns the number made of the first count digits, padded with zeros and rounded by the next one.
func leadingDigits(digits string, count int) (n int64, ok bool) {
	for i := range max(len(digits), count) {
		var digit int64
		if i < len(digits) {
			digit = int64(digits[i] - '0')
		}
		switch {
		case digit > 9, i < count && n > (math.MaxInt64-digit)/10, i == count && digit >= 5 && n == math.MaxInt64:
			return 0, false
		case i < count:
			n = n*10 + digit
		case i == count && digit >= 5:
			n++
		}
	}
	return n, digits != ""
}
