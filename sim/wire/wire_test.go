package wire_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/wire"
)

func TestValuesComeBackAtAnyBitOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, bits := rapid.IntRange(0, 64).Draw(t, "width"), rapid.Uint64().Draw(t, "bits")
		n, x, text := rapid.Int64().Draw(t, "n"), rapid.Float64().Draw(t, "x"), rapid.StringN(0, 20, -1).Draw(t, "text")
		var w wire.Writer
		w.Bool(true)
		w.Bits(bits, width)
		w.Int(n)
		w.Float(x)
		w.Text(text)
		packet, err := w.Seal()
		r := wire.Open(packet)
		if err != nil || !r.Bool() || r.Bits(width) != bits&(1<<width-1) || r.Int() != n || r.Float() != x || r.Text() != text {
			t.Fatal("a value changed", err)
		}
		if !r.OK() || r.More() || r.Bits(1) != 0 || r.OK() {
			t.Fatal("the packet doesn't end where it should")
		}
	})
}

func TestQuantisationIsWithinHalfAStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		component := rapid.Float64Range(-wire.Reach, wire.Reach)
		v := geom.V(component.Draw(t, "x"), component.Draw(t, "y"), component.Draw(t, "z"))
		decimals := rapid.IntRange(0, 2).Draw(t, "decimals")
		var w wire.Writer
		w.Vec(v, decimals)
		packet, _ := w.Seal()
		r := wire.Open(packet)
		got := r.Vec(decimals)
		miss := got.Sub(v).Max(v.Sub(got))
		if max(miss.X, miss.Y, miss.Z) > 0.5*math.Pow10(-decimals)+1e-7 || fmt.Sprint(got) != fmt.Sprint(wire.RoundVec(v, decimals)) {
			t.Fatalf("%v came back as %v", v, got)
		}

		angle, bits := rapid.Float64Range(-1000, 1000).Draw(t, "angle"), rapid.SampledFrom([]int{8, 16}).Draw(t, "bits")
		back := wire.UnpackAngle(wire.PackAngle(angle, bits), bits)
		if math.Abs(geom.WrapAngle(back-angle)) > 180/float64(int(1)<<bits)+1e-12 {
			t.Fatalf("%v° came back as %v°", angle, back)
		}
	})
}

func TestWhatDoesNotFitIsAnError(t *testing.T) {
	for name, write := range map[string]func(*wire.Writer){
		"far":  func(w *wire.Writer) { w.Vec(geom.V(0, -wire.Reach-1, 0), 0) },
		"NaN":  func(w *wire.Writer) { w.Vec(geom.V(0, 0, math.NaN()), 2) },
		"long": func(w *wire.Writer) { w.Bytes(make([]byte, wire.MaxContent)) },
	} {
		var w wire.Writer
		write(&w)
		if _, err := w.Seal(); err == nil {
			t.Errorf("%s was sealed", name)
		}
	}
}

func TestEveryFlippedBitAndCutIsNoticed(t *testing.T) {
	var w wire.Writer
	w.Text("some content")
	packet, _ := w.Seal()
	for bit := range 8 * len(packet) {
		damaged := slices.Clone(packet)
		damaged[bit/8] ^= 1 << (bit % 8)
		if flipped, cut := wire.Open(damaged), wire.Open(packet[:bit/8]); flipped.OK() || cut.OK() {
			t.Errorf("damage at bit %d passed", bit)
		}
	}
}

func Example() {
	var w wire.Writer
	w.Vec(geom.V(1.234, -2, 0), 2)
	packet, _ := w.Seal()

	r := wire.Open(packet)
	fmt.Println(len(packet), "bytes:", r.Vec(2), r.OK())
	// Output: 9 bytes: {1.23 -2 0} true
}
