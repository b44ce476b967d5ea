package suite

import (
	"bytes"
	"encoding/xml"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/sim"
)

func TestJUnitStaysValidWhateverTheNames(t *testing.T) {
	const name = "a<b>&\"c\"]]>\x00\x1b\xff"
	results := Results{
		{Name: name, Case: name, Status: Failed, Findings: finding.Of(name, name, sim.Finding{Rule: name, Message: name})},
		{Name: name, Status: Broken, Error: name},
		{Name: name, Status: Known, Notes: []string{name}},
	}
	var text bytes.Buffer
	if err := results.WriteJUnit(&text, name); err != nil {
		t.Fatal(err)
	}
	var report junitReport
	if err := xml.Unmarshal(text.Bytes(), &report); err != nil {
		t.Fatal(err)
	}
	cases := report.Suite.Cases
	if report.Tests != 3 || !strings.HasPrefix(cases[0].Name, `a<b>&"c"]]>`) || cases[0].Failure == nil || cases[1].Error == nil || cases[2].Skipped == nil {
		t.Errorf("read back %+v", report)
	}
}

func TestJUnitAsCIServersTakeIt(t *testing.T) {
	results := Results{
		{Name: "a", Status: Passed},
		{Name: "a", Status: Failed},
		{Name: "b", Status: Broken, Error: strings.Repeat("é", 1<<20)},
		{Name: "c", Status: Known, Warnings: []string{"a gap"}},
	}
	var text bytes.Buffer
	var report junitReport
	if err := errors.Join(results.WriteJUnit(&text, "retick"), xml.Unmarshal(text.Bytes(), &report)); err != nil {
		t.Fatal(err)
	}
	cases := report.Suite.Cases
	if cases[0].Name == cases[1].Name || report.Failures != 1 || cases[1].Failure == nil {
		t.Errorf("a failure is hidden: %+v", cases[:2])
	}
	if _, err := time.Parse("2006-01-02T15:04:05", report.Suite.Timestamp); err != nil || cases[2].Error.Type == "" {
		t.Errorf("the timestamp gives %v, and the error's type is %q", err, cases[2].Error.Type)
	}
	if text.Len() > 1<<17 || !strings.Contains(cases[3].Output, "a gap") {
		t.Errorf("the report has %d bytes, and the known failure's output is %q", text.Len(), cases[3].Output)
	}
}
