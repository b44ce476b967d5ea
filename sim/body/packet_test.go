package body

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/retick/retick/sim/body/internal/physics"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/wire"
)

func vectors(reach float64) *rapid.Generator[geom.Vec3] {
	x := rapid.Float64Range(-reach, reach)
	return rapid.Custom(func(t *rapid.T) geom.Vec3 { return geom.V(x.Draw(t, "x"), x.Draw(t, "y"), x.Draw(t, "z")) })
}

func sealed(t interface{ Fatal(...any) }, f format, e *entry) []byte {
	var w wire.Writer
	(&header{}).write(&w)
	f.writeEntry(&w, e)
	data, err := endPart(&w, true)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAnEntryComesBackWithinHalfAStep(t *testing.T) {
	angle := rapid.OneOf(rapid.Float64Range(-180, 180), rapid.SampledFrom([]float64{0, 90, -90, 180, 89.9999999}))
	rapid.Check(t, func(t *rapid.T) {
		f := format{
			location: rapid.IntRange(0, 2).Draw(t, "location"), velocity: rapid.IntRange(0, 2).Draw(t, "velocity"),
			rotation: rapid.SampledFrom([]int{8, 16}).Draw(t, "rotation"), bodies: maxBodies,
		}
		sent := entry{index: rapid.IntRange(0, maxBodies-1).Draw(t, "index"), cuts: rapid.Uint8Max(15).Draw(t, "cuts")}
		sent.Rot = rotationOf([3]float64{angle.Draw(t, "yaw"), angle.Draw(t, "pitch"), angle.Draw(t, "roll")})
		sent.Pos = vectors(wire.Reach).Draw(t, "position")
		rates := func(e *entry) []*geom.Vec3 {
			return []*geom.Vec3{&e.Vel, &e.Spin, &e.Accel, &e.SpinAccel, &e.load.Push, &e.load.Thrust, &e.load.Turn}
		}
		for _, v := range rates(&sent) {
			*v = vectors(maxAccel/2).Draw(t, "rate")
		}
		var u update
		if !f.readUpdate(sealed(t, f, &sent), &u) || len(u.entries) != 1 || u.entries[0].index != sent.index || u.entries[0].cuts != sent.cuts {
			t.Fatalf("read %+v", u)
		}
		got := &u.entries[0]
		within := func(a, b geom.Vec3, decimals int) {
			if off := a.Sub(b).Max(b.Sub(a)); max(off.X, off.Y, off.Z) > 0.5*math.Pow10(-decimals)+1e-7 {
				t.Fatalf("%v came back as %v", a, b)
			}
		}
		within(sent.Pos, got.Pos, f.location)
		for i, v := range rates(&sent) {
			within(*v, *rates(got)[i], f.velocity)
		}
		// Each of three turns is off by at most half a step.
		if off := turnBetween(sent.Rot, got.Rot).Len(); off > 3*180/math.Exp2(float64(f.rotation))+1e-6 {
			t.Fatalf("the rotation is %v degrees off", off)
		}
	})
}

func TestOneAngleComesBackWithinHalfAStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, axis := rapid.SampledFrom([]int{8, 16}).Draw(t, "bits"), rapid.IntRange(0, 2).Draw(t, "axis")
		var angles [3]float64
		angles[axis] = rapid.Float64Range(-180, 180).Draw(t, "angle")
		var w wire.Writer
		writeRotation(&w, rotationOf(angles), n)
		data, _ := w.Seal()
		r := wire.Open(data)
		if off := turnBetween(rotationOf(angles), readRotation(&r, n)).Len(); off > 180/math.Exp2(float64(n))+1e-6 {
			t.Fatalf("it is %v degrees off", off)
		}
	})
}

func TestAnAngleOfZeroCostsOneBit(t *testing.T) {
	for bits, rot := range map[int]geom.Quat{3: {W: 1}, 11: geom.YawQuat(30), 27: rotationOf([3]float64{10, 20, 30})} {
		var w wire.Writer
		for range 8 {
			writeRotation(&w, rot, 8)
		}
		if w.Len() != bits {
			t.Errorf("%v takes %d bits, want %d", rot, w.Len(), bits)
		}
	}
}

func TestTheLargestEntriesFitTheirParts(t *testing.T) {
	huge := geom.V(-wire.Reach, 0, 0)
	e := entry{
		Snapshot: Snapshot{State{huge, rotationOf([3]float64{10, 20, 30}), huge, huge, false}, huge, huge},
		load:     physics.Load{Push: huge, Thrust: huge, Turn: huge, Steer: wire.Reach},
	}
	var w wire.Writer
	format{location: 2, velocity: 2, rotation: 16, bodies: maxBodies}.writeEntry(&w, &e)
	if perPart := (wire.MaxContent - 16) / maxEntry; w.Len()+1 > maxEntry || perPart<<partBits < maxBodies {
		t.Errorf("an entry takes %d bytes, and a part holds %d", w.Len(), perPart)
	}
}

// FuzzPackets seals its input, since the checksum would otherwise turn nearly all of it away.
func FuzzPackets(f *testing.F) {
	form := format{location: 1, velocity: 2, rotation: 8, bodies: 5}
	seed := sealed(f, form, &entry{index: 3, Snapshot: Snapshot{State: State{Rot: geom.YawQuat(30), Vel: geom.V(1, 2, 3)}}})
	f.Add(seed[:len(seed)-4])
	f.Add([]byte{kindReceipt, 1, 2, 3, 4, 3, 1, 2, 3, 4})
	f.Fuzz(func(t *testing.T, content []byte) {
		var w wire.Writer
		for _, b := range content {
			w.Bits(uint64(b), 8)
		}
		data, _ := w.Seal()
		readReceipt(data)
		readEcho(data)
		if u := (update{}); form.readUpdate(data, &u) {
			for _, e := range u.entries {
				if e.index >= form.bodies || !e.Pos.IsFinite() || !e.after(1).Pos.IsFinite() || u.lead < 0 {
					t.Fatalf("accepted %+v", e)
				}
			}
		}
	})
}
