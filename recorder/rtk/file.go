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
	unfinished bool
}

// Open opens the regular file at path. One that is still being written is read as far as it has got.
func Open(path string) (*File, error) {
	file, size, err := textfile.OpenRaw(path)
	if err != nil {
		return nil, err
	}
	for tries := 3; ; tries-- {
		f, err := Read(file, size, path)
		if err == nil {
			f.closer = file
			return f, nil
		}
		// A file that grew meanwhile may say that it has reached past the size that was seen.
		info, statErr := file.Stat()
		if statErr != nil || info.Size() == size || tries == 0 {
			file.Close()
			return nil, err
		}
		size = info.Size()
	}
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
	if err := f.load(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

func (f *File) load() error {
	start, err := f.bytesAt(nil, 0, min(f.end, headerOffset))
	if err != nil {
		return err
	}
	if err := codec.CheckStart(start, magic); err != nil {
		return err
	}
	reached, err := codec.ParseCount(start[codec.StartSize:])
	if err != nil {
		return err
	}
	block, err := f.blockAt(nil, headerOffset, codec.HeaderBlock)
	if err != nil {
		return err
	}
	f.owner, f.first, f.unfinished = block.Sum(), headerOffset+block.Size(), reached != finished
	if f.header, err = codec.UnpackHeader(block); err != nil {
		return err
	}
	if f.unfinished {
		return f.buildIndex(reached)
	}
	return f.readIndex()
}

// buildIndex takes an unfinished file as far as it is sound, which must be as far as it is known to have reached.
func (f *File) buildIndex(reached uint64) error {
	x, end, err := f.walk()
	if err != nil && (uint64(end) < reached || !errors.Is(err, recorder.ErrDamaged)) {
		return err
	}
	if uint64(end) < reached {
		return codec.Damaged("it is cut off at byte %d, and had reached byte %d", end, reached)
	}
	f.index, f.end = x, end
	return nil
}

// walk checks and indexes the chunks, up to the first fault.
func (f *File) walk() (x index, offset int64, err error) {
	x = newIndex(len(f.header.Nodes))
	var block codec.Block
	for offset = f.first; offset < f.end; offset += block.Size() {
		if block, err = f.blockAt(block.Bytes, offset, codec.ChunkBlock); err == nil {
			err = x.add(block, offset)
		}
		if err != nil {
			break
		}
	}
	return x, offset, err
}

var errCutOff = codec.Damaged("its end is cut off or changed")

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
	summary := f.index.Tallies.Summary(f.header.Nodes, f.first-headerOffset)
	summary.Unfinished = f.unfinished || f.index.Unfinished
	return summary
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
	x, _, err := f.walk()
	if err == nil && !slices.Equal(x.Tallies, f.index.Tallies) {
		err = codec.Damaged("its chunks are not those that its index lists")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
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
