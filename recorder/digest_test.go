package recorder_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/fixture"
	"github.com/retick/retick/sim"
)

func nudge(v reflect.Value) {
	switch {
	case v.CanInt():
		v.SetInt(v.Int() ^ 1)
	case v.CanUint():
		v.SetUint(v.Uint() ^ 1)
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(math.Float64bits(v.Float()) ^ 1))
	case v.Kind() == reflect.Bool:
		v.SetBool(!v.Bool())
	case v.Kind() == reflect.String:
		v.SetString(v.String() + "'")
	default:
		v.SetBytes(append(v.Bytes(), 0))
	}
}

// This fails when a field is added to Row or Input, and not to the digest.
func TestADigestSeesEveryFieldOfRowsAndPackets(t *testing.T) {
	e := fixture.Fill[recorder.Entry](rand.New(rand.NewPCG(1, 1)), 0)
	nudged := 0
	visit := func(path string, leaf reflect.Value) {
		if !leaf.CanSet() {
			return
		}
		before := recorder.DigestOf(e)
		if nudge(leaf); recorder.DigestOf(e) == before {
			t.Errorf("a change to %s goes unseen", path)
		}
		nudged++
	}
	fixture.Leaves(&e.Rows, visit)
	fixture.Leaves(&e.Sent, visit)
	if nudged < 60 {
		t.Errorf("only %d fields were tried", nudged)
	}
}

func TestADigestOutlastsARefactor(t *testing.T) {
	digest := func(x float64, extra ...sim.Field) recorder.Digest {
		e := recorder.Entry{Rows: []sim.Row{{Height: x, Extra: extra}}}
		return recorder.DigestOf(&e)
	}
	fields := []sim.Field{sim.Number("a", 1), sim.Text("b", "x")}
	want := digest(math.NaN(), fields...)
	slices.Reverse(fields)
	if got := digest(math.Copysign(math.NaN(), -1), fields...); got != want {
		t.Errorf("the order of fields, or the sign of a NaN, changes %v to %v", want, got)
	}
	if got := digest(math.NaN(), append(fields, sim.Number("c", 0))...); got.Rows != want.Rows || got.Names == want.Names {
		t.Errorf("a new field changes %v to %v", want, got)
	}
	if digest(0) == digest(math.Copysign(0, -1)) {
		t.Error("−0 hashes as 0")
	}
}
