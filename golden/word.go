package golden

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
)

// appendWord quotes the text unless it can be read back as it is.
func appendWord(dst []byte, text string) []byte {
	awkward := func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '=' }
	if _, isNumber := parseNumber(text); isNumber || text == "" || strings.ContainsFunc(text, awkward) {
		return strconv.AppendQuote(dst, text)
	}
	return append(dst, text...)
}

func appendField(dst []byte, f sim.Field) []byte {
	dst = append(appendWord(dst, f.Name), '=')
	if f.IsText {
		return appendWord(dst, f.Text)
	}
	if size := math.Abs(f.Number); size >= 1e-6 && size < 1e21 {
		return strconv.AppendFloat(dst, f.Number, 'f', -1, 64)
	}
	return append(dst, f.Value()...)
}

func parseNumber(word string) (float64, bool) {
	// Most words are plainly not numbers, and ParseFloat would allocate an error for each.
	if word == "" || word != "NaN" && !strings.ContainsRune("+-.0123456789", rune(word[0])) {
		return 0, false
	}
	number, err := strconv.ParseFloat(word, 64)
	return number, err == nil
}

// cutWord splits off a quoted word, or a bare one that ends at any of the stops.
func cutWord(s, stops string) (word, rest string, quoted bool, err error) {
	if !strings.HasPrefix(s, `"`) {
		if end := strings.IndexAny(s, stops); end >= 0 {
			return s[:end], s[end:], false, nil
		}
		return s, "", false, nil
	}
	literal, err := strconv.QuotedPrefix(s)
	if err != nil {
		return "", "", true, errors.New("a quotation is not closed")
	}
	word, err = strconv.Unquote(literal)
	return word, s[len(literal):], true, err
}

// cutField splits off "name=value" and the spaces after it.
func cutField(s string) (sim.Field, string, error) {
	name, rest, _, err := cutWord(s, "= ")
	if err != nil {
		return sim.Field{}, "", err
	}
	rest, found := strings.CutPrefix(rest, "=")
	value, rest, quoted, err := cutWord(rest, " ")
	if err != nil {
		return sim.Field{}, "", err
	}
	if !found || value == "" && !quoted {
		return sim.Field{}, "", fmt.Errorf("%.40q has no value", name)
	}
	rest = strings.TrimLeft(rest, " ")
	if number, ok := parseNumber(value); ok && !quoted {
		return sim.Number(name, number), rest, nil
	}
	return sim.Text(name, value), rest, nil
}
