package view

import (
	"context"
	"fmt"
	"strings"

	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props"
)

// maxCorrections bounds the list, of which each line is an element of the page.
const maxCorrections = 5000

// verdict is what the page says at its top. A page that only shows variants or an audit has none.
type verdict struct {
	// Word is "ok" or "FAIL", or "not judged" if no rule ran and nothing was compared.
	Word string `json:"word"`
	// Basis says what was looked at.
	Basis string        `json:"basis"`
	Rules finding.Rules `json:"rules"`
}

// verdictOf sums up what the rules and a comparison with some other rows, either of which may be nil, made of the match.
func verdictOf(failed bool, judged *job.Verdict, compared *job.Difference, other string) *verdict {
	v := &verdict{Word: "not judged"}
	var basis []string
	if judged != nil {
		held := finding.Count(judged.Rows, "row") + " checked; " + finding.Count(judged.Count(props.Passed), "rule") + " held"
		if broken := judged.Count(props.Failed); broken > 0 {
			held += fmt.Sprintf(", %d broken", broken)
		}
		v.Rules, basis = finding.RulesOf(&judged.Report), append(basis, held)
	}
	if compared != nil && len(compared.Findings) == 0 {
		basis = append(basis, "agrees with "+other+" in "+finding.Count(compared.Compared.Rows, "row"))
	} else if compared != nil {
		basis = append(basis, "differs from "+other)
	}
	if v.Basis = strings.Join(basis, "; "); failed {
		v.Word = "FAIL"
	} else if basis != nil {
		v.Word = "ok"
	}
	return v
}

// correction is one as explain lists it, with the times that the timeline marks.
type correction struct {
	job.Correction
	Entity string `json:"entity"`
	// Seen is from when to when the server saw its reason, if that has a time.
	Seen *[2]float64 `json:"seen,omitempty"`
	// Node and Shown are where and when it is best looked at: on the client as that applied it, or else on the server.
	Node  string  `json:"node"`
	Shown float64 `json:"shown"`
}

func (p *Page) setCorrections(ctx context.Context, everyone *explain.Everyone) error {
	list, err := everyone.Corrections(ctx)
	for _, c := range list {
		shown := correction{Correction: c.Correction, Entity: c.Entity, Node: c.Applied.Node, Shown: finding.Seconds(c.Applied.Time)}
		if c.Seen != nil {
			shown.Seen = &[2]float64{finding.Seconds(c.Seen.From), finding.Seconds(c.Seen.To)}
		}
		if p.covers(c.Applied.Time) {
			p.corrections = append(p.corrections, shown)
		}
	}
	if len(p.corrections) > maxCorrections {
		p.Notes = append(p.Notes, fmt.Sprintf("Only the first %s of %s are listed: use view with --from for later ones.",
			finding.Grouped(maxCorrections), finding.Count(len(p.corrections), "correction")))
		p.corrections = p.corrections[:maxCorrections]
	}
	return err
}
