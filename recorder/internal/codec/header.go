package codec

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// PackHeader returns the block that starts a recording, which has this number in its store.
func PackHeader(h *recorder.Header, number uint64) (Block, error) {
	if err := checkHeader(h); err != nil {
		return Block{}, fmt.Errorf("the header %w", err)
	}
	return Pack(HeaderBlock, number, stripped(h))
}

// stripped returns a copy without scripts, since input is in the clients' frames, and without the names of files: they
// mean nothing on another machine, and nothing that a recording names may ever be opened.
func stripped(h *recorder.Header) *recorder.Header {
	header, scenario, level := *h, *h.Scenario, *cmp.Or(h.Scenario.Level, &sim.Level{})
	header.Scenario, header.Started, scenario.Level = &scenario, h.Started.UTC(), &level
	scenario.Players, level.Meshes = slices.Clone(scenario.Players), slices.Clone(level.Meshes)
	for i := range level.Meshes {
		level.Meshes[i].File, level.Meshes[i].Notes = "", nil
	}
	for i := range scenario.Players {
		player := &scenario.Players[i]
		player.Script = nil
		for _, channel := range []*sim.Channel{&player.Link.Up, &player.Link.Down} {
			if channel.Trace != nil {
				trace := *channel.Trace
				trace.File, trace.Notes, channel.Trace = "", nil, &trace
			}
		}
	}
	return &header
}

// UnpackHeader undoes [PackHeader].
func UnpackHeader(b Block) (*recorder.Header, error) {
	h, err := Unpack[recorder.Header](b)
	if err != nil {
		return nil, err
	}
	if err := checkHeader(h); err != nil {
		return nil, Damaged("the header %w", err)
	}
	return stripped(h), nil
}

func checkHeader(h *recorder.Header) error {
	switch {
	case h == nil || h.Scenario == nil:
		return errors.New("has no scenario")
	case len(h.Nodes) == 0 || len(h.Nodes) > MaxNodes:
		return fmt.Errorf("names %d nodes, and a recording has from 1 to %d", len(h.Nodes), MaxNodes)
	case len(slices.Compact(slices.Sorted(slices.Values(h.Nodes)))) != len(h.Nodes):
		return errors.New("names a node twice")
	}
	return nil
}

// Pack returns a block that holds a struct by field name.
func Pack[T any](kind Kind, owner uint64, v *T) (Block, error) {
	var w namedWriter
	w.value(reflect.ValueOf(v).Elem())
	limit := int64(maxChunk)
	if kind == HeaderBlock {
		limit = maxHeader
	}
	if weight := max(w.weight, int64(len(w.buf))); weight > limit {
		return Block{}, fmt.Errorf("%d MiB is too much to record in one piece: the limit is %d MiB", weight>>20, limit>>20)
	}
	if w.err != nil {
		return Block{}, w.err
	}
	return pack(nil, Head{Kind: kind, Owner: owner}, w.weight, w.buf)
}

// Unpack undoes [Pack].
func Unpack[T any](b Block) (*T, error) {
	raw, err := b.unpack(nil)
	if err != nil {
		return nil, err
	}
	v, r := new(T), namedReader{data: raw, allowance: min(b.allowance(), maxHeader)}
	if r.value(reflect.ValueOf(v).Elem()); r.err != nil {
		return nil, Damaged("a block is malformed: %w", r.err)
	}
	return v, nil
}

// The long lists of a scenario have forms of their own: triangles share corners, and trace slots rise slowly.
var (
	trianglesType = reflect.TypeFor[[]geom.Triangle]()
	slotsType     = reflect.TypeFor[[]int32]()
)

func (w *namedWriter) compact(v reflect.Value) bool {
	switch v.Type() {
	case trianglesType:
		w.triangles(v.Interface().([]geom.Triangle))
	case slotsType:
		w.count(v.Len(), 4)
		last := int32(0)
		for _, slot := range v.Interface().([]int32) {
			w.uvarint(zigzag(int64(slot - last)))
			last = slot
		}
	default:
		return false
	}
	return true
}

// triangles gives each corner as zero and its coordinates, or as how many corners ago it last came.
func (w *namedWriter) triangles(triangles []geom.Triangle) {
	w.count(len(triangles), trianglesType.Elem().Size())
	seen := map[[3]uint64]int{}
	for i := range 3 * len(triangles) {
		corner := bitsOf(triangles[i/3][i%3])
		if last, ok := seen[corner]; ok {
			w.uvarint(uint64(i - last))
		} else {
			w.buf = le.AppendUint64(le.AppendUint64(le.AppendUint64(append(w.buf, 0), corner[0]), corner[1]), corner[2])
		}
		seen[corner] = i
	}
}

func (r *namedReader) compact(v reflect.Value) bool {
	switch v.Type() {
	case trianglesType:
		v.Set(reflect.ValueOf(r.triangles()))
	case slotsType:
		slots, last := make([]int32, r.count(4)), int32(0)
		for i := range slots {
			last += int32(unzigzag(r.uvarint()))
			slots[i] = last
		}
		v.Set(reflect.ValueOf(slots))
	default:
		return false
	}
	return true
}

func (r *namedReader) triangles() []geom.Triangle {
	triangles := make([]geom.Triangle, r.count(trianglesType.Elem().Size()))
	for i := 0; i < 3*len(triangles) && r.err == nil; i++ {
		switch ago := r.uvarint(); {
		case ago == 0:
			triangles[i/3][i%3] = geom.V(r.float(), r.float(), r.float())
		case ago <= uint64(i):
			last := i - int(ago)
			triangles[i/3][i%3] = triangles[last/3][last%3]
		default:
			r.fail(errors.New("a triangle shares a corner that doesn't exist"))
		}
	}
	return triangles
}
