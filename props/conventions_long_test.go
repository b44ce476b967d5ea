//go:build long

package props_test

import "testing"

func TestLongCommonKindsOfControllerRaiseNoAlarm(t *testing.T) { familiesAreQuiet(t, 300) }
