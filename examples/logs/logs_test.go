// Package logs is a corpus of one case: a log in Unity's units, beside the scenario that gives its level.
package logs

import (
	"testing"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/sim/reference"
)

// Nothing is simulated: the reference game only lends the names of its settings, which declare the logged game's limits.
func TestLogs(t *testing.T) { harness.Test(t, reference.Game(), ".") }
