package report

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/sim"
)

// jobOf has n of everything, with one text wherever a user's could be.
func jobOf(n int, text string) *Job {
	j := &Job{Title: text, Totals: text, Error: text, Again: text, Impact: []Table{{Caption: text, Lines: [][]string{{"a", "b"}}}}}
	for i := range n {
		name := fmt.Sprint(i, text)
		j.Failures = append(j.Failures, Failure{Cases: 1, Finding: finding.Of(name, name, sim.Finding{
			Rule: text, Kind: name, Message: text, Circumstance: text, Node: text, Entity: text, Field: text, Want: text, Got: text, Cause: text,
		})[0]})
		j.Broken, j.Accepted = append(j.Broken, BrokenCase{name, text}), append(j.Accepted, Accepted{statusKnown, name, text, text})
		j.Warnings, j.Impact[0].Lines = append(j.Warnings, text), append(j.Impact[0].Lines, []string{name, text})
	}
	return j
}

func TestASummaryStaysWithinGitHubsLimitAndSaysWhatItLeftOut(t *testing.T) {
	for text, cases := range map[string]int{"plain": 600, strings.Repeat("é*@`", 100): 25, strings.Repeat("`", 2000): 25} {
		summary := jobOf(cases, text).Markdown()
		if len(summary) > maxSummary || !utf8.ValidString(summary) {
			t.Errorf("the summary has %d bytes, valid: %v", len(summary), utf8.ValidString(summary))
		}
		_, table, _ := strings.Cut(summary, "| case |")
		table, rest, _ := strings.Cut(table, "\n\n")
		left := regexp.MustCompile(`^_Left out for size: (\d+) more failed cases`).FindStringSubmatch(rest)
		if left == nil {
			t.Fatalf("after the table comes %.100q", rest)
		}
		if n, _ := strconv.Atoi(left[1]); strings.Count(table, "\n")-1+n != cases || n == cases {
			t.Errorf("%d lines are shown and %d left out, of %d", strings.Count(table, "\n")-1, n, cases)
		}
		if !strings.Contains(rest, "### Impact") || !strings.Contains(rest, "### Run it locally") {
			t.Error("the failures pushed out what follows them")
		}
	}
}

// The right values come from the GitHub Flavored Markdown specification. A tilde here is a zero-width space.
func TestTextStaysTextInMarkdown(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{prose("<img src=x> *a* _b_ [c](d) `e` &lt; $f$ \\"), `\<img src=x\> \*a\* \_b\_ \[c\](d) \` + "`e\\`" + ` \&lt; \$f\$ \\`},
		{prose("@ann #12 :x: http://a www.b c@d.e"), "@~ann #~12 :~x: http:~//a www~.b c@~d.e"},
		{prose("# one\n\n- two"), `\# one - two`},
		{prose("1. one"), `1\. one`},
		{code("a``b\n<c>"), "``` a``b <c> ```"},
		{tableLine(code("a|b"), prose("c|d")), "| `a\\|b` | c\\|d |"},
		{fenced("sh", "```\n# a\x1b"), "````sh\n```\n# a\uFFFD\n````"},
	} {
		if got := strings.ReplaceAll(c.got, "\u200b", "~"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTextStaysTextInWorkflowCommands(t *testing.T) {
	j := &Job{Failures: []Failure{{Finding: finding.Finding{Case: "a,b::c", Finding: sim.Finding{Rule: "r", Message: "5%\n::stop-commands::x"}}}}}
	const want = "::error file=a%2Cb%3A%3Ac,line=1,title=r%3A 5%25 %3A%3Astop-commands%3A%3Ax::FAIL a,b::c  r: 5%25%0A::stop-commands::x\n"
	if got := j.Annotations(); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if got := Inert("::error::a\n \t::warning::b\nc::d ##[group]e"); got != ": :error::a\n \t: :warning::b\nc::d ## [group]e" {
		t.Errorf("got %q", got)
	}
}

func TestAnnotationsPastGitHubsLimitAreCounted(t *testing.T) {
	j := jobOf(25, "x")
	j.Broken = j.Broken[:2]
	if got := j.Annotations(); strings.Count(got, "::error ") != 10 || !strings.Contains(got, "::notice title=retick::Not annotated: 17 more") {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAStepsOwnSummaryIsAddedTo(t *testing.T) {
	step, other := filepath.Join(t.TempDir(), "step"), filepath.Join(t.TempDir(), "other.md")
	t.Setenv("GITHUB_STEP_SUMMARY", step)
	for path, want := range map[string]int{step: 2, other: 1} {
		for range 2 {
			if err := CheckSummary(path); err != nil {
				t.Fatal(err)
			}
			if err := (&Job{Title: "test"}).SaveSummary(path); err != nil {
				t.Fatal(err)
			}
		}
		if text, _ := os.ReadFile(path); strings.Count(string(text), "## ok: retick test") != want {
			t.Errorf("%s holds %q", path, text)
		}
	}
}
