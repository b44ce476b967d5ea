package compare

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// absent stands for a measure that could not be taken.
const absent = "-"

// Column is one measure, as a table shows it.
type Column struct {
	// Title is two lines of heading and the unit.
	Title [3]string
	Cell  func(*Measures) string
}

// Columns returns the columns of a table of bodies, or of pawn proxies.
func Columns(proxies bool) []Column {
	columns := []Column{
		{[3]string{"position", "rms", "cm"}, func(m *Measures) string { return figure(m.PositionRMS) }},
		{[3]string{"", "worst", "cm"}, func(m *Measures) string { return figure(m.PositionWorst) }},
		{[3]string{"", "jitter", "cm"}, func(m *Measures) string { return figure(m.PositionJitter) }},
		{[3]string{"heading", "rms", "deg"}, func(m *Measures) string { return figure(m.HeadingRMS) }},
		{[3]string{"", "worst", "deg"}, func(m *Measures) string { return figure(m.HeadingWorst) }},
		{[3]string{"", "jitter", "deg"}, func(m *Measures) string { return figure(m.HeadingJitter) }},
		{[3]string{"", "lag", "ms"}, func(m *Measures) string { return milliseconds(m.Lag) }},
		{[3]string{"hard", "snaps", ""}, func(m *Measures) string { return strconv.FormatInt(m.HardSnaps, 10) }},
		{[3]string{"", "converge", "ms"}, convergence},
		{[3]string{"input", "delay", "ms"}, func(m *Measures) string { return milliseconds(m.InputDelay) }},
		{[3]string{"pene-", "tration", "cm"}, func(m *Measures) string { return figure(m.Penetration) }},
		{[3]string{"bytes", "down", "/s"}, func(m *Measures) string { return whole(m.BytesDown) }},
		{[3]string{"", "up", "/s"}, func(m *Measures) string { return whole(m.BytesUp) }},
	}
	if proxies {
		columns = append(columns,
			Column{[3]string{"", "corrections", ""}, func(m *Measures) string { return strconv.FormatInt(m.Corrections, 10) }})
	}
	return columns
}

// figure keeps about three digits.
func figure(x float64) string {
	switch {
	case x >= 100:
		return whole(x)
	case x >= 10:
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', 2, 64)
}

// whole adds zero, which turns −0 into 0.
func whole(x float64) string { return strconv.FormatFloat(math.Round(x)+0, 'f', 0, 64) }

func milliseconds(seconds *float64) string {
	if seconds == nil {
		return absent
	}
	return whole(*seconds * 1000)
}

func convergence(m *Measures) string {
	if m.Converged != nil && !*m.Converged {
		return "never"
	}
	return milliseconds(m.Converge)
}

// WriteTable writes a line for each result, under a heading.
func WriteTable(w io.Writer, results []Variant) {
	columns := Columns(len(results[0].Scenario.Bodies) == 0)
	lines := make([][]string, 3, 3+len(results))
	for i := range lines {
		lines[i] = []string{""}
		for _, c := range columns {
			lines[i] = append(lines[i], c.Title[i])
		}
	}
	for i := range results {
		line := []string{results[i].Name}
		for _, c := range columns {
			line = append(line, c.Cell(&results[i].Measures))
		}
		lines = append(lines, line)
	}
	widths := make([]int, 1+len(columns))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, line := range lines {
		text := fmt.Sprintf("%-*s", widths[0], line[0])
		for i, cell := range line[1:] {
			text += fmt.Sprintf("  %*s", widths[i+1], cell)
		}
		fmt.Fprintln(w, strings.TrimRight(text, " "))
	}
}
