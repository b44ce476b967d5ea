package finding

import (
	"fmt"
	"math"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"unicode"

	"github.com/retick/retick/sim"
)

// Text says what went wrong, where, why, and what to do next.
func (f Finding) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "FAIL %s\n", Printable(strings.TrimSpace(f.Case+"  "+f.Headline())))
	if f.Node != "" {
		fmt.Fprintf(&b, "  first at %s\n", Printable(f.Place()))
	}
	if f.Field != "" {
		want, got := Contrast(f.Want, f.Got)
		fmt.Fprintf(&b, "    %s   want %s   got %s\n", Printable(f.Field), Printable(want), Printable(got))
	}
	for _, line := range [][2]string{{"when", f.Circumstance}, {"size", f.Excess()}, {"cause", f.Cause}, {"then", f.Then}, {"see it", f.Command}, {"accept", f.Accept}} {
		b.WriteString(labelled(line[0], line[1]))
	}
	b.WriteString(labelled("waive", f.WaiverText()))
	return b.String()
}

// labelled sets a text under a finding, or returns "" for an empty one.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("  %-8s %s\n", label, strings.ReplaceAll(Printable(strings.TrimSpace(text)), "\n", "\n           "))
}

// Excess says how far past its limit the finding got, or is "" if it has no size.
func (f Finding) Excess() string {
	if f.Unit == "" {
		return ""
	}
	if f.Rule == "diff" { // two builds have no limit between them
		return "positions get up to " + Size(f.Size, f.Unit) + " apart"
	}
	return Size(f.Size, f.Unit) + " past the limit"
}

// Size gives a size in about three digits, with its unit.
func Size(size float64, unit string) string {
	format := "%.3g %s"
	if math.Abs(size) >= 100 && math.Abs(size) < 1e9 {
		format = "%.0f %s"
	}
	return strings.TrimSpace(fmt.Sprintf(format, size, unit))
}

// Headline is the message, after the rule's name where the message alone would not tell it.
func (f Finding) Headline() string {
	if f.Rule == sim.RuleGolden || f.Rule == sim.RuleReplay {
		return f.Message
	}
	return f.Rule + ": " + f.Message
}

// Place gives the tick, node and entity.
func (f Finding) Place() string {
	place := fmt.Sprintf("tick %d (%.3f s) on %s", f.Tick, f.Time.Seconds(), f.Node)
	if f.Rule == sim.RuleExpect && f.Role == "" { // a window with no row has no tick
		place = fmt.Sprintf("%.3f s on %s", f.Time.Seconds(), f.Node)
	}
	if f.Entity == "" {
		return place
	}
	return place + ", " + strings.TrimSpace(fmt.Sprintf("%s %q", f.Role, f.Entity))
}

// Contrast rounds two long numbers to three decimals if they then still differ plainly. Anything else stays exact.
func Contrast(want, got string) (string, string) {
	w, errWant := strconv.ParseFloat(want, 64)
	g, errGot := strconv.ParseFloat(got, 64)
	const longest = 8
	if errWant == nil && errGot == nil && math.Abs(w-g) >= 0.01 && math.Abs(w)+math.Abs(g) < 1e12 &&
		max(len(want), len(got)) > longest && strings.Contains(want+got, ".") {
		return fmt.Sprintf("%.3f", w), fmt.Sprintf("%.3f", g)
	}
	return orNothing(want), orNothing(got)
}

func orNothing(value string) string {
	if value == "" {
		return "nothing"
	}
	return value
}

// Printable replaces control characters, so that a name in someone's file cannot drive the terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Command joins a program and its arguments into a line for a shell.
func Command(program string, args ...string) string {
	words := []string{program}
	for _, arg := range args {
		words = append(words, quoteFor(runtime.GOOS, arg))
	}
	return strings.Join(words, " ")
}

// quoteFor quotes a word for a system's shell. cmd.exe knows only double quotes, which PowerShell takes too.
func quoteFor(system, word string) string {
	switch {
	case plainWord.MatchString(word), system == "windows" && plainWord.MatchString(strings.ReplaceAll(word, `\`, "/")):
		return word
	case system != "windows":
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// A backslash at the end would escape the closing quote.
	trailing := word[len(strings.TrimRight(word, `\`)):]
	return `"` + strings.ReplaceAll(word, `"`, `""`) + trailing + `"`
}

// Count gives a number with its noun, such as "1 row" or "12,000 rows".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(int64(n)) + " " + noun
}

// Grouped writes a count with commas between its thousands.
func Grouped(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Some joins the first few names, and counts the rest.
func Some(names []string) string {
	const most = 5
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return strings.Join(names, ", ")
}
