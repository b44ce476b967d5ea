package profile_test

import (
	"testing"

	"github.com/retick/retick/props/profile"
	"github.com/retick/retick/sim"
)

func TestAWaiverAcceptsOnlyTheSuspectOfItsRuleAndCircumstance(t *testing.T) {
	p := profile.Profile{Waivers: []sim.Waiver{{Rule: "jump", Kind: "no jump", When: []string{"after-landing"}, UpTo: 90}}}
	for kind, want := range map[string]bool{"jump lost on landing": true, "jump in the air": false, "fast diagonals": false, "compass": false} {
		if got := p.Waives(profile.Suspect{Kind: kind}); got != want {
			t.Errorf("%s: got %v", kind, got)
		}
	}
}
