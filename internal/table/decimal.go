package table

import (
	"errors"
	"regexp"
	"strings"
)

// decimalMark is how a file writes fractions: '.', ',', or zero if it doesn't show or does both.
type decimalMark byte

var (
	errAmbiguous = errors.New("ambiguous number")

	// 1,234 and 1.234 mean different things to different people.
	twoWays = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// Everything below means one thing.
	withPoint     = regexp.MustCompile(`^[-+]?\d*\.\d+([eE][-+]?\d+)?$`)
	withComma     = regexp.MustCompile(`^[-+]?\d*,\d+([eE][-+]?\d+)?$`)
	commaGroups   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	pointGroups   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
	neutralGroups = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([ \x{a0}\x{202f}'’]\d{3})+([.,]\d+)?$`)
	neutralMarks  = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", ",", ".")
)

// guessDecimal looks for numbers that can be read only one way. Without any, it goes by the separator: semicolons are
// what spreadsheets use where the comma is the decimal mark.
func guessDecimal(head string, separator rune) decimalMark {
	const enough = 2000
	var point, comma bool
	rows := newCSV(strings.NewReader(head), separator)
	for seen := 0; seen < enough; {
		cells, err := rows.Read()
		if err != nil {
			break
		}
		for _, cell := range tidy(cells) {
			if strings.ContainsAny(cell, ".,") && !twoWays.MatchString(cell) {
				point = point || withPoint.MatchString(cell)
				comma = comma || withComma.MatchString(cell)
				seen++
			}
		}
	}
	switch {
	case point && comma:
		return 0
	case comma, !point && separator == ';':
		return ','
	}
	return '.'
}

// plain respells a number for strconv. What is no number comes back as it was.
func (mark decimalMark) plain(cell string) (string, error) {
	if mark == '.' && strings.IndexFunc(cell, isUnusual) < 0 && strings.Count(cell, ".") < 2 {
		return cell, nil
	}
	cell = strings.ReplaceAll(strings.TrimPrefix(cell, "'"), "−", "-")
	switch {
	case twoWays.MatchString(cell):
		if cell[len(cell)-4] != byte(mark) {
			return "", errAmbiguous
		}
		return strings.Replace(cell, ",", ".", 1), nil
	case withComma.MatchString(cell), neutralGroups.MatchString(cell):
		return neutralMarks.Replace(cell), nil
	case commaGroups.MatchString(cell):
		return strings.ReplaceAll(cell, ",", ""), nil
	case pointGroups.MatchString(cell):
		return neutralMarks.Replace(strings.ReplaceAll(cell, ".", "")), nil
	}
	return cell, nil
}

func isUnusual(r rune) bool { return r == ',' || r == ' ' || r == '\'' || r > '~' }
