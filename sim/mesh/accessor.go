package mesh

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sort"

	"github.com/retick/retick/sim/geom"
)

// The component types.
const (
	typeInt8    = 5120
	typeUint8   = 5121
	typeInt16   = 5122
	typeUint16  = 5123
	typeUint32  = 5125
	typeFloat32 = 5126
)

var (
	componentSizes = map[int]int64{typeInt8: 1, typeUint8: 1, typeInt16: 2, typeUint16: 2, typeUint32: 4, typeFloat32: 4}
	elementWidths  = map[string]int64{"SCALAR": 1, "VEC3": 3, "VEC4": 4}
)

type accessor struct {
	BufferView    *int
	ByteOffset    int64
	ComponentType int
	Normalized    bool
	Count         int
	Type          string
	Sparse        *struct {
		Count           int
		Indices, Values accessor
	}
}

// array reads an accessor's elements where they lie, so a count alone never costs memory.
type array struct {
	data         []byte // nil if every element is zero
	stride, size int64  // of an element, and of a component
	kind         int
	normalized   bool
	count        int
	// A sparse accessor replaces the elements that places lists.
	places, values *array
}

func (b *buffers) array(index int, wantType string) (*array, error) {
	source, err := item(b.doc.Accessors, index, "accessors")
	if err != nil {
		return nil, err
	}
	a, err := b.dense(*source, wantType)
	if err == nil && source.Sparse != nil {
		err = b.addSparse(a, source)
	}
	if err != nil {
		return nil, fmt.Errorf("accessors[%d]: %w", index, err)
	}
	return a, nil
}

func (b *buffers) dense(source accessor, wantType string) (*array, error) {
	a := &array{size: componentSizes[source.ComponentType], kind: source.ComponentType, normalized: source.Normalized, count: source.Count}
	switch {
	case source.Type != wantType:
		return nil, fmt.Errorf("its type is %.20q, and should be %q", source.Type, wantType)
	case a.size == 0:
		return nil, fmt.Errorf("componentType %d is unknown", a.kind)
	case a.count < 0 || a.count > maxVertices:
		return nil, fmt.Errorf("its count is %d, and the limit is %d", a.count, maxVertices)
	case source.BufferView == nil || a.count == 0:
		return a, nil
	}
	data, stride, err := b.view(*source.BufferView)
	if err != nil {
		return nil, err
	}
	element := a.size * elementWidths[wantType]
	if stride != 0 && (stride < element || stride > 252) {
		return nil, fmt.Errorf("byteStride is %d, and should be from %d to 252", stride, element)
	}
	a.stride = max(stride, element)
	if source.ByteOffset < 0 || source.ByteOffset > int64(len(data))-int64(a.count-1)*a.stride-element {
		return nil, fmt.Errorf("its %d elements don't fit its bufferView of %d bytes", a.count, len(data))
	}
	a.data = data[source.ByteOffset:]
	return a, nil
}

func (b *buffers) addSparse(a *array, source *accessor) (err error) {
	places, values := source.Sparse.Indices, source.Sparse.Values
	if places.BufferView == nil || values.BufferView == nil {
		return errors.New("sparse needs a bufferView for its indices and its values")
	}
	places.Count, places.Type = source.Sparse.Count, "SCALAR"
	values.Count, values.Type = source.Sparse.Count, source.Type
	values.ComponentType, values.Normalized = source.ComponentType, source.Normalized
	if a.places, err = b.dense(places, "SCALAR"); err != nil {
		return fmt.Errorf("sparse indices: %w", err)
	}
	if a.values, err = b.dense(values, source.Type); err != nil {
		return fmt.Errorf("sparse values: %w", err)
	}
	if b.loaded += int64(places.Count); b.loaded > maxFileBytes {
		return errors.New("the sparse accessors are too large")
	}
	for i, last := 0, -1.0; i < places.Count; i++ {
		place := a.places.at(i, 0)
		if !(place > last && place < float64(a.count)) {
			return errors.New("its sparse indices must rise, and stay under its count")
		}
		last = place
	}
	return nil
}

func (a *array) vec(i int) geom.Vec3 { return geom.V(a.at(i, 0), a.at(i, 1), a.at(i, 2)) }

// at returns one component of element i.
func (a *array) at(i int, component int64) float64 {
	if a.places != nil {
		k := sort.Search(a.places.count, func(k int) bool { return a.places.at(k, 0) >= float64(i) })
		if k < a.places.count && a.places.at(k, 0) == float64(i) {
			return a.values.at(k, component)
		}
	}
	if a.data == nil {
		return 0
	}
	value, largest := decodeComponent(a.data[int64(i)*a.stride+component*a.size:], a.kind)
	if a.normalized && a.kind != typeFloat32 {
		return max(value/largest, -1)
	}
	return value
}

func decodeComponent(data []byte, kind int) (value, largest float64) {
	switch kind {
	case typeInt8:
		return float64(int8(data[0])), math.MaxInt8
	case typeUint8:
		return float64(data[0]), math.MaxUint8
	case typeInt16:
		return float64(int16(binary.LittleEndian.Uint16(data))), math.MaxInt16
	case typeUint16:
		return float64(binary.LittleEndian.Uint16(data)), math.MaxUint16
	case typeUint32:
		return float64(binary.LittleEndian.Uint32(data)), math.MaxUint32
	}
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), 1
}
