package suite

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite struct {
		junitCounts
		Skipped int `xml:"skipped,attr"`
		// Timestamp is when the run began, in UTC, with no zone, as Ant's schema has it.
		Timestamp string      `xml:"timestamp,attr"`
		Cases     []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the results as JUnit XML, in which a known failure counts as skipped.
func (rs Results) WriteJUnit(w io.Writer, name string) error {
	var report junitReport
	var seconds float64
	named := map[string]int{}
	for _, r := range rs {
		c := r.junit(name)
		// GitLab keeps only the first of the cases that share a name, so a failure could hide behind a pass.
		if named[r.Name]++; named[r.Name] > 1 {
			c.Name = fmt.Sprintf("%s (%d)", r.Name, named[r.Name])
		}
		report.Suite.Cases = append(report.Suite.Cases, c)
		seconds += r.Seconds
	}
	report.junitCounts = junitCounts{
		Name: name, Tests: len(rs), Failures: rs.Count(Failed), Errors: rs.Count(Broken), Time: fmt.Sprintf("%.3f", seconds),
	}
	report.Suite.junitCounts, report.Suite.Skipped = report.junitCounts, rs.Count(Known)
	report.Suite.Timestamp = time.Now().Add(-time.Duration(seconds * 1e9)).UTC().Format("2006-01-02T15:04:05")
	text, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (r *Result) junit(class string) junitCase {
	c := junitCase{Name: r.Name, Class: class, Time: fmt.Sprintf("%.3f", r.Seconds)}
	switch r.Status {
	case Broken:
		c.Error = &junitNote{Message: clipped(r.Error), Type: string(Broken), Text: clipped(r.Text())}
	case Failed:
		c.Failure = &junitNote{Message: string(Failed), Type: string(Failed), Text: clipped(r.Text())}
		if len(r.Findings) > 0 {
			c.Failure.Message, c.Failure.Type = clipped(r.Findings[0].Headline()), r.Findings[0].Signature()
		}
	case Known:
		c.Skipped = &junitNote{Message: clipped(r.Summary())}
		fallthrough
	default:
		c.Output = clipped(strings.Join(append([]string{r.Summary()}, r.Warnings...), "\nwarning: "))
	}
	return c
}

// clipped keeps a mover's flood of output from costing the whole report: libxml2 refuses a text of over 10 MB.
func clipped(text string) string {
	const most = 32 << 10
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "\n(cut short)"
}
