package gen

import (
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props/internal/edit"
)

// dice makes each choice from one draw of rapid's. Those draws crowd toward small numbers, which would leave most
// angles and most kinds of obstacle rare, so they are spread by a hash. Zero, which rapid shrinks toward, stays zero,
// and so the plainest option always comes first.
type dice struct {
	t    *rapid.T
	salt chance.Source
}

var word = rapid.Uint64()

func newDice(t *rapid.T) *dice {
	return &dice{t, chance.Source(word.Draw(t, "")).With(word.Draw(t, ""))}
}

// unit returns a number in [0, 1).
func (d *dice) unit() float64 {
	d.salt = d.salt.With(1)
	if n := word.Draw(d.t, ""); n != 0 {
		return d.salt.With(n).Unit()
	}
	return 0
}

func (d *dice) percent(p float64) bool { return float64(100*d.unit()) >= 100-p }

// count returns a whole number from least to most.
func (d *dice) count(least, most int) int { return least + int(d.unit()*float64(most-least+1)) }

// between returns a multiple of step, from about least to about most.
func (d *dice) between(least, most, step float64) float64 {
	return edit.Round(least+float64(d.unit()*(most-least)), step)
}

// whole is between, in whole centimetres or degrees.
func (d *dice) whole(least, most float64) float64 { return d.between(least, most, 1) }

// scaled returns a whole number that is from least to most times size.
func (d *dice) scaled(size, least, most float64) float64 {
	return d.whole(float64(size*least), float64(size*most))
}

func (d *dice) sign() float64 { return pick(d, 1.0, -1) }

// near returns a number at a threshold or to either side of it, by anything from a hair to a few units.
func (d *dice) near(threshold float64) float64 {
	return edit.Round(threshold+float64(d.sign()*pick(d, 1, 0, 0.01, 0.05, 0.1, 0.2, 0.5, 2, 3, 5)), 0.01)
}

// moment returns a time from least to most, in hundredths of a second.
func (d *dice) moment(least, most time.Duration) time.Duration {
	const step = 10 * time.Millisecond
	return least + step*time.Duration(d.count(0, int(max(0, most-least)/step)))
}

func (d *dice) millis(options ...time.Duration) time.Duration {
	return pick(d, options...) * time.Millisecond
}

func pick[T any](d *dice, options ...T) T { return options[d.count(0, len(options)-1)] }
