package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"

	"github.com/cockroachdb/pebble/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/sstable"
	"github.com/cockroachdb/pebble/vfs"
)

// Pebble deletes by writing, so it can't free a full disk. This file removes recordings without writing a byte: an
// empty file, whose name says it all, marks each recording and each table that has gone. The next writer makes the same
// changes in the seals and in Pebble, and takes the markers away.

const (
	removedMarker = "REMOVED-%d"    // a recording's number
	droppedMarker = "DROPPED-%d-%s" // a table's size and name
)

func isDiskFull(err error) bool {
	const windowsDiskFull = syscall.Errno(112)
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		runtime.GOOS == "windows" && errors.Is(err, windowsDiskFull)
}

// markers is what a folder's marker files say.
type markers struct {
	files   []string
	removed []uint64
	// dropped gives the size that each table had.
	dropped map[string]int64
}

func (f folder) readMarkers() (markers, error) {
	names, err := f.list()
	m := markers{dropped: map[string]int64{}}
	for _, name := range names {
		var number uint64
		var size int64
		var table string
		if _, err := fmt.Sscanf(name, removedMarker, &number); err == nil {
			m.files, m.removed = append(m.files, name), append(m.removed, number)
		} else if _, err := fmt.Sscanf(name, droppedMarker, &size, &table); err == nil && isTable(table) {
			m.files, m.dropped[table] = append(m.files, name), size
		}
	}
	return m, err
}

// kept takes the removed recordings out of a list.
func (m markers) kept(recordings []*seal) []*seal {
	return slices.DeleteFunc(recordings, func(r *seal) bool { return slices.Contains(m.removed, r.Number) })
}

func (f folder) mark(name string) error {
	file, err := f.fs.Create(f.path(name))
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if err != nil {
		return err
	}
	return f.sync()
}

// removeMarkers is called once the seals and Pebble hold nothing that the markers speak of.
func (s *Store) removeMarkers() error {
	for _, name := range s.markers.files {
		if err := s.remove(name); err != nil {
			return err
		}
	}
	s.markers = markers{}
	return nil
}

// removeWithoutRoom takes over from a removal that the disk had no room for, and which has halted the store.
func (s *Store) removeWithoutRoom(doomed []*seal) error {
	for _, r := range doomed {
		if err := s.mark(fmt.Sprintf(removedMarker, r.Number)); err != nil {
			return err
		}
	}
	s.err = nil
	for _, step := range []func() error{s.load, s.dropLogs, s.dropTables, s.closeDatabase, s.load} {
		if err := step(); err != nil {
			return s.halt(err)
		}
	}
	return nil
}

// dropLogs deletes Pebble's logs, if the tables alone hold every recording whole.
func (s *Store) dropLogs() error {
	names, err := s.list()
	logs := slices.DeleteFunc(names, func(name string) bool { return !isLog(name) })
	if err = errors.Join(err, s.closeDatabase()); err != nil || len(logs) == 0 {
		return err
	}
	d, err := openDatabase(folder{pebbleView{s.fs, s.markers.dropped, logs}, s.dir}, false, func() {})
	if err != nil {
		return err
	}
	needed := slices.ContainsFunc(s.seals.Recordings, func(r *seal) bool { return d.verify(r) != nil })
	if err := d.close(); err != nil || needed {
		return err
	}
	// The oldest goes first, so that a crash never leaves keys without their later deletion.
	for _, name := range logs {
		if err := s.remove(name); err != nil {
			return err
		}
	}
	return nil
}

// dropTables deletes the tables that hold no part of any recording.
func (s *Store) dropTables() error {
	if err := s.checkBeforeWriting(); err != nil {
		return err
	}
	needed, err := s.neededTables()
	if err != nil {
		return err
	}
	names, err := s.list()
	if err != nil {
		return err
	}
	for _, name := range names {
		if !isTable(name) || needed[name] {
			continue
		}
		info, err := s.fs.Stat(s.path(name))
		if err == nil {
			err = s.mark(fmt.Sprintf(droppedMarker, info.Size(), name))
		}
		if err == nil {
			err = s.remove(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// neededTables names the tables whose range of keys takes in a recording.
func (s *Store) neededTables() (map[string]bool, error) {
	d, err := s.openForReading()
	if err != nil {
		return nil, err
	}
	levels, err := d.db.SSTables()
	needed := map[string]bool{}
	for _, table := range slices.Concat(levels...) {
		first, last := binary.BigEndian.Uint64(table.Smallest.UserKey), binary.BigEndian.Uint64(table.Largest.UserKey)
		if slices.ContainsFunc(s.seals.Recordings, func(r *seal) bool { return first <= r.Number && r.Number <= last }) {
			needed[table.FileNum.String()+".sst"] = true
		}
	}
	// Windows deletes only files that are closed.
	return needed, errors.Join(err, s.closeDatabase())
}

// pebbleView is the folder as Pebble must see it. Its manifest still lists the dropped tables, and it refuses to open
// without them, so each seems to be there at its old size, and to be empty when read.
type pebbleView struct {
	vfs.FS
	dropped map[string]int64
	hidden  []string
}

func (v pebbleView) List(dir string) ([]string, error) {
	names, err := v.FS.List(dir)
	for table := range v.dropped {
		if !slices.Contains(names, table) {
			names = append(names, table)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(v.hidden, name) }), err
}

func (v pebbleView) Stat(path string) (os.FileInfo, error) {
	size, dropped := v.dropped[v.PathBase(path)]
	if !dropped {
		return v.FS.Stat(path)
	}
	info, err := vfs.NewMemFile(nil).Stat()
	return resized{info, size}, err
}

func (v pebbleView) Open(path string, options ...vfs.OpenOption) (vfs.File, error) {
	if _, dropped := v.dropped[v.PathBase(path)]; !dropped {
		return v.FS.Open(path, options...)
	}
	memory := vfs.NewMem()
	file, err := memory.Create("empty")
	if err == nil {
		format := sstable.WriterOptions{TableFormat: pebbleFormat.MaxTableFormat()}
		err = sstable.NewWriter(objstorageprovider.NewFileWritable(file), format).Close()
	}
	if err != nil {
		return nil, err
	}
	return memory.Open("empty")
}

type resized struct {
	os.FileInfo
	size int64
}

func (r resized) Size() int64 { return r.size }
