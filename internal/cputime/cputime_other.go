//go:build !unix

// Package cputime reads the CPU time of this process. On this system it makes do with the wall clock.
package cputime

import "time"

var started = time.Now()

// Used returns the time since the process started.
func Used() time.Duration { return time.Since(started) }
