package state_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/retick/retick/sim/state"
)

type cell struct{ x, y int16 }

type link struct {
	next  *holder
	value float32
}

type holder struct{ link link }

type everything struct {
	pos      [3]float32
	zero     float64
	huge     uint64
	low      int64
	name     string
	raw      string
	bytes    []byte
	none     []cell
	empty    []cell
	visited  map[cell][]string
	chain    link
	long     [20]uint8
	grounded bool
	onLand   func() `retick:"-"`
}

func sample() everything {
	return everything{
		pos: [3]float32{0.1, float32(math.Inf(-1)), math.SmallestNonzeroFloat32}, zero: math.Copysign(0, -1),
		huge: math.MaxUint64, low: math.MinInt64, name: "a \"b\",\n[é]: \\", raw: "\xff\x00", bytes: []byte{0, 255},
		none: nil, empty: []cell{}, visited: map[cell][]string{{1, 2}: {"x"}, {-1, 0}: nil, {3, 3}: {"y", "z"}},
		chain: link{next: &holder{link{next: &holder{link{value: 3}}}}}, long: [20]uint8{19: 7}, grounded: true,
	}
}

func TestEveryBitComesBack(t *testing.T) {
	want := sample()
	saved, err := state.Marshal(&want)
	fields, err2 := state.AppendFields(nil, &want)
	var restored, adopted everything
	if err := errors.Join(err, err2, state.Unmarshal(saved, &restored), state.SetFields(&adopted, fields)); err != nil {
		t.Fatal(err)
	}
	for _, got := range []everything{restored, adopted} {
		again, _ := state.Marshal(&got)
		if !reflect.DeepEqual(got, want) || !math.Signbit(got.zero) || string(again) != string(saved) {
			t.Errorf("got %+v from %s", got, saved)
		}
	}
}

func TestACloneSharesNothing(t *testing.T) {
	original := sample()
	clone, err := state.Clone(&original)
	if err != nil || !reflect.DeepEqual(clone, original) {
		t.Fatal(clone, err)
	}
	clone.bytes[0]++
	clone.visited[cell{1, 2}][0] = "changed"
	clone.chain.next.link.next.link.value++
	if !reflect.DeepEqual(original, sample()) {
		t.Error("changing the clone changed the original")
	}
}

func TestRestoringLeavesCopiesAndLeftOutFieldsAlone(t *testing.T) {
	target := sample()
	target.onLand = func() {}
	shallow, other := target, everything{bytes: []byte{9, 9}, chain: link{next: &holder{link{value: 8}}}}
	saved, _ := state.Marshal(&other)
	if err := state.Unmarshal(saved, &target); err != nil || target.onLand == nil || target.chain.next.link.value != 8 {
		t.Fatal(target, err)
	}
	if shallow.onLand = nil; !reflect.DeepEqual(shallow, sample()) {
		t.Error("an earlier copy changed")
	}
}

func TestARefactorKeepsOldStateAndAMissingFieldIsNamed(t *testing.T) {
	type buff struct{ Speed, Left float64 }
	now := struct {
		Buff     buff
		Velocity float32 `retick:"vel"`
	}{Buff: buff{Left: 5}}
	err := state.Unmarshal([]byte(`{"vel": 2, "gone": [1], "Buff": {"Speed": 3}}`), &now)
	missing, _ := errors.AsType[*state.MissingError](err)
	if missing == nil || fmt.Sprint(missing.Fields, now) != "[Buff.Left] {{3 5} 2}" {
		t.Errorf("got %v, %v", now, err)
	}
}

func TestWhatCannotBeSavedOrReadIsNamed(t *testing.T) {
	type pawn struct {
		Parts []struct{ Shape fmt.Stringer }
	}
	cyclic := link{next: new(holder)}
	cyclic.next.link = cyclic
	_, marshalErr := state.Marshal(&cyclic)
	_, cloneErr := state.Clone(&cyclic)
	for _, c := range []struct {
		err  error
		want string
	}{
		{state.Check[pawn](), "pawn.Parts.Shape is of type fmt.Stringer"},
		{marshalErr, "cyclic"},
		{cloneErr, "cyclic"},
		{state.Unmarshal([]byte(`{"x": 40000, "y": 0}`), new(cell)), "saved field x: 40000 doesn't fit int16"},
		{state.Unmarshal([]byte(`{"pos": [1, 2]}`), new(everything)), "saved field pos: 2 elements"},
		{state.Unmarshal([]byte(`{"x": 1`), new(cell)), "not JSON"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want %q", c.err, c.want)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	seed := sample()
	saved, _ := state.Marshal(&seed)
	f.Add(saved)
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second everything
		if state.Unmarshal(data, &first) != nil {
			return
		}
		saved, _ := state.Marshal(&first)
		err := state.Unmarshal(saved, &second)
		if again, _ := state.Marshal(&second); err != nil || string(again) != string(saved) {
			t.Fatalf("%s came back as %s: %v", saved, again, err)
		}
	})
}

func Example() {
	type player struct {
		pos   [2]float32
		items []string
		cache map[int]int `retick:"-"`
	}
	p := player{pos: [2]float32{0.5, 2}, items: []string{"key"}, cache: map[int]int{}}

	saved, _ := state.Marshal(&p)
	fmt.Println(string(saved))
	fields, _ := state.AppendFields(nil, &p)
	for _, f := range fields {
		fmt.Println(f.Name, f.Value())
	}
	// Output:
	// {"items":["key"],"pos":[0.5,2]}
	// pos.0 0.5
	// pos.1 2
	// items ["key"]
}
