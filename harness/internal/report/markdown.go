package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
)

// GitHub takes 65,536 characters in a comment, and 1 MiB in a job summary. Each part of a summary has a share of the
// smaller limit, so that a long one can't push another out.
const (
	maxSummary = 60_000

	failuresShare = 24_000
	commandsShare = 8_000
	impactShare   = 9_000
	listShare     = 2_500 // for each of four
	maxCell       = 300
	maxError      = 1_000
)

// Markdown returns a summary for a pull request or a CI job, of under 60,000 bytes. It says what it leaves out.
func (j *Job) Markdown() string {
	parts := []string{fmt.Sprintf("## %s: retick %s", j.Verdict(), prose(j.Title)), prose(j.Totals)}
	if j.Error != "" {
		parts = append(parts, fenced("text", clip(j.Error, maxError)))
	}
	cases := j.byCase()
	parts = append(parts, failureTable(cases), j.brokenList(), j.impact(), j.commands(cases), j.remarks(), j.acceptedList(), j.coverage())
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}

// byCase returns the failures of each case, in order.
func (j *Job) byCase() (cases [][]Failure) {
	at := map[string]int{}
	for _, f := range j.Failures {
		i, seen := at[f.Case]
		if !seen {
			i, at[f.Case], cases = len(cases), len(cases), append(cases, nil)
		}
		cases[i] = append(cases[i], f)
	}
	return cases
}

func failureTable(cases [][]Failure) string {
	if len(cases) == 0 {
		return ""
	}
	var lines []string
	for _, failures := range cases {
		f := failures[0]
		what := []string{prose(f.Headline()), prose(f.Extent())}
		if len(failures) > 1 {
			what = append(what, "and "+finding.Count(len(failures)-1, "more finding"))
		}
		var place, field string
		if f.Node != "" {
			place = prose(f.Place())
		}
		if want, got := finding.Contrast(f.Want, f.Got); f.Field != "" {
			field = breaks(code(f.Field), "want "+code(want), "got "+code(got))
		}
		cause := cmp.Or(prose(f.Cause), prose(strings.ReplaceAll(f.Then, "\n", "; ")))
		if f.Circumstance != "" {
			cause = breaks(cause, "when "+code(f.Circumstance))
		}
		lines = append(lines, tableLine(code(f.Case), breaks(what...), place, field, cause))
	}
	kept, note := within(failuresShare, lines, "more failed case")
	return tableHead("case", "finding", "first at", "field", "cause") + kept + note
}

func (j *Job) brokenList() string {
	var lines []string
	for _, c := range j.Broken {
		lines = append(lines, code(c.Case)+": "+prose(c.Error))
	}
	return list("Could not be run", lines, "more case")
}

func (j *Job) impact() string {
	if len(j.Impact) == 0 {
		return ""
	}
	parts := []string{"### Impact"}
	for _, t := range j.Impact {
		if t.Caption != "" {
			parts = append(parts, prose(t.Caption))
		}
		if len(t.Lines) == 0 {
			continue
		}
		var lines []string
		for _, cells := range t.Lines[1:] {
			escaped := make([]string, len(cells))
			for i, cell := range cells {
				escaped[i] = prose(cell)
			}
			lines = append(lines, tableLine(escaped...))
		}
		kept, note := within(impactShare/len(j.Impact), lines, "more line")
		parts = append(parts, tableHead(t.Lines[0]...)+kept+note)
	}
	return strings.Join(parts, "\n\n")
}

// commands has those that run the job again, approve its changes, and show each failed case.
func (j *Job) commands(cases [][]Failure) string {
	var lines []string
	listed := map[string]bool{"": true}
	add := func(command, comment string) {
		if !listed[command] {
			listed[command], lines = true, append(lines, finding.Printable(command)+comment)
		}
	}
	add(j.Again, "")
	for _, f := range j.Failures {
		add(f.Accept, "  # if the change is meant")
	}
	for _, failures := range cases {
		add(failures[0].Command, "")
	}
	if len(lines) == 0 {
		return ""
	}
	kept, note := within(commandsShare-2*len(fenceFor(strings.Join(lines, "\n"), 3)), lines, "more command")
	return "### Run it locally\n\n" + fenced("sh", kept) + note
}

func (j *Job) remarks() string {
	var lines []string
	for _, warning := range j.Warnings {
		lines = append(lines, "**warning** "+prose(warning))
	}
	for _, note := range j.Notes {
		lines = append(lines, prose(note))
	}
	return list("Warnings and notes", lines, "more remark")
}

func (j *Job) acceptedList() string {
	var lines []string
	for _, a := range j.Accepted {
		lines = append(lines, fmt.Sprintf("%s %s: %s", a.Status, code(a.Name), prose(a.Detail)))
	}
	return list("Known and waived", lines, "more line")
}

// coverage says what a pass doesn't cover.
func (j *Job) coverage() string {
	var lines []string
	if names := finding.NeverChecked(j.Rules); len(names) > 0 {
		lines = append(lines, "rules that judged nothing: "+prose(strings.Join(names, ", ")))
	}
	for _, group := range j.Reach {
		if never := group.Never(); len(never) > 0 {
			lines = append(lines, prose(group[0].Group+" never reached: "+finding.Some(never)))
		}
	}
	return list("Not covered", lines, "more line")
}

func list(heading string, items []string, noun string) string {
	if len(items) == 0 {
		return ""
	}
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = "- " + item
	}
	kept, note := within(listShare, lines, noun)
	return "### " + heading + "\n\n" + kept + note
}

// within joins the first lines that fit in so many bytes. The note, a paragraph of its own, counts the rest.
func within(bytes int, lines []string, noun string) (kept, note string) {
	for i, line := range lines {
		if bytes -= len(line) + 1; bytes < 0 {
			lines, note = lines[:i], fmt.Sprintf("\n\n_Left out for size: %s. The job's log has them._", finding.Count(len(lines)-i, noun))
			break
		}
	}
	return strings.Join(lines, "\n"), note
}

func tableHead(headings ...string) string {
	return tableLine(headings...) + "\n|" + strings.Repeat(" --- |", len(headings)) + "\n"
}

// tableLine takes cells that are Markdown already. A table splits at a bar even inside a code span.
func tableLine(cells ...string) string {
	line := "|"
	for _, cell := range cells {
		line += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return line
}

// breaks joins the lines of a cell that aren't empty.
func breaks(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "<br>")
}

var (
	markup = regexp.MustCompile("[\\\\`*_~\\[\\]<>&$]|^[-+=#]")
	// GitHub finds mentions, issues, emoji and addresses after it has read the Markdown, so no backslash stops those.
	linkStart = regexp.MustCompile(`(?i)([@#:]|\bwww|\bgh-)([^ ])`)
	listStart = regexp.MustCompile(`^(\d+)([.)] )`)
	backticks = regexp.MustCompile("`+")
)

// prose returns one line of Markdown that shows a text as it is.
func prose(text string) string {
	const zeroWidthSpace = "\u200b"
	text = listStart.ReplaceAllString(markup.ReplaceAllString(oneLine(text), `\$0`), `$1\$2`)
	for range 2 { // the second character of one match may start another
		text = linkStart.ReplaceAllString(text, "${1}"+zeroWidthSpace+"${2}")
	}
	return strings.ReplaceAll(text, zeroWidthSpace+zeroWidthSpace, zeroWidthSpace)
}

// code returns a span that a text can't end early.
func code(text string) string {
	if text = oneLine(text); text == "" {
		return ""
	}
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	return fenceFor(text, 1) + " " + text + " " + fenceFor(text, 1)
}

func fenced(language, text string) string {
	fence := fenceFor(text, 3)
	return fence + language + "\n" + finding.Printable(text) + "\n" + fence
}

// fenceFor returns more backticks than the text has in a row.
func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func oneLine(text string) string {
	return clip(finding.Printable(strings.Join(strings.Fields(text), " ")), maxCell)
}

func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
