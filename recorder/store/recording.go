package store

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
)

// Recording is a [recorder.Recording] in a store, and can be read until the store is closed. Each chunk is checked as
// it is read. It is safe for concurrent use.
type Recording struct {
	store  *Store
	seal   *seal
	header *recorder.Header
}

// Recording returns the recording of that name, or an error that wraps [io/fs.ErrNotExist]. One that is being written
// is returned as far as it has been flushed.
func (s *Store) Recording(name string) (*Recording, error) {
	r := &Recording{store: s}
	err := s.locked(func() (err error) {
		if r.seal = named(s.visible(), name); r.seal == nil {
			return noSuchRecording(name)
		}
		if err := r.readHeader(); err != nil {
			return fmt.Errorf("recording %q: %w", name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Recording) readHeader() error {
	d, err := r.store.openForReading()
	if err != nil {
		return err
	}
	block, err := d.header(r.seal)
	if err != nil {
		return err
	}
	if r.header, err = codec.UnpackHeader(block); err == nil && !slices.Equal(r.header.Nodes, r.seal.Nodes) {
		return codec.Damaged("its header and its seal differ in their nodes")
	}
	return err
}

// Header returns the recording's header, which must not be changed.
func (r *Recording) Header() *recorder.Header { return r.header }

// Summary says how much the recording holds.
func (r *Recording) Summary() recorder.Summary { return r.seal.summary() }

// Scan implements [recorder.Recording].
func (r *Recording) Scan(node string, from time.Duration) iter.Seq2[*recorder.Entry, error] {
	return codec.Scan(fmt.Sprintf("recording %q", r.seal.Name), r.header, r.seal.Tallies, r.blocks, node, from)
}

func (r *Recording) read(use func(*database) error) error {
	return r.store.locked(func() error {
		d, err := r.store.openForReading()
		if err != nil {
			return err
		}
		return use(d)
	})
}

func (r *Recording) blocks(node int, from time.Duration) iter.Seq2[codec.Block, error] {
	return func(yield func(codec.Block, error) bool) {
		var key []byte
		err := r.read(func(d *database) (err error) {
			key, err = d.seek(r.seal.Number, node, r.seal.Tallies[node].Chunks, from)
			return err
		})
		for err == nil && key != nil {
			var values [][]byte
			err = r.read(func(d *database) (err error) {
				values, key, err = d.fetch(key, nodeKey(r.seal.Number, node+1))
				return err
			})
			for _, value := range values {
				if !yield(codec.ParseBlock(value, codec.ChunkBlock, r.seal.Header)) {
					return
				}
			}
		}
		if err != nil {
			yield(codec.Block{}, err)
		}
	}
}
