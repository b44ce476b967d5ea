package finding

import (
	"slices"

	"github.com/retick/retick/props"
)

// telling orders the statuses by how much they say of a rule that ended differently in different matches.
var telling = []props.Status{props.Off, props.Waived, props.NotChecked, props.Passed, props.Failed}

// SumRules adds up what each rule judged and passed over in several matches. It leaves the waivers out.
func SumRules(matches ...Rules) (sum Rules) {
	for _, r := range slices.Concat(matches...) {
		i := slices.IndexFunc(sum, func(s Rule) bool { return s.Rule == r.Rule })
		if i < 0 {
			i, sum = len(sum), append(sum, Rule{Rule: r.Rule})
		}
		s := &sum[i]
		if s.Rows += r.Rows; slices.Index(telling, r.Status) > slices.Index(telling, s.Status) {
			s.Status, s.Reason = r.Status, r.Reason
		}
		for _, p := range r.PassedOver {
			if k := slices.IndexFunc(s.PassedOver, func(q PassedOver) bool { return q.Reason == p.Reason }); k >= 0 {
				s.PassedOver[k].Rows += p.Rows
			} else {
				s.PassedOver = append(s.PassedOver, p)
			}
		}
	}
	return sum
}
