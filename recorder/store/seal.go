package store

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
)

const magic = "\x89RTS\r\n\x1a\n"

// seals is the content of SEALS. It and the types in it are stored by field name.
type seals struct {
	Recordings []*seal
	// Closed says that Files are exactly Pebble's files. Otherwise they are those of the last time that it was.
	Closed bool
	Files  []fileSeal
}

// seal says what one recording is, and what it must hold.
type seal struct {
	Name   string
	Number uint64
	// Header is the checksum of its header block.
	Header     uint64
	HeaderSize int64
	Tallies    codec.Tallies
	Unfinished bool

	// The rest is copied from the header, so that a listing need not read any level.
	Game, Revision string
	Nodes          []string
	Lean           bool
	Started        time.Time
	Labels         map[string]string

	// open marks a seal from an OPEN file, and synced is then the number of chunks known to have reached the disk.
	open   bool
	synced uint64
}

type fileSeal struct {
	Name string
	Size int64
	// Hash covers the whole file, and Tail its end, where a table has a footer that Pebble takes on trust.
	Hash, Tail uint64
}

const tailSize = 256

func (s *seal) summary() recorder.Summary {
	summary := s.Tallies.Summary(s.Nodes, s.HeaderSize)
	summary.Unfinished = s.Unfinished
	return summary
}

func (s *seal) info() Info {
	return Info{
		Name: s.Name, Game: s.Game, Revision: s.Revision, Started: s.Started, Labels: maps.Clone(s.Labels), Lean: s.Lean,
		Summary: s.summary(),
	}
}

func (s *seal) chunks() (total uint64) {
	for _, t := range s.Tallies {
		total += uint64(t.Chunks)
	}
	return total
}

func (s *seal) openName() string { return openPrefix + strconv.FormatUint(s.Number, 10) }

func (s *seal) check() error {
	if s == nil || len(s.Nodes) != len(s.Tallies) || s.Number == 0 || s.Number >= 1<<62 {
		return codec.Damaged("a seal is malformed")
	}
	return nil
}

func unpackSeal[T any](data []byte) (*T, error) {
	block, err := codec.ParseBlock(data, codec.SealBlock, 0)
	if err != nil {
		return nil, err
	}
	return codec.Unpack[T](block)
}

func parseSeals(data []byte) (*seals, error) {
	if err := codec.CheckStart(data, magic); err != nil {
		return nil, err
	}
	all, err := unpackSeal[seals](data[codec.StartSize:])
	if err != nil {
		return nil, err
	}
	for _, s := range all.Recordings {
		if err := s.check(); err != nil {
			return nil, err
		}
	}
	for _, file := range all.Files {
		if !isPebbles(file.Name) || strings.ContainsAny(file.Name, `/\`) {
			return nil, codec.Damaged("it lists the file %q", file.Name)
		}
	}
	return all, nil
}

func (f folder) readSeals() (*seals, error) {
	data, err := f.read(sealsName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, codec.Damaged("%s is missing", sealsName)
	} else if err != nil {
		return nil, err
	}
	all, err := parseSeals(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sealsName, err)
	}
	return all, nil
}

func (f folder) writeSeals(all *seals) error {
	block, err := codec.Pack(codec.SealBlock, 0, all)
	if err != nil {
		return err
	}
	version := codec.VersionFor(slices.ContainsFunc(all.Recordings, func(r *seal) bool { return r.Lean }))
	return f.replace(sealsName, append(codec.Start(magic, version), block.Bytes...))
}

func parseOpenSeal(data []byte) (*seal, error) {
	synced, err := codec.ParseCount(data)
	if err != nil {
		return nil, err
	}
	s, err := unpackSeal[seal](data[codec.CountSize:])
	if err != nil {
		return nil, err
	}
	s.open, s.synced = true, synced
	return s, s.check()
}

// readOpenSeals returns the seals of recordings that a crash left open, as many as can be read.
func (f folder) readOpenSeals(sealed []*seal) (open []*seal, err error) {
	names, err := f.list()
	for _, name := range names {
		if !strings.HasPrefix(name, openPrefix) {
			continue
		}
		var s *seal
		data, fault := f.read(name)
		if fault == nil {
			s, fault = parseOpenSeal(data)
		}
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, fault))
		} else if !slices.ContainsFunc(sealed, func(other *seal) bool { return other.Number == s.Number }) {
			open = append(open, s)
		}
	}
	return open, err
}

// sealFiles lists Pebble's files. A table never changes, so one that was sealed before is not read again.
func (f folder) sealFiles(before []fileSeal) ([]fileSeal, error) {
	names, err := f.list()
	if err != nil {
		return nil, err
	}
	var files []fileSeal
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !isPebbles(name) }) {
		if i := slices.IndexFunc(before, func(old fileSeal) bool { return old.Name == name }); i >= 0 && isTable(name) {
			files = append(files, before[i])
			continue
		}
		info, err := f.fs.Stat(f.path(name))
		if err != nil {
			return nil, err
		}
		hash, err := f.hash(name, 0)
		tail, tailErr := f.hash(name, info.Size()-tailSize)
		if err := errors.Join(err, tailErr); err != nil {
			return nil, err
		}
		files = append(files, fileSeal{name, info.Size(), hash, tail})
	}
	return files, nil
}

// checkFiles holds Pebble's files to their seals. Unless thorough, a table's blocks are left to be checked as they are
// read. After a crash only the tables can be judged, and only those that are still there.
func (s *Store) checkFiles(all *seals, thorough bool) (faults []error) {
	for _, sealed := range all.Files {
		if _, dropped := s.markers.dropped[sealed.Name]; dropped || !all.Closed && !isTable(sealed.Name) {
			continue
		}
		err := s.checkFile(sealed, thorough || !isTable(sealed.Name))
		switch missing := errors.Is(err, fs.ErrNotExist); {
		case missing && all.Closed:
			faults = append(faults, codec.Damaged("%s is missing", sealed.Name))
		case err != nil && !missing:
			faults = append(faults, err)
		}
	}
	return faults
}

func (f folder) checkFile(sealed fileSeal, whole bool) error {
	info, err := f.fs.Stat(f.path(sealed.Name))
	if err != nil {
		return err
	}
	if info.Size() != sealed.Size {
		return codec.Damaged("%s has %d bytes, and was sealed with %d", sealed.Name, info.Size(), sealed.Size)
	}
	from, want := sealed.Size-tailSize, sealed.Tail
	if whole {
		from, want = 0, sealed.Hash
	}
	hash, err := f.hash(sealed.Name, from)
	if err == nil && hash != want {
		return codec.Damaged("%s has changed since it was sealed", sealed.Name)
	}
	return err
}
