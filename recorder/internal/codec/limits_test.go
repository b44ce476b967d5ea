package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/fixture"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func packed(t testing.TB, head Head, raw []byte) Block {
	t.Helper()
	block, err := pack(nil, head, 0, raw)
	if err != nil {
		t.Fatal(err)
	}
	return block
}

// relabelled gives a block another head, with good checksums.
func relabelled(b Block, change func(*Head)) []byte {
	change(&b.Head)
	data := bytes.Clone(b.Bytes)
	b.put(data)
	return fixture.Mend(data, 0)
}

func TestBombsAreRefusedInLittleMemory(t *testing.T) {
	zeros := packed(t, Head{Kind: HeaderBlock}, make([]byte, 15<<20))
	// A list of a million empty players is a megabyte here, and hundreds in memory.
	field := func(name string, value []byte) []byte {
		return append(append(binary.AppendUvarint(append([]byte{byte(len(name))}, name...), uint64(len(value))), value...), 0)
	}
	players := field("Scenario", append([]byte{1}, field("Players", append(binary.AppendUvarint(nil, 1<<20), make([]byte, 1<<20)...))...))
	for want, data := range map[string][]byte{
		"past the limit":    relabelled(zeros, func(h *Head) { h.raw = 1 << 29 }),
		"does not unpack":   relabelled(zeros, func(h *Head) { h.raw = 100 }),
		"too much memory":   packed(t, Head{Kind: HeaderBlock}, players).Bytes,
		"a tick may have":   packed(t, Head{Kind: ChunkBlock, Entries: 1}, []byte{4, 4, 0, 0, 0, 0x04, 0, 0x80, 0x80, 0x80, 0x7f}).Bytes,
		"the data ends too": packed(t, Head{Kind: ChunkBlock, Entries: 1 << 31}, []byte{0, 0, 0}).Bytes,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		block, err := ParseBlock(data, Kind(data[4]), 0)
		if err == nil && block.Kind == HeaderBlock {
			_, err = UnpackHeader(block)
		} else if err == nil {
			err = new(Decoder).Decode(block, "n", func(*recorder.Entry) bool { return true })
		}
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, recorder.ErrDamaged) || !strings.Contains(err.Error(), want) || used > 8<<20 {
			t.Errorf("%d bytes took %d to give %v, want %q", len(data), used, err, want)
		}
	}
}

func TestWhatCompressesLikeABombIsPaddedAndCanBeRead(t *testing.T) {
	header := fixture.Match{}.Header()
	header.Scenario.Level.Meshes = []sim.Mesh{{Triangles: make([]geom.Triangle, 300000)}}
	block, err := PackHeader(header, 0)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := UnpackHeader(block); err != nil || len(got.Scenario.Level.Meshes[0].Triangles) != 300000 {
		t.Errorf("the header gave %v", err)
	}
	chunk := chunksOf(t, []*recorder.Entry{{Node: "n", Keyframe: make([]byte, 20<<20)}})[0]
	if _, err := ParseBlock(chunk.Bytes, ChunkBlock, 7); err != nil {
		t.Errorf("the chunk gave %v", err)
	}
}

func TestTheWriterHoldsToTheReadersLimits(t *testing.T) {
	chunker := NewChunker(&recorder.Header{Nodes: []string{"n"}}, 1, 0, nil)
	if err := chunker.Write(&recorder.Entry{Node: "n", Reads: make([]uint64, maxItems+1)}); err == nil || chunker.Flush() == nil {
		t.Error("an entry past the limits was written")
	}
}

func FuzzChunk(f *testing.F) {
	for _, block := range chunksOf(f, randomEntries(1, 7)) {
		raw, _ := block.unpack(nil)
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		c := entryCoder{coder: coder{reading: true}, last: recorder.Entry{Node: "n"}}
		c.split(raw)
		for range 4 {
			if c.entry(&c.last); c.err != nil || c.items < maxItems-1000 {
				return
			}
			// Whatever can be read can be written, and comes back the same.
			err := new(Decoder).Decode(chunksOf(t, []*recorder.Entry{&c.last})[0], "n", func(e *recorder.Entry) bool {
				if got, want := fixture.Exact(e), fixture.Exact(&c.last); got != want {
					t.Error(firstDifference(got, want))
				}
				return true
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}

func FuzzHeader(f *testing.F) {
	var w namedWriter
	w.value(reflect.ValueOf(fixture.Fill[recorder.Header](rand.New(rand.NewPCG(1, 1)), 0)).Elem())
	f.Add(w.buf)
	f.Fuzz(func(t *testing.T, raw []byte) {
		if header, err := UnpackHeader(packed(t, Head{Kind: HeaderBlock}, raw)); err == nil {
			if _, err := PackHeader(header, 0); err != nil {
				t.Errorf("a header that was read cannot be written: %v", err)
			}
		}
	})
}
