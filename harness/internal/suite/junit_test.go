package suite

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"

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
