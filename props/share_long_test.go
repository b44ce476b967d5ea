//go:build long

package props_test

import "testing"

func TestLongEveryRuleJudgesNearlyEveryRow(t *testing.T) { judgesNearlyAll(t, 2000) }
