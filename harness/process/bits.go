package process

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"
)

// Some languages can't read or print decimals exactly. A mover that says "floats":"bits" gets and may give each number
// as a string of its IEEE 754 bits, such as "0x3fb999999999999a". Only this file knows: the rest sees decimals.

const (
	bitsLength = len(`"0x0123456789abcdef"`)
	// exactDigits is the longest whole number that any parser reads exactly.
	exactDigits = 15
)

// usesBits reports whether a hello asks for numbers as bits.
func usesBits(hello []byte) bool {
	var h struct{ Floats string }
	return json.Unmarshal(hello, &h) == nil && h.Floats == "bits"
}

// stringLength returns the length of the JSON string that text starts with, quotes included.
func stringLength(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return len(text)
}

// appendAsBits appends JSON text with every number but the short whole ones written as bits.
func appendAsBits(dst, text []byte) []byte {
	for len(text) > 0 {
		n := 1
		if c := text[0]; c == '"' {
			n = stringLength(text)
		} else if c == '-' || '0' <= c && c <= '9' {
			n = len(text) - len(bytes.TrimLeft(text, "0123456789+-.eE"))
			if token := text[:n]; n > exactDigits || bytes.ContainsAny(token, ".eE") || string(token) == "-0" {
				x, _ := strconv.ParseFloat(string(token), 64) // it is valid JSON, and too large means infinite
				dst = hex.AppendEncode(append(dst, `"0x`...), binary.BigEndian.AppendUint64(nil, math.Float64bits(x)))
				dst, text = append(dst, '"'), text[n:]
				continue
			}
		}
		dst, text = append(dst, text[:n]...), text[n:]
	}
	return dst
}

// appendFromBits undoes appendAsBits. A number that isn't finite becomes a string such as "NaN".
func appendFromBits(dst, text []byte) []byte {
	for {
		start := bytes.IndexByte(text, '"')
		if start < 0 {
			return append(dst, text...)
		}
		end := start + stringLength(text[start:])
		switch x, isBits := parseBits(text[start:end]); {
		case !isBits:
			dst = append(dst, text[:end]...)
		case math.IsNaN(x * 0):
			dst = fmt.Appendf(dst, `%s"%v"`, text[:start], x)
		default:
			dst = append(append(dst, text[:start]...), decimal(x)...)
		}
		text = text[end:]
	}
}

func parseBits(token []byte) (x float64, ok bool) {
	if len(token) != bitsLength || !bytes.HasPrefix(token, []byte(`"0x`)) {
		return 0, false
	}
	bits, err := strconv.ParseUint(string(token[3:bitsLength-1]), 16, 64)
	return math.Float64frombits(bits), err == nil
}

// awkwardNumbers are those that careless printing and parsing get wrong.
var awkwardNumbers = []float64{
	0.1, 0.30000000000000004, 1.0 / 3, math.Copysign(0, -1), float64(float32(0.35)), -1234567.8901234567,
	0.016666667, 9007199254740993e3, 8.41e21, 2.2250738585072014e-308, math.MaxFloat64, 0.6822871999174,
}

// checkEcho has a mover that offers it read and write awkward numbers, and demands the same bits back.
func (p *program) checkEcho(limit time.Duration) error {
	_, r, err := p.call(&request{Op: "echo", Numbers: awkwardNumbers}, limit)
	if err != nil {
		return asPlainError(err)
	}
	for i, sent := range awkwardNumbers {
		if i >= len(r.Numbers) || math.Float64bits(float64(r.Numbers[i])) != math.Float64bits(sent) {
			return p.reject("echo", fmt.Errorf("numbers don't cross exactly: it was sent %v, and gave back %v", awkwardNumbers, r.Numbers))
		}
	}
	return nil
}
