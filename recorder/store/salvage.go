package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/retick/retick/recorder/internal/codec"
)

// Salvage copies all that is left in a damaged store into another, and changes nothing in the first. It does without
// Pebble, and picks the blocks straight out of its tables and logs. After each lost chunk a recording goes on from its
// next keyframe. If the seals are lost too, recordings that were removed may come back.
func Salvage(dir string, into *Store) (*Report, error) { return newStore(dir).salvage(into) }

func (s *Store) salvage(into *Store) (*Report, error) {
	defer s.Close()
	var damage, report Report
	if err := s.examine(&damage); err != nil {
		return nil, err
	}
	pieces, files, err := s.carve()
	for _, file := range files {
		defer file.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	if damage.Faults != nil {
		s.seals.adoptFound(pieces)
	}
	for _, sealed := range s.seals.Recordings {
		remains, err := sealed.remains(pieces)
		if err != nil {
			report.fault(sealed.Name, fmt.Errorf("recording %q: %w", sealed.Name, err))
			continue
		}
		if err := into.Import(sealed.Name, remains, Options{}); err != nil {
			return nil, err
		}
		info := newSeal(sealed.Name, remains.Header(), 0).info()
		info.Summary = remains.Summary()
		report.Recordings = append(report.Recordings, info)
	}
	return &report, nil
}

// carve returns the sound blocks in Pebble's files, and the files that must stay open for them to be loaded.
func (f folder) carve() (pieces []codec.Piece, files []io.Closer, err error) {
	names, err := f.list()
	for _, name := range names {
		if isTable(name) {
			if file, size, err := f.open(name); err == nil {
				pieces, files = append(pieces, codec.Carve(file, size)...), append(files, file)
			}
		} else if isLog(name) {
			data, _ := f.read(name) // whatever could be read
			data = unframe(data)
			pieces = append(pieces, codec.Carve(bytes.NewReader(data), int64(len(data)))...)
		}
	}
	return pieces, files, err
}

// unframe joins the records of a log, which Pebble cuts up to fit pages. It takes no notice of their checksums.
func unframe(log []byte) (joined []byte) {
	const pageSize, headSize, lengthAt = 32 << 10, 11, 4
	for page := range slices.Chunk(log, pageSize) {
		for len(page) >= headSize {
			end := min(headSize+int(binary.LittleEndian.Uint16(page[lengthAt:])), len(page))
			joined, page = append(joined, page[headSize:end]...), page[end:]
		}
	}
	return joined
}

// adoptFound adds a seal for each header that has none, named by the copy of its first seal if that is there.
func (all *seals) adoptFound(pieces []codec.Piece) {
	names := map[uint64]string{}
	for _, p := range pieces {
		if p.Kind != codec.SealBlock {
			continue
		}
		if block, err := p.Load(); err == nil {
			if first, err := codec.Unpack[seal](block); err == nil && checkName(first.Name) == nil {
				names[first.Header] = first.Name
			}
		}
	}
	for _, p := range slices.Backward(pieces) {
		if p.Kind == codec.HeaderBlock && !slices.ContainsFunc(all.Recordings, func(s *seal) bool { return s.Header == p.Sum }) {
			name := cmp.Or(names[p.Sum], fmt.Sprint("salvaged-", p.Owner))
			all.adopt(&seal{Name: name, Number: p.Owner, Header: p.Sum, Unfinished: true})
		}
	}
}

func (s *seal) remains(pieces []codec.Piece) (*codec.Remains, error) {
	remains, err := codec.Gather(pieces, s.Header)
	if err != nil {
		return nil, err
	}
	remains.Unfinished = s.Unfinished || !remains.Reaches(s.Tallies)
	return remains, codec.ReadAll(remains)
}
