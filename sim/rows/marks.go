package rows

import (
	"fmt"
	"regexp"
	"strings"
)

// decimalMarks are those that a console's numbers have shown so far. Unity prints a float with its culture's mark, and
// Unreal's text also groups thousands, so 1,234 may be either.
type decimalMarks struct{ point, comma bool }

var (
	// labelledPart finds the numbers of X=1,234.5 Y=2 Z=3.
	labelledPart = regexp.MustCompile(`=[-+]?\d[\d.,]*\d`)
	// eitherWay is a number whose one mark may part thousands or decimals.
	eitherWay = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// see learns from the numbers in a value.
func (m *decimalMarks) see(value string, to kind) {
	if to == numberKind {
		m.seeNumber(value)
	} else if to == vectorKind && labelledVector.MatchString(value) {
		for _, part := range labelledPart.FindAllString(value, -1) {
			m.seeNumber(part[1:])
		}
	}
}

func (m *decimalMarks) seeNumber(number string) {
	last := strings.LastIndexAny(number, ".,")
	if last >= 0 && strings.Count(number, number[last:last+1]) == 1 && !eitherWay.MatchString(number) {
		m.point, m.comma = m.point || number[last] == '.', m.comma || number[last] == ','
	}
}

// plain returns a value with a point as its numbers' decimal mark, and their thousands not grouped.
func (m *decimalMarks) plain(value string, to kind) (plain string, err error) {
	switch {
	case to == numberKind:
		return m.plainNumber(value), nil
	case to != vectorKind || !m.comma && !strings.Contains(value, ",") || !labelledVector.MatchString(value):
		return value, nil
	}
	plain = labelledPart.ReplaceAllStringFunc(value, func(part string) string {
		if number := part[1:]; m.point == m.comma && strings.Contains(number, ",") && eitherWay.MatchString(number) {
			err = fmt.Errorf("the comma in %q may part thousands or decimals; log the vector with ToString, not as text", number)
		}
		return "=" + m.plainNumber(part[1:])
	})
	return plain, err
}

func (m *decimalMarks) plainNumber(number string) string {
	last := strings.LastIndexAny(number, ".,")
	if last < 0 {
		return number
	}
	mark := number[last : last+1]
	groups := strings.Count(number, mark) > 1 && groupedWhole.MatchString(number)
	if eitherWay.MatchString(number) && m.point != m.comma {
		groups = m.point == (mark == ",")
	}
	switch {
	case groups:
		return strings.ReplaceAll(number, mark, "")
	case groupedWhole.MatchString(number[:last]) && !strings.Contains(number[:last], mark):
		return noMarks.Replace(number[:last]) + "." + number[last+1:]
	}
	return strings.Replace(number, ",", ".", 1)
}

var (
	groupedWhole = regexp.MustCompile(`^[-+]?\d{1,3}([.,]\d{3})+$`)
	noMarks      = strings.NewReplacer(".", "", ",", "")
)
