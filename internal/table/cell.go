package table

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/retick/retick/internal/seconds"
)

// Cell returns a cell as it stands, but trimmed. A row may be shorter than the header.
func (r *Reader) Cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// Text returns a cell without what [AsText] added.
func (r *Reader) Text(column int) string {
	text, marked := strings.CutPrefix(r.Cell(column), "'")
	if marked && strings.HasPrefix(text, `"`) {
		if unquoted, err := strconv.Unquote(text); err == nil {
			return unquoted
		}
	}
	return text
}

// Number reads a cell as a number, which may be NaN or infinite. TRUE and FALSE are 1 and 0. An empty cell is an error.
func (r *Reader) Number(column int) (float64, error) {
	plain, err := r.Numeral(column)
	if err != nil {
		return 0, err
	}
	number, err := strconv.ParseFloat(plain, 64)
	if err == nil && !strings.ContainsAny(plain, "xX_") {
		return number, nil
	}
	if on, ok := SwitchWord(plain); ok {
		return on, nil
	}
	return 0, r.refuse(column, "is not a number")
}

// Bool reads a cell as a switch: 1, true, yes or on, or their opposites. An empty cell is off.
func (r *Reader) Bool(column int) (bool, error) {
	if r.Cell(column) == "" {
		return false, nil
	}
	number, err := r.Number(column)
	if err != nil || number != 0 && number != 1 {
		return false, r.refuse(column, "is not a switch: write 1 or 0, or true or false")
	}
	return number == 1, nil
}

// Seconds reads a cell as a time in seconds, to the nearest nanosecond.
func (r *Reader) Seconds(column int) (time.Duration, error) {
	plain, err := r.Numeral(column)
	if err != nil {
		return 0, err
	}
	t, ok := seconds.Parse(plain)
	if !ok {
		return 0, r.refuse(column, "is not a number of seconds")
	}
	return t, nil
}

// Numeral returns a cell that should be a number in the spelling that strconv reads: with a decimal point, and no groups.
func (r *Reader) Numeral(column int) (string, error) {
	cell := r.Cell(column)
	if cell == "" {
		return "", r.refuse(column, "is empty, and needs a number")
	}
	plain, err := r.decimal.plain(cell)
	if errors.Is(err, errAmbiguous) {
		return "", r.refuse(column, "could hold a decimal mark or a thousands mark; use one decimal mark throughout, and no thousands marks")
	}
	return plain, nil
}

func (r *Reader) refuse(column int, why string) error {
	title := "(missing)"
	if column >= 0 && column < len(r.titles) {
		title = r.titles[column]
	}
	return r.Errorf("column %s: %.60q %s", title, r.Cell(column), why)
}

// SwitchWord knows the words that spreadsheets in several languages save for a switch.
func SwitchWord(word string) (float64, bool) {
	switch strings.ToLower(word) {
	case "true", "yes", "y", "on", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro":
		return 1, true
	case "false", "no", "n", "off", "falsch", "faux", "falso", "onwaar":
		return 0, true
	}
	return 0, false
}

// AsText spells a name so that a spreadsheet leaves it alone. Whatever could pass for a formula, number, date or switch
// gets an apostrophe in front, and whatever holds unseen characters is quoted as in Go too. [Reader.Text] undoes both.
func AsText(name string) string {
	if isWord(name) {
		return name
	}
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name || strings.TrimSpace(name) != name {
		return "'" + quoted
	}
	return "'" + name
}

func isWord(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r) && r != '-' && r != '.') {
			return false
		}
	}
	lower := strings.ToLower(name)
	_, isSwitch := SwitchWord(lower)
	return name != "" && !isSwitch && lower != "nan" && lower != "inf" && lower != "infinity" && !isDate(lower) && !isSummary(name)
}

func isSummary(cell string) bool {
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "subtotal", "sum", "average"}, func(word string) bool {
		return strings.EqualFold(strings.TrimSuffix(cell, ":"), word)
	})
}

// isDate knows names such as mar1 and sept-2.
func isDate(lower string) bool {
	month := strings.TrimRight(lower, "0123456789-.")
	const months = " january february march april may june july august september october november december"
	return len(month) >= 3 && month != lower && strings.Contains(months, " "+month)
}
