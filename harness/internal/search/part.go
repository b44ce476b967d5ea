package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/props/fuzz"
)

// Part is a group as it was before any was joined to another, with all that merge needs to join those of several shards.
// The first of its Seen is the one that its case was shrunk for.
type Part struct {
	Group
	Finding finding.Finding `json:"finding"`
	// Shows and Bare are those of [fuzz.Part].
	Shows []Seen `json:"shows,omitempty"`
	Bare  string `json:"bare,omitempty"`
	// See is the command that shows the finding once its scenario is saved, with [AnyFile] for the path.
	See string `json:"see"`
}

// AnyFile stands for the path of a scenario that is yet to be saved.
const AnyFile = "FILE"

// AddPart is to a part what [Result.AddGroup] is to a group.
func (r *Result) AddPart(p *fuzz.Part, shown finding.Finding, text []byte, see string) {
	part := Part{Group: groupOf(&p.Group, shown.Case, text), Finding: shown, Shows: seenOf(p.Shows), Bare: p.Bare, See: see}
	for i := range part.Seen {
		part.Seen[i].Cases = p.SeenIn[i]
	}
	r.Parts = append(r.Parts, part)
}

func (p *Part) forGrouping() grouping.Part {
	part := grouping.Part{Case: p.Case, Finding: p.Finding.Finding, Bare: p.Bare, Unrepeatable: p.Unrepeatable}
	for _, s := range p.Seen {
		part.Seen = append(part.Seen, grouping.Seen{Finding: s.finding(), Cases: s.Cases})
	}
	for _, s := range p.Shows {
		part.Shows = append(part.Shows, s.finding())
	}
	return part
}

// keepFrom takes over what an earlier attempt at the same shard found in cases that this one has not got to.
func (r *Result) keepFrom(earlier *Result) {
	if earlier.Played() <= r.Played() {
		return
	}
	seen := map[string]bool{}
	for _, p := range r.Parts {
		for _, s := range p.Seen {
			seen[s.Signature] = true
		}
	}
	for _, p := range earlier.Parts {
		if slices.ContainsFunc(p.Seen, func(s Seen) bool { return !seen[s.Signature] }) {
			r.Parts = append(r.Parts, p)
		}
	}
}

// caseNumbers is one line of JSON, however many there are.
type caseNumbers []int

func (c caseNumbers) MarshalText() ([]byte, error) {
	return []byte(strings.Trim(fmt.Sprint([]int(c)), "[]")), nil
}

func (c *caseNumbers) UnmarshalText(text []byte) error {
	for word := range strings.FieldsSeq(string(text)) {
		n, err := strconv.Atoi(word)
		if err != nil {
			return fmt.Errorf("%.20q is not the number of a case", word)
		}
		*c = append(*c, n)
	}
	return nil
}
