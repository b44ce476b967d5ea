package scenario

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

type value = tomltree.Value

// codec is all that is known of one type of value, so that loading, overriding, validating and writing can't disagree.
type codec[T any] struct {
	// read never changes memory that dst only points to, which an overridden scenario shares with its original.
	read func(v *value, dst *T) error
	// write returns nil for a value that is left out.
	write func(src *T) *value
	check func(src *T) error
	// form is called only to generate the manual.
	form func() form
}

func anything[T any](*T) error { return nil }

// scalar makes a codec from a parser that reports whether the value has the right type.
func scalar[T any](want string, parse func(*value) (T, bool), write func(T) *value, check func(T) error) codec[T] {
	return codec[T]{
		read: func(v *value, dst *T) error {
			x, ok := parse(v)
			if !ok {
				return mustBe(want, v)
			}
			*dst = x
			return check(x)
		},
		write: func(src *T) *value { return write(*src) },
		check: func(src *T) error { return check(*src) },
		form:  inWords(want),
	}
}

// convert makes a codec for a type that is written as another.
func convert[T, W any](written codec[W], to func(T) W, from func(W) T) codec[T] {
	return codec[T]{
		read: func(v *value, dst *T) error {
			var w W
			err := written.read(v, &w)
			*dst = from(w)
			return err
		},
		write: func(src *T) *value { return written.write(new(to(*src))) },
		check: func(src *T) error { return written.check(new(to(*src))) },
		form:  written.form,
	}
}

// orUnset lets a zero value stand for a key that is absent, though a file may not say zero.
func orUnset[T comparable](c codec[T]) codec[T] {
	var zero T
	return codec[T]{
		read: c.read,
		form: c.form,
		write: func(src *T) *value {
			if *src == zero {
				return nil
			}
			return c.write(src)
		},
		check: func(src *T) error {
			if *src == zero {
				return nil
			}
			return c.check(src)
		},
	}
}

// orNil lets a nil pointer stand for a key that is absent.
func orNil[T any](c codec[T]) codec[*T] {
	return orUnset(codec[*T]{
		read: func(v *value, dst **T) error {
			*dst = new(T)
			return c.read(v, *dst)
		},
		write: func(src **T) *value { return c.write(*src) },
		check: func(src **T) error { return c.check(*src) },
		form:  c.form,
	})
}

func parseNumber(v *value) (float64, bool) { return v.Float(), v.Kind == tomltree.Number }

func outOfRange(least, most, got *value) error {
	return fmt.Errorf("must be from %v to %v, not %v", least, most, got)
}

func within(least, most, x float64) error {
	if least <= x && x <= most {
		return nil
	}
	return outOfRange(tomltree.NewNumber(least), tomltree.NewNumber(most), tomltree.NewNumber(x))
}

func number(least, most float64) codec[float64] {
	c := scalar("a number", parseNumber, tomltree.NewNumber, func(x float64) error { return within(least, most, x) })
	c.form = between(least, most)
	return c
}

// whole reads a whole number. One that is past TOML's integers goes in quotes.
func whole[T int32 | uint32 | uint64](most T) codec[T] {
	parse := func(v *value) (T, bool) {
		n, err := strconv.ParseUint(strings.TrimPrefix(v.Text, "+"), 0, 64)
		if v.Kind != tomltree.Number {
			return T(n), err == nil && n > math.MaxInt64 && n <= uint64(most)
		}
		if x := v.Float(); err != nil && x >= 0 && x <= 1<<53 && x == math.Trunc(x) {
			n, err = uint64(x), nil
		}
		return T(n), err == nil && n <= uint64(most)
	}
	write := func(n T) *value {
		if n > 0 && uint64(n) > math.MaxInt64 {
			return tomltree.NewString(fmt.Sprint(n))
		}
		return &value{Kind: tomltree.Number, Text: fmt.Sprint(n)}
	}
	want := fmt.Sprintf("a whole number from 0 to %d", most)
	return scalar(want, parse, write, func(n T) error {
		if n < 0 || n > most {
			return mustBe(want, write(n))
		}
		return nil
	})
}

// duration reads a time in units of 10^power seconds. It works on the digits, so no float rounds on the way.
func duration(power int, least, most time.Duration) codec[time.Duration] {
	write := func(d time.Duration) *value {
		if power != 0 {
			return tomltree.NewNumber(float64(d) / (1e9 * math.Pow10(power)))
		}
		return &value{Kind: tomltree.Number, Text: string(seconds.Append(nil, d))}
	}
	refuse := func(got *value) error { return outOfRange(write(least), write(most), got) }
	return codec[time.Duration]{
		read: func(v *value, dst *time.Duration) error {
			if v.Kind != tomltree.Number {
				return mustBe("a number", v)
			}
			d, ok := seconds.ParseScaled(v.Text, power)
			if !ok { // digits with underscores, or in another base
				d, ok = seconds.ParseScaled(tomltree.NewNumber(v.Float()).Text, power)
			}
			if *dst = d; !ok || d < least || d > most {
				return refuse(v)
			}
			return nil
		},
		write: func(src *time.Duration) *value { return write(*src) },
		check: func(src *time.Duration) error {
			if *src < least || *src > most {
				return refuse(write(*src))
			}
			return nil
		},
		form: func() form { return between(write(least).Float(), write(most).Float())() },
	}
}

func inSeconds(least, most time.Duration) codec[time.Duration] { return duration(0, least, most) }

func inMilliseconds(least, most time.Duration) codec[time.Duration] { return duration(-3, least, most) }

func parseBool(v *value) (bool, bool) { return v.Text == "true", v.Kind == tomltree.Bool }

func parseString(v *value) (string, bool) { return v.Text, v.Kind == tomltree.String }

func not(b bool) bool { return !b }

var (
	instant    = inSeconds(0, maxTime).as("time")
	afterStart = inSeconds(time.Nanosecond, maxTime).as("time above 0")
	boolean    = scalar("true or false", parseBool, tomltree.NewBool, func(bool) error { return nil })
	// negated is for a key that is true by default, whose field says the opposite.
	negated = convert(boolean, not, not)
	// zeroOrOne is a switch that is kept as a number.
	zeroOrOne = scalar("true or false",
		func(v *value) (float64, bool) { return sim.Flag("", v.Text == "true").Number, v.Kind == tomltree.Bool },
		func(x float64) *value { return tomltree.NewBool(x != 0) },
		func(x float64) error {
			if x != 0 && x != 1 {
				return mustBe("true or false", tomltree.NewNumber(x))
			}
			return nil
		})
	name  = text(checkName).as("name")
	prose = text(checkProse).as("text")
)

func text(check func(string) error) codec[string] {
	return scalar("text in quotes", parseString, tomltree.NewString, check)
}

func checkName(name string) error {
	const zeroWidthNonJoiner, zeroWidthJoiner = '\u200c', '\u200d' // some scripts can't be spelt without them
	unprintable := func(r rune) bool { return !unicode.IsGraphic(r) && r != zeroWidthNonJoiner && r != zeroWidthJoiner }
	if name == "" || len(name) > maxName {
		return fmt.Errorf("must be 1 to %d bytes long, not %d", maxName, len(name))
	}
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unprintable) {
		return fmt.Errorf("must be printable text, not %q", name)
	}
	return nil
}

func checkProse(s string) error {
	switch {
	case strings.TrimSpace(s) == "":
		return errors.New("must not be empty")
	case len(s) > maxProse || !utf8.ValidString(s):
		return fmt.Errorf("must be at most %d bytes of UTF-8", maxProse)
	}
	return nil
}

func choice(words ...string) codec[string] {
	c := text(func(s string) error {
		if slices.Contains(words, s) {
			return nil
		}
		return mustBe(anyOf(quoted(words)), tomltree.NewString(s))
	})
	c.form = func() form { return form{words: anyOf(quoted(words))} }
	return c
}

func quoted(words []string) []string {
	out := make([]string, len(words))
	for i, word := range words {
		out[i] = strconv.Quote(word)
	}
	return out
}

// anyOf lists alternatives: "a, b or c".
func anyOf(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return strings.Join(words, "")
}
