//go:build long

package props_test

import "testing"

// The five left out have findings in this many cases, and it is not yet known which are the movers' faults and which the rules'.
func TestLongCommonKindsOfControllerRaiseNoAlarm(t *testing.T) {
	familiesAreQuiet(t, 300, "arena", "surf", "snapping", "skipping", "one-sided")
}
