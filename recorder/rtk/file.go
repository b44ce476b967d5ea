package rtk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"time"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/codec"
)

// File is a [recorder.Recording] in a file. Opening it checks its start, header and index, and each chunk is checked
// as it is read. It is safe for concurrent use.
type File struct {
	name   string
	data   io.ReaderAt
	closer io.Closer
	header *recorder.Header
	owner  uint64
	index  index
	// The chunks lie from first to end.
	first, end int64
}

// Open opens the regular file at path.
func Open(path string) (*File, error) {
	file, size, err := textfile.OpenRaw(path)
	if err != nil {
		return nil, err
	}
	f, err := Read(file, size, path)
	if err != nil {
		file.Close()
		return nil, err
	}
	f.closer = file
	return f, nil
}

// OpenFS reads all of a file, such as an embedded one, into memory.
func OpenFS(fsys fs.FS, name string) (*File, error) {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	return Read(bytes.NewReader(data), int64(len(data)), name)
}

// Read opens a file's bytes, wherever they are. The name is for messages.
func Read(data io.ReaderAt, size int64, name string) (*File, error) {
	f := &File{name: name, data: data, end: size}
	err := f.checkStart()
	if err == nil {
		err = f.readHeader()
	}
	if err == nil {
		err = f.readIndex()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

func (f *File) checkStart() error {
	start, err := f.bytesAt(nil, 0, min(f.end, codec.StartSize))
	if err != nil {
		return err
	}
	return codec.CheckStart(start, magic)
}

func (f *File) readHeader() error {
	block, err := f.blockAt(nil, codec.StartSize, codec.HeaderBlock)
	if err != nil {
		return err
	}
	f.owner, f.first = block.Sum(), codec.StartSize+block.Size()
	f.header, err = codec.UnpackHeader(block)
	return err
}

var errCutOff = codec.Damaged("its end is cut off or changed, or it was never finished")

func (f *File) readIndex() error {
	footer, err := f.bytesAt(nil, f.end-footerSize, footerSize)
	if err != nil {
		return err
	}
	offset := int64(le.Uint64(footer))
	block, err := f.blockAt(nil, offset, codec.IndexBlock)
	if errors.Is(err, recorder.ErrDamaged) || err == nil && offset+block.Size()+footerSize != f.end {
		return errCutOff
	} else if err != nil {
		return err
	}
	x, err := codec.Unpack[index](block)
	if err != nil {
		return err
	}
	if len(x.Tallies) != len(f.header.Nodes) || len(x.Nodes) != len(f.header.Nodes) {
		return codec.Damaged("the index and the header differ in their nodes")
	}
	for i, node := range x.Nodes {
		if x.Tallies[i].Chunks > 0 && len(node.Marks) == 0 {
			return codec.Damaged("the index doesn't say where node %d starts", i+1)
		}
	}
	f.index, f.end = *x, offset
	return nil
}

// bytesAt reads into buf's memory.
func (f *File) bytesAt(buf []byte, offset, size int64) ([]byte, error) {
	if offset < 0 || size > f.end-offset {
		return nil, codec.Damaged("it is cut off at byte %d", f.end)
	}
	buf = slices.Grow(buf[:0], int(size))[:size]
	if n, err := f.data.ReadAt(buf, offset); n < len(buf) {
		return nil, fmt.Errorf("reading byte %d: %w", offset+int64(n), err)
	}
	return buf, nil
}

func (f *File) headAt(buf []byte, offset int64) (codec.Head, error) {
	data, err := f.bytesAt(buf, offset, codec.HeadSize)
	if err != nil {
		return codec.Head{}, err
	}
	head, err := codec.ParseHead(data)
	return head, atByte(err, offset)
}

func (f *File) blockAt(buf []byte, offset int64, kind codec.Kind) (codec.Block, error) {
	head, err := f.headAt(buf, offset)
	if err != nil {
		return codec.Block{}, err
	}
	data, err := f.bytesAt(buf, offset, head.Size())
	if err != nil {
		return codec.Block{}, err
	}
	block, err := codec.ParseBlock(data, kind, f.owner)
	return block, atByte(err, offset)
}

func atByte(err error, offset int64) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w, at byte %d", err, offset)
}

// Header returns the recording's header, which must not be changed.
func (f *File) Header() *recorder.Header { return f.header }

// Summary says how much the file holds.
func (f *File) Summary() recorder.Summary {
	return f.index.Tallies.Summary(f.header.Nodes, f.first-codec.StartSize)
}

// Scan implements [recorder.Recording].
func (f *File) Scan(node string, from time.Duration) iter.Seq2[*recorder.Entry, error] {
	return codec.Scan(f.name, f.header, f.index.Tallies, f.blocks, node, from)
}

func (f *File) blocks(node int, from time.Duration) iter.Seq2[codec.Block, error] {
	return func(yield func(codec.Block, error) bool) {
		offset, err := f.seek(node, from)
		block := codec.Block{Bytes: make([]byte, codec.HeadSize)}
		for err == nil && offset < f.end {
			var head codec.Head
			if head, err = f.headAt(block.Bytes, offset); err == nil && head.Node == node {
				if block, err = f.blockAt(block.Bytes, offset, codec.ChunkBlock); err == nil && !yield(block, nil) {
					return
				}
			}
			offset += head.Size()
		}
		if err != nil {
			yield(codec.Block{}, err)
		}
	}
}

// seek steps from the index's mark to the last keyframe at or before a time, reading only the heads of blocks.
func (f *File) seek(node int, from time.Duration) (int64, error) {
	found := f.index.Nodes[node].before(from)
	buf := make([]byte, codec.HeadSize)
	for offset := found; offset < f.end; {
		head, err := f.headAt(buf, offset)
		if err != nil {
			return 0, err
		}
		if head.Node == node && head.Keyframe && head.Start <= from {
			found = offset
		}
		if head.Node == node && (head.End > from || head.Seq+1 == f.index.Tallies[node].Chunks) {
			break
		}
		offset += head.Size()
	}
	return found, nil
}

// Verify checks every byte against its checksum, without unpacking any.
func (f *File) Verify() error {
	tallies := make(codec.Tallies, len(f.header.Nodes))
	var block codec.Block
	for offset := f.first; offset < f.end; offset += block.Size() {
		var err error
		if block, err = f.blockAt(block.Bytes, offset, codec.ChunkBlock); err == nil {
			err = tallies.Add(block)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	if !slices.Equal(tallies, f.index.Tallies) {
		return fmt.Errorf("%s: %w", f.name, codec.Damaged("its chunks are not those that its index lists"))
	}
	return nil
}

// Close closes the file, if [Open] opened one.
func (f *File) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}
