package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cockroachdb/pebble"
	"github.com/retick/retick/recorder/internal/codec"
)

func numberKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

func kindKey(number uint64, kind codec.Kind) []byte { return append(numberKey(number), byte(kind)) }

func nodeKey(number uint64, node int) []byte {
	return binary.BigEndian.AppendUint16(kindKey(number, codec.ChunkBlock), uint16(node))
}

func chunkKey(number uint64, node int, start time.Duration, seq uint32) []byte {
	key := binary.BigEndian.AppendUint64(nodeKey(number, node), uint64(start)^1<<63)
	return binary.BigEndian.AppendUint32(key, seq)
}

const pebbleFormat = pebble.FormatVirtualSSTables

// database is an open Pebble, behind a guard.
type database struct {
	db       *pebble.DB
	guard    *guard
	writable bool
}

func openDatabase(f folder, writable bool, tripped func()) (*database, error) {
	d := &database{guard: &guard{FS: f.fs, tripped: tripped}, writable: writable}
	opts := &pebble.Options{
		FS: d.guard, Logger: d.guard, ReadOnly: !writable,
		EventListener:      &pebble.EventListener{BackgroundError: d.guard.trip},
		FormatMajorVersion: pebbleFormat,
		// Blocks are compressed already, and salvage can pick them out of a table that holds them as they are.
		Levels: []pebble.LevelOptions{{Compression: pebble.NoCompression, TargetFileSize: 16 << 20}},
		// A write that waited for a compaction that cannot succeed would wait for ever.
		L0StopWritesThreshold: 1 << 30,
	}
	err := d.do(func() (err error) {
		d.db, err = pebble.Open(f.dir, opts)
		return err
	})
	if err != nil {
		if d.db != nil {
			_ = d.close() // it would only repeat err
		}
		return nil, err
	}
	return d, nil
}

// do calls on Pebble. An error that the guard met comes first, and any of Pebble's own means damage.
func (d *database) do(call func() error) error {
	if err := d.guard.err(); err != nil {
		return err
	}
	err := unpanicked(call)
	if fault := d.guard.err(); fault != nil {
		return fault
	}
	if err != nil {
		return codec.Damaged("%w", err)
	}
	return nil
}

func unpanicked(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("pebble: %v", cause)
		}
	}()
	return call()
}

func (d *database) close() error {
	err := unpanicked(d.db.Close)
	if fault := d.guard.err(); fault != nil {
		return fault
	}
	return err
}

func (d *database) set(key, value []byte) error {
	return d.do(func() error { return d.db.Set(key, value, pebble.NoSync) })
}

func (d *database) sync() error { return d.do(func() error { return d.db.LogData(nil, pebble.Sync) }) }

// flush moves all that is in the log into tables.
func (d *database) flush() error { return d.do(d.db.Flush) }

func (d *database) iterate(from, to []byte, use func(*pebble.Iterator)) error {
	return d.do(func() (err error) {
		it, err := d.db.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, it.Close()) }()
		use(it)
		return nil
	})
}

// fetchSize is about how much is read at a time. No iterator outlives a fetch, so the store can close under a scan.
const fetchSize = 128 << 10

// fetch returns the first values from one key up to another, and the key to go on from, or nil.
func (d *database) fetch(from, to []byte) (values [][]byte, next []byte, err error) {
	err = d.iterate(from, to, func(it *pebble.Iterator) {
		size := 0
		for it.First(); it.Valid() && size < fetchSize; it.Next() {
			values = append(values, bytes.Clone(it.Value()))
			size += len(it.Value())
		}
		if it.Valid() {
			next = bytes.Clone(it.Key())
		}
	})
	return values, next, err
}

// seek returns the key of the last of a node's first chunks that starts with a keyframe at or before a time, or else
// a key before them all.
func (d *database) seek(number uint64, node int, chunks uint32, t time.Duration) ([]byte, error) {
	found := nodeKey(number, node)
	err := d.iterate(nodeKey(number, node), chunkKey(number, node, t, chunks), func(it *pebble.Iterator) {
		for it.Last(); it.Valid(); it.Prev() {
			if head, err := codec.ParseHead(it.Value()); err != nil || head.Keyframe && head.Seq < chunks {
				found = bytes.Clone(it.Key())
				return
			}
		}
	})
	return found, err
}

// discard deletes the recordings numbered from one number up to another, and frees their space. Unless forced, it does
// nothing where it finds no key.
func (d *database) discard(from, to uint64, force bool) error {
	start, end, held := numberKey(from), numberKey(to), false
	if err := d.iterate(start, end, func(it *pebble.Iterator) { held = it.First() }); err != nil || !held && !force {
		return err
	}
	if err := d.do(func() error { return d.db.DeleteRange(start, end, pebble.Sync) }); err != nil {
		return err
	}
	return d.do(func() error { return d.db.Compact(start, end, false) })
}

// sweep discards what belongs to no seal: the remains of an import or a removal that a crash cut short. Dropped
// tables show no keys, and leave Pebble's manifest only if it is forced.
func (d *database) sweep(sealed []*seal, force bool) error {
	numbers := []uint64{1<<64 - 1}
	for _, s := range sealed {
		numbers = append(numbers, s.Number)
	}
	slices.Sort(numbers)
	from := uint64(1)
	for _, number := range numbers {
		if from < number {
			if err := d.discard(from, number, force); err != nil {
				return err
			}
		}
		from = number + 1
	}
	return nil
}

// tally checks each chunk of a recording, and adds them up.
func (d *database) tally(s *seal) (codec.Tallies, error) {
	tallies := make(codec.Tallies, len(s.Nodes))
	var fault error
	err := d.iterate(nodeKey(s.Number, 0), nodeKey(s.Number, codec.MaxNodes), func(it *pebble.Iterator) {
		for it.First(); it.Valid() && fault == nil; it.Next() {
			var block codec.Block
			if block, fault = codec.ParseBlock(it.Value(), codec.ChunkBlock, s.Header); fault == nil {
				fault = tallies.Add(block)
			}
		}
	})
	return tallies, errors.Join(err, fault)
}

func (d *database) header(s *seal) (codec.Block, error) {
	values, _, err := d.fetch(kindKey(s.Number, codec.HeaderBlock), kindKey(s.Number, codec.HeaderBlock+1))
	if err != nil {
		return codec.Block{}, err
	}
	if len(values) != 1 {
		return codec.Block{}, codec.Damaged("its header is missing")
	}
	block, err := codec.ParseBlock(values[0], codec.HeaderBlock, s.Number)
	if err == nil && block.Sum() != s.Header {
		err = codec.Damaged("its header is not the one that was sealed")
	}
	return block, err
}

// verify holds a recording to its seal.
func (d *database) verify(s *seal) error {
	if _, err := d.header(s); err != nil {
		return err
	}
	tallies, err := d.tally(s)
	if err == nil && !slices.Equal(tallies, s.Tallies) {
		return codec.Damaged("its chunks are not those that were sealed")
	}
	return err
}
