package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

const maxShards = 10000

// shard is the flag --shard I/N: the I-th of N parts of the work, counting from one. The zero value is all of it.
type shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Work is the same for the shards of one job, and differs between jobs.
	Work string `json:"work"`
}

func (s *shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (*shard) Type() string { return "I/N" }

func (s *shard) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(first)
	count, errCount := strconv.Atoi(second)
	if errIndex != nil || errCount != nil || index < 1 || index > count || count > maxShards {
		return fmt.Errorf("want I/N, such as 2/4, with I from 1 to N and N at most %d", maxShards)
	}
	s.Index, s.Count = index, count
	return nil
}

// has reports whether the i-th item of the work, counting from zero, belongs to this shard.
func (s shard) has(i int) bool { return s.Count == 0 || i%s.Count == s.Index-1 }

// sharded is embedded in a result that merge can join.
type sharded struct {
	Command string `json:"command"`
	Shard   shard  `json:"shard"`
}

// sharded labels a result. The parts are all that the job's shards must agree on, beside the game and the overrides.
func (a *app) sharded(command string, s shard, parts ...string) sharded {
	if s.Count == 0 {
		s = shard{Index: 1, Count: 1}
	}
	job := fmt.Sprintf("%q %q %q %q %q", command, a.Game.Name, a.version().Revision, a.sets, parts)
	s.Work = fmt.Sprintf("%016x", xxh3.HashString(job))
	return sharded{Command: command, Shard: s}
}
