package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
	"github.com/zeebo/xxh3"
)

const (
	magic        = "\x89RTS\r\n\x1a\n"
	progressSize = 16
)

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
	Hash uint64
}

func (s *seal) summary() recorder.Summary {
	summary := s.Tallies.Summary(s.Nodes, s.HeaderSize)
	summary.Unfinished = s.Unfinished
	return summary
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
	return f.replace(sealsName, append(codec.Start(magic, codec.Version), block.Bytes...))
}

func progress(chunks uint64) []byte {
	count := binary.LittleEndian.AppendUint64(nil, chunks)
	return binary.LittleEndian.AppendUint64(count, xxh3.Hash(count))
}

// parseOpenSeal reads an OPEN file. Its count is overwritten in place, within one sector, so a crash cannot tear it.
func parseOpenSeal(data []byte) (*seal, error) {
	if len(data) < progressSize || !slices.Equal(data[:progressSize], progress(binary.LittleEndian.Uint64(data))) {
		return nil, codec.Damaged("its count of chunks fails its checksum")
	}
	s, err := unpackSeal[seal](data[progressSize:])
	if err != nil {
		return nil, err
	}
	s.open, s.synced = true, binary.LittleEndian.Uint64(data)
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
		hash, err := f.hash(name)
		if err != nil {
			return nil, err
		}
		files = append(files, fileSeal{name, info.Size(), hash})
	}
	return files, nil
}

// checkFile holds a file to its seal. Unless thorough, a table's content is left to be checked as it is read.
func (f folder) checkFile(sealed fileSeal, thorough bool) error {
	info, err := f.fs.Stat(f.path(sealed.Name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return codec.Damaged("%s is missing", sealed.Name)
	case err != nil:
		return err
	case info.Size() != sealed.Size:
		return codec.Damaged("%s has %d bytes, and was sealed with %d", sealed.Name, info.Size(), sealed.Size)
	case isTable(sealed.Name) && !thorough:
		return nil
	}
	hash, err := f.hash(sealed.Name)
	if err == nil && hash != sealed.Hash {
		return codec.Damaged("%s has changed since it was sealed", sealed.Name)
	}
	return err
}
