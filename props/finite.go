package props

import (
	"github.com/retick/retick/sim"
)

var finiteRule = Rule{
	Name: "finite",
	Doc:  "no NaN, infinity, panic or runaway loop",
	watch: func(tr *trial, t *track) watcher {
		return func() {
			tr.judged++
			if !t.row.Pos.IsFinite() {
				tr.fail(t.row, sim.Finding{Kind: "not a number", Message: "pos is not finite"})
			}
		}
	},
}
