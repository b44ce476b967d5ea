//go:build unix

// Package cputime reads the CPU time of this process, which other work on the machine hardly changes.
package cputime

import (
	"syscall"
	"time"
)

// Used returns the user and system time so far, on all threads.
func Used() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return 0
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
