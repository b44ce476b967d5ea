package rtk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
	"github.com/retick/retick/recorder/internal/fixture"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func bytesOf(m fixture.Match) []byte {
	var file bytes.Buffer
	w := must(NewWriter(&file, m.Header()))
	must(m.Play(w))
	must(0, w.Commit())
	return file.Bytes()
}

func read(data []byte) (*File, error) { return Read(bytes.NewReader(data), int64(len(data)), "m.rtk") }

// readWhole reads a file as a replay would, without Verify.
func readWhole(m fixture.Match, data []byte) error {
	f, err := read(data)
	if err == nil {
		_, err = m.Within(f)
	}
	return err
}

func TestAFileHoldsItsMatch(t *testing.T) {
	m := fixture.Match{Ticks: 100, Noise: 20000} // large enough for chunks that end by size
	f := must(OpenFS(fstest.MapFS{"m.rtk": {Data: bytesOf(m)}}, "m.rtk"))
	if ticks, err := m.Within(f); ticks != m.Ticks || err != nil || f.Verify() != nil {
		t.Fatalf("%d ticks: %v, %v", ticks, err, f.Verify())
	}
	if got := f.Summary().Total(); got != (recorder.NodeSummary{Ticks: 200, To: 100 * fixture.Step}) {
		t.Errorf("the summary is %+v", got)
	}
	for _, err := range f.Scan("nobody", 0) {
		if err == nil {
			t.Error("a node that was not recorded has entries")
		}
	}
}

type countingReader struct {
	io.ReaderAt
	reads int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.reads++
	return r.ReaderAt.ReadAt(p, offset)
}

func TestSeekingFindsTheLastKeyframeInAFewReadsWithABoundedIndex(t *testing.T) {
	m := fixture.Match{Ticks: 3 * 2500, Keyframes: 3}
	data := bytesOf(m)
	counter := &countingReader{ReaderAt: bytes.NewReader(data)}
	f := must(Read(counter, int64(len(data)), "m.rtk"))
	if marks := len(f.index.Nodes[0].Marks); marks > maxMarks || marks < maxMarks/2 {
		t.Errorf("the index has %d marks", marks)
	}
	for tick := -7; tick < m.Ticks+50; tick += 7 {
		for _, nudge := range []time.Duration{-1, 0} {
			from := time.Duration(tick)*fixture.Step + nudge
			counter.reads = 0
			for e, err := range f.Scan("a", from) {
				want := min(max(int64(from/fixture.Step), 0), int64(m.Ticks-1)) / 3 * 3
				if err != nil || e.Frame.Tick != want || counter.reads > 20 {
					t.Fatalf("from %v, %d reads gave %+v, not tick %d: %v", from, counter.reads, e, want, err)
				}
				break
			}
		}
	}
}

func TestEveryFlippedBitAndEveryCutIsDetected(t *testing.T) {
	m := fixture.Match{Ticks: 6, Keyframes: 3}
	data := bytesOf(m)
	for bit := range 8 * len(data) {
		data[bit/8] ^= 1 << (bit % 8)
		if err := readWhole(m, data); !errors.Is(err, recorder.ErrDamaged) {
			t.Fatalf("with bit %d of byte %d flipped: %v", bit%8, bit/8, err)
		}
		data[bit/8] ^= 1 << (bit % 8)
	}
	for size := range data {
		if _, err := read(data[:size]); !errors.Is(err, recorder.ErrDamaged) {
			t.Fatalf("cut to %d bytes: %v", size, err)
		}
	}
	if _, err := read(append(data, data[len(data)-footerSize:]...)); !errors.Is(err, recorder.ErrDamaged) {
		t.Errorf("with bytes added: %v", err)
	}
}

func TestWholeBlocksCannotBeSwapped(t *testing.T) {
	m := fixture.Match{Ticks: 9, Keyframes: 3}
	data, other := bytesOf(m), bytesOf(fixture.Match{Ticks: 9, Keyframes: 3, Seed: 1})
	blocks := func(file []byte) (all [][]byte) {
		for _, piece := range codec.Carve(bytes.NewReader(file), int64(len(file))) {
			all = append(all, must(piece.Load()).Bytes)
		}
		return all
	}
	own := blocks(data)
	reordered := slices.Concat(data[:headerOffset], own[0], own[3], own[2], own[1], slices.Concat(own[4:]...), data[len(data)-footerSize:])
	foreign := bytes.Replace(data, own[1], blocks(other)[1], 1)
	for name, changed := range map[string][]byte{"reordered": reordered, "foreign": foreign} {
		if err := readWhole(m, changed); !errors.Is(err, recorder.ErrDamaged) {
			t.Errorf("with a %s block: %v", name, err)
		}
	}
}

func TestANewerFormatIsRefusedByName(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "new.rtk"), bytesOf(fixture.Match{Ticks: 1})
	copy(data, codec.Start(magic, codec.Version+1))
	must(0, os.WriteFile(path, data, 0o666))
	_, salvageErr := Salvage(path, nil)
	for _, err := range []error{Check(path), salvageErr} {
		if !errors.Is(err, recorder.ErrNewerFormat) || !strings.Contains(err.Error(), "format version 3") {
			t.Errorf("got %v", err)
		}
	}
}

func TestSalvageLosesOnlyTheStretchThatWasHit(t *testing.T) {
	m, path := fixture.Match{Ticks: 100}, filepath.Join(t.TempDir(), "hit.rtk")
	data := bytesOf(m)
	first := int(must(read(data)).first)
	for at := 0; at < len(data); at += 41 {
		flipped := bytes.Clone(data)
		flipped[at] ^= 4
		for how, damaged := range map[string][]byte{"flipped": flipped, "holed": slices.Delete(bytes.Clone(data), at, at+1), "cut": data[:at]} {
			must(0, os.WriteFile(path, damaged, 0o666))
			summary, err := Salvage(path, func(rec recorder.Recording) error { _, err := m.Within(rec); return err })
			switch {
			case at < first && errors.Is(err, recorder.ErrDamaged) && (at >= headerOffset || how == "cut"):
			case err != nil:
				t.Fatalf("%s at byte %d: %v", how, at, err)
			case how == "cut" && !summary.Unfinished && at < len(data)-footerSize, how != "cut" && summary.Total().Ticks < 200-20:
				t.Fatalf("%s at byte %d, there is left %+v", how, at, summary)
			}
		}
	}
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	m, dir := fixture.Match{Ticks: 50}, t.TempDir()
	path := filepath.Join(dir, "m.rtk")
	must(0, Export(path, m, Options{}))
	first := must(os.ReadFile(path))
	if err := Export(path, m, Options{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second export gave %v", err)
	}
	data := bytesOf(m)
	data[len(data)/2]++
	if err := Export(path, must(read(data)), Options{Force: true}); !errors.Is(err, recorder.ErrDamaged) {
		t.Errorf("an export of a damaged file gave %v", err)
	}
	if left := must(os.ReadDir(dir)); len(left) != 1 || !bytes.Equal(must(os.ReadFile(path)), first) {
		t.Errorf("failed exports changed the folder: %v", left)
	}
}

func TestAWriterRefusesEntriesThatCouldNotBeFoundAgain(t *testing.T) {
	m := fixture.Match{Ticks: 5}
	for want, second := range map[string]*recorder.Entry{"no such node": m.Entry("b", 3), "before the last": m.Entry("a", 1)} {
		w := must(NewWriter(io.Discard, m.Header()))
		must(0, w.Write(m.Entry("a", 2)))
		if err := w.Write(second); err == nil || !strings.Contains(err.Error(), want) || w.Commit() == nil {
			t.Errorf("got %v, want %q and no commit", err, want)
		}
	}
}

// dyingFile keeps what was synced apart from what was only written, and fails from some call on.
type dyingFile struct {
	written, synced []byte
	calls           int
}

func (f *dyingFile) call() error {
	if f.calls--; f.calls < 0 {
		return syscall.EIO
	}
	return nil
}

func (f *dyingFile) Write(p []byte) (int, error) {
	if err := f.call(); err != nil {
		f.written = append(f.written, p[:len(p)/2]...)
		return len(p) / 2, err
	}
	f.written = append(f.written, p...)
	return len(p), nil
}

func (f *dyingFile) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.call(); err != nil {
		return 0, err
	}
	return copy(f.written[offset:], p), nil
}

func (f *dyingFile) Sync() error {
	err := f.call()
	if err == nil {
		f.synced = bytes.Clone(f.written)
	}
	return err
}

func (f *dyingFile) Close() error { return nil }

// afterPowerCut keeps some of what was not synced, and rubbish after it.
func (f *dyingFile) afterPowerCut(random *rand.Rand) []byte {
	left := bytes.Clone(f.written[:len(f.synced)+random.IntN(len(f.written)-len(f.synced)+1)])
	if random.IntN(2) == 0 {
		copy(left, f.synced)
	}
	return append(left, make([]byte, random.IntN(len(f.written)-len(left)+1))...)
}

func TestAFileWrittenInPlaceOutlastsACrashAtEveryCall(t *testing.T) {
	m, random := fixture.Match{Ticks: 200}, rand.New(rand.NewPCG(1, 1))
	for calls := 2; ; calls++ {
		file, flushed := &dyingFile{calls: calls}, 0
		w := must(begin(file, m.Header()))
		_, err := m.Play(recorder.SinkFunc(func(e *recorder.Entry) error {
			if err := w.Write(e); err != nil || e.Node != "a" || e.Frame.Tick%14 != 13 {
				return err
			}
			if err := w.Flush(); err != nil {
				return err
			}
			flushed = int(e.Frame.Tick) + 1
			return nil
		}))
		if commitErr := w.Commit(); (commitErr == nil) != (file.calls >= 0) || err != nil && commitErr == nil {
			t.Fatalf("failing call %d gave %v, then %v", calls, err, commitErr)
		}
		for _, left := range [][]byte{file.written, file.synced, file.afterPowerCut(random)} {
			f := must(read(left))
			if ticks, err := m.Within(f); err != nil || ticks < flushed || !f.Summary().Unfinished && ticks < m.Ticks {
				t.Fatalf("after call %d, %d ticks are left of %d flushed: %v", calls, ticks, flushed, err)
			}
		}
		if file.calls >= 0 {
			return
		}
		// What is known to have reached the disk can no more be cut or changed unseen than a finished file.
		if reached := must(codec.ParseCount(file.written[codec.StartSize:])); reached > headerOffset {
			_, cut := read(file.written[:reached-1])
			file.written[reached-1]++
			if _, changed := read(file.written); !errors.Is(cut, recorder.ErrDamaged) || !errors.Is(changed, recorder.ErrDamaged) {
				t.Fatalf("after call %d, a cut gives %v and a change %v", calls, cut, changed)
			}
		}
	}
}

// FuzzRead mends the checksums that the fuzzer breaks, or it would never get past them.
func FuzzRead(f *testing.F) {
	f.Add(bytesOf(fixture.Match{Ticks: 4, Keyframes: 2}))
	f.Fuzz(func(_ *testing.T, data []byte) {
		data = fixture.Mend(data, headerOffset)
		if file, err := read(data); err == nil {
			_, _ = file.Verify(), codec.ReadAll(file)
			_, _ = codec.Copy(recorder.SinkFunc(func(*recorder.Entry) error { return nil }), file, time.Second/8, 0)
		}
		if remains, err := gather(codec.Carve(bytes.NewReader(data), int64(len(data)))); err == nil {
			_ = codec.ReadAll(remains)
		}
	})
}
