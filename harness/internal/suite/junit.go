package suite

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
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
		Skipped int         `xml:"skipped,attr"`
		Cases   []junitCase `xml:"testcase"`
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
	for _, r := range rs {
		report.Suite.Cases = append(report.Suite.Cases, r.junit(name))
		seconds += r.Seconds
	}
	report.junitCounts = junitCounts{
		Name: name, Tests: len(rs), Failures: rs.Count(Failed), Errors: rs.Count(Broken), Time: fmt.Sprintf("%.3f", seconds),
	}
	report.Suite.junitCounts, report.Suite.Skipped = report.junitCounts, rs.Count(Known)
	text, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (r *Result) junit(class string) junitCase {
	c := junitCase{Name: r.Name, Class: class, Time: fmt.Sprintf("%.3f", r.Seconds)}
	switch {
	case r.Status == Broken:
		c.Error = &junitNote{Message: r.Error, Text: r.Text()}
	case r.Status == Known:
		c.Skipped = &junitNote{Message: r.Summary()}
	case len(r.Findings) > 0:
		c.Failure = &junitNote{Message: r.Findings[0].Headline(), Type: r.Findings[0].Signature(), Text: r.Text()}
	default:
		c.Output = strings.Join(append([]string{r.Summary()}, r.Warnings...), "\nwarning: ")
	}
	return c
}
