package cputime

import (
	"testing"
	"time"
)

func TestWorkUsesTime(t *testing.T) {
	start := Used()
	for deadline := time.Now().Add(time.Minute); Used() <= start; {
		if time.Now().After(deadline) {
			t.Fatal("a minute of work used no time")
		}
	}
}
