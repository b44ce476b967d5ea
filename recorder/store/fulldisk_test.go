package store

import (
	"errors"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"

	"github.com/retick/retick/recorder/internal/fixture"
)

var bulky = fixture.Match{Seed: 5, Ticks: 40, Noise: 2000}

func (files image) size() (total int) {
	for _, data := range files {
		total += len(data)
	}
	return total
}

// noRoom fails each call that would add a byte.
func noRoom(_, bytes int) error {
	if bytes > 0 {
		return syscall.ENOSPC
	}
	return nil
}

// storeWithBulky has "kept", and then "bulky" from a process of its own, which may have been killed before it closed
// the store. It also returns the bytes that bulky added.
func storeWithBulky(killed bool) (image, int) {
	before := startingStore()
	fs := before.mount()
	s := must(storeOn(fs).loaded())
	must(0, record(s, "bulky", bulky))
	after := imageOf(fs)
	if must(0, s.Close()); !killed {
		after = imageOf(fs)
	}
	return after, after.size() - before.size()
}

func removeOn(d *disk, name string) error {
	s, err := storeOn(d).loaded()
	if err != nil {
		return err
	}
	return errors.Join(s.Remove(name), s.Close())
}

// wantSound checks a store, writes to it, and checks that no marker outlives the write. It returns bulky's ticks.
func wantSound(t *testing.T, files image) int {
	t.Helper()
	fs := files.mount()
	if report := must(storeOn(fs).check()); report.Faults != nil {
		t.Fatal(report.Faults)
	}
	s := must(storeOn(fs).loaded())
	ticks := ticksOf(t, s, "bulky", bulky)
	check(t, errors.Join(record(s, "next", fresh), s.Close()))
	for name := range imageOf(fs) {
		if strings.HasPrefix(name, "REMOVED") || strings.HasPrefix(name, "DROPPED") {
			t.Errorf("%s is left after a write", name)
		}
	}
	s = must(storeOn(fs).loaded())
	defer s.Close()
	wantWhole(t, s, "kept", kept)
	wantWhole(t, s, "next", fresh)
	if after := ticksOf(t, s, "bulky", bulky); after != ticks {
		t.Errorf("a write changed the removed recording from %d ticks to %d", ticks, after)
	}
	return ticks
}

func TestRemoveFreesAFullDisk(t *testing.T) {
	t.Parallel()
	for _, killed := range []bool{false, true} {
		files, added := storeWithBulky(killed)
		d := &disk{MemFS: files.mount(), fault: noRoom}
		check(t, removeOn(d, "bulky"))
		left := d.afterKill()
		if freed := files.size() - left.size(); freed < added*9/10 {
			t.Errorf("killed %v: %d bytes were freed of %d", killed, freed, added)
		}
		if wantSound(t, left) >= 0 {
			t.Errorf("killed %v: the recording is still there", killed)
		}
	}
}

func TestRemoveOnAFullDiskKeepsWhatSharesItsFiles(t *testing.T) {
	t.Parallel()
	files, _ := storeWithBulky(true) // doomed shares a table with kept, and bulky is only in the log
	d := &disk{MemFS: files.mount(), fault: noRoom}
	check(t, removeOn(d, "doomed"))
	s := must(storeOn(d.afterKill().mount()).loaded())
	defer s.Close()
	if ticksOf(t, s, "doomed", doomed) >= 0 || wantSound(t, d.afterKill()) != bulky.Ticks {
		t.Error("the wrong recording was removed")
	}
}

// With a little room the ordinary removal gets part of the way, and may stop at any of its writes.
func TestRemoveWithAnyLittleRoom(t *testing.T) {
	t.Parallel()
	files, added := storeWithBulky(false)
	for room := 0; room < 6000; room += 400 {
		left := room
		d := &disk{MemFS: files.mount(), fault: func(call, bytes int) error {
			if left -= max(bytes, 0); left < 0 {
				return noRoom(call, bytes)
			}
			return nil
		}}
		check(t, removeOn(d, "bulky"))
		if after := d.afterKill(); files.size()-after.size() < added*9/10 || wantSound(t, after) >= 0 {
			t.Errorf("with room for %d bytes, %d are left of %d", room, after.size(), files.size())
		}
	}
}

func TestACrashWhileRemovingOnAFullDisk(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(9, 9))
	for _, killed := range []bool{false, true} {
		files, _ := storeWithBulky(killed)
		for crashAt, done := 0, false; !done; crashAt++ {
			changes := crashAt
			d := &disk{MemFS: files.mount(), fault: func(call, bytes int) error {
				if bytes >= 0 {
					changes--
				}
				if changes < 0 {
					return syscall.EIO
				}
				return noRoom(call, bytes)
			}}
			err := removeOn(d, "bulky")
			done = changes >= 0
			for _, left := range []image{d.afterKill(), d.afterPowerCut(random)} {
				if ticks := wantSound(t, left); ticks >= 0 && (err == nil || ticks != bulky.Ticks) {
					t.Fatalf("a crash at change %d gave %v, and left %d ticks", crashAt, err, ticks)
				}
			}
		}
	}
}
