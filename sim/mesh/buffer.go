package mesh

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/retick/retick/internal/textfile"
)

type buffer struct {
	URI        string
	ByteLength int64
	data       []byte
}

type bufferView struct {
	Buffer                             int
	ByteOffset, ByteLength, ByteStride int64
}

// buffers loads a document's bytes as they are needed, so those that hold only textures or animation may be missing.
type buffers struct {
	doc    *document
	blob   []byte
	folder string
	loaded int64
}

func (b *buffers) view(index int) (data []byte, stride int64, err error) {
	view, err := item(b.doc.BufferViews, index, "bufferViews")
	if err != nil {
		return nil, 0, err
	}
	source, err := item(b.doc.Buffers, view.Buffer, "buffers")
	if err != nil {
		return nil, 0, err
	}
	if source.data == nil {
		if source.data, err = b.load(source); err != nil {
			return nil, 0, fmt.Errorf("buffers[%d]: %w", view.Buffer, err)
		}
	}
	size := int64(len(source.data))
	if view.ByteOffset < 0 || view.ByteLength < 0 || view.ByteOffset > size-view.ByteLength {
		return nil, 0, fmt.Errorf("bufferViews[%d] reaches outside its buffer of %d bytes", index, size)
	}
	return source.data[view.ByteOffset:][:view.ByteLength], view.ByteStride, nil
}

func (b *buffers) load(source *buffer) ([]byte, error) {
	switch {
	case source.URI == "" && b.blob == nil:
		return nil, errors.New("has no uri, and the file has no binary chunk")
	case source.URI == "" && source != &b.doc.Buffers[0]:
		return nil, errors.New("has no uri, and only the first buffer can be the binary chunk")
	case source.URI == "":
		return b.blob, nil
	case strings.HasPrefix(source.URI, "data:"):
		return decodeDataURI(source.URI)
	}
	name, err := localName(source.URI)
	if err != nil {
		return nil, err
	}
	data, err := b.readFile(name, source.ByteLength)
	if err != nil {
		return nil, fmt.Errorf("can't read %.200q: %w", name, err)
	}
	return data, nil
}

func decodeDataURI(uri string) ([]byte, error) {
	kind, content, _ := strings.Cut(uri, ",")
	content, err := url.PathUnescape(content)
	if err != nil || !strings.HasSuffix(kind, ";base64") {
		return []byte(content), err
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(content, "="))
}

func localName(uri string) (string, error) {
	name, err := url.PathUnescape(uri)
	if err != nil {
		name = uri // a file name with a bare percent sign
	}
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if strings.Contains(uri, ":") || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%.200q is not in the glTF's own folder, and retick reads nothing else; put it there, or export a GLB", uri)
	}
	return name, nil
}

// readFile goes through an os.Root, so that a symbolic link can't lead out of the folder either.
func (b *buffers) readFile(name string, size int64) ([]byte, error) {
	root, err := os.OpenRoot(b.folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if err := textfile.Regular(info); err != nil {
		return nil, err
	}
	if size <= 0 || size > info.Size() {
		return nil, fmt.Errorf("it has %d bytes, and byteLength is %d", info.Size(), size)
	}
	if b.loaded += size; b.loaded > maxFileBytes {
		return nil, fmt.Errorf("the buffers are larger than the limit of %d bytes", maxFileBytes)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(file, data)
	return data, err
}
