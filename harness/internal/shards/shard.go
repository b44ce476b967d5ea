// Package shards splits a test or fuzz job among machines, and joins their results.
package shards

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/internal/child"
)

const maxShards = 10000

// Shard is the flag --shard I/N: the I-th of N parts of the work, counting from one. The zero value is all of it.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Work is the same for the shards of one job, and differs between jobs.
	Work string `json:"work"`
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type implements the interface of a flag.
func (*Shard) Type() string { return "I/N" }

// Set reads I/N.
func (s *Shard) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(first)
	count, errCount := strconv.Atoi(second)
	if errIndex != nil || errCount != nil || index < 1 || index > count || count > maxShards {
		return fmt.Errorf("want I/N, such as 2/4, with I from 1 to N and N at most %d", maxShards)
	}
	s.Index, s.Count = index, count
	return nil
}

// Has reports whether the i-th item of the work, counting from zero, belongs to this Shard.
func (s Shard) Has(i int) bool { return s.Count == 0 || i%s.Count == s.Index-1 }

// Label is the part of a result by which merge knows it.
type Label struct {
	Command string `json:"command"`
	Shard   Shard  `json:"shard"`
}

// Label labels a result. The parts are all that the job's shards must agree on.
func (s Shard) Label(command string, parts ...string) Label {
	if s.Count == 0 {
		s = Shard{Index: 1, Count: 1}
	}
	s.Work = fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%q %q", command, parts)))
	return Label{Command: command, Shard: s}
}

// CheckedOut returns the commit of the working folder, or "" if there is none. It stands in for the revision of a
// program that has no stamp, such as one that go run built, and for that of a mover.
func CheckedOut(ctx context.Context) string {
	hash, err := child.Command(ctx, "git", "rev-parse", "HEAD").Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(hash))
}
