package reach

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"runtime/coverage"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
)

// Code reads which blocks of the game's code have run, in a program built with -cover -covermode=atomic. The counters
// belong to the whole process, so nothing else may run between two readings.
//
// The standard library writes its coverage files but has no reader for them. This reads version 1.
type Code struct {
	// ofGame says of each package whether it is the game's, and not the harness's.
	ofGame []bool
	counts map[block]uint64
	buffer bytes.Buffer
}

type block struct{ pkg, function, index uint64 }

// NewCode returns nil if the program has no counters that can be read.
func NewCode() *Code {
	const headerSize, entriesAt = 56, 16
	var meta bytes.Buffer
	c := &Code{counts: map[block]uint64{}}
	if coverage.WriteCounters(&c.buffer) != nil || coverage.WriteMeta(&meta) != nil || !isVersionOne(c.buffer.Bytes()) || !isVersionOne(meta.Bytes()) {
		return nil
	}
	// The header is followed by each package's offset, and then by their lengths. A package lists its files by import path.
	data := meta.Bytes()
	packages := binary.LittleEndian.Uint64(data[entriesAt:])
	kit := reflect.TypeFor[sim.Game]().PkgPath() + "/"
	for i := range packages {
		from, length := binary.LittleEndian.Uint64(data[headerSize+8*i:]), binary.LittleEndian.Uint64(data[headerSize+8*(packages+i):])
		has := func(prefix string) bool { return bytes.Contains(data[from:from+length], []byte(prefix)) }
		module := strings.TrimSuffix(kit, "sim/")
		c.ofGame = append(c.ofGame, !has(module) || has(kit) || has(module+"examples/"))
	}
	return c
}

func isVersionOne(file []byte) bool {
	return len(file) > 56 && binary.LittleEndian.Uint32(file[4:]) == 1
}

// Ran returns the blocks that have run since the last call, as features with no moment.
func (c *Code) Ran() (ran []Sighting) {
	const headerSize, segmentSize = 32, 16
	if c.buffer.Reset(); coverage.WriteCounters(&c.buffer) != nil {
		return nil
	}
	segment := c.buffer.Bytes()[headerSize:]
	rest := segment[segmentSize+binary.LittleEndian.Uint32(segment[8:])+binary.LittleEndian.Uint32(segment[12:]):]
	next := func() uint64 {
		n, size := binary.Uvarint(rest)
		rest = rest[max(size, 0):]
		return n
	}
	for range binary.LittleEndian.Uint64(segment) {
		counters, b := next(), block{pkg: next(), function: next()}
		for b.index = range counters {
			if count := next(); b.pkg < uint64(len(c.ofGame)) && c.ofGame[b.pkg] && count != c.counts[b] {
				c.counts[b], ran = count, append(ran, Sighting{Feature: b.feature()})
			}
		}
	}
	return ran
}

func (b block) feature() Feature {
	return Feature{situation{note: "block-" + strconv.FormatUint(b.pkg<<40|b.function<<20|b.index, 36)}}
}
