package geom_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/retick/retick/sim/geom"
)

func near(t *testing.T, what string, at, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Fatalf("%s(%v) = %v, want %v", what, at, got, want)
	}
}

func TestMathsAgreesWithTheStandardLibrary(t *testing.T) {
	for x := -700.0; x < 700; x += 0.137 {
		near(t, "Exp", x, geom.Exp(x)/math.Exp(x), 1, 1e-15)
		sin, cos := geom.SinCos(x)
		near(t, "sin", x, sin, math.Sin(x*math.Pi/180), 4e-15)
		near(t, "cos", x, cos, math.Cos(x*math.Pi/180), 4e-15)
		near(t, "Atan2", x, geom.Atan2(3*sin, 3*cos), geom.WrapAngle(x), 1e-13)
		near(t, "Acos", x, geom.Acos(x/700), math.Acos(x/700)*180/math.Pi, 1e-12)
	}
}

func TestMathsAtItsEdges(t *testing.T) {
	sinInf, _ := geom.SinCos(math.Inf(1))
	sin180, cos180 := geom.SinCos(180)
	_, cos90 := geom.SinCos(-270 + 720)
	got := fmt.Sprint(geom.Exp(0), geom.Exp(1e9), geom.Exp(-1e9), geom.Exp(math.NaN()), sinInf, sin180, cos180, cos90,
		geom.Atan2(0, 0), geom.Atan2(0, -1), geom.Atan2(-1, 0), geom.WrapAngle(-180), geom.Acos(2))
	if want := "1 +Inf 0 NaN NaN 0 -1 0 0 180 -90 180 0"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRotations(t *testing.T) {
	tilt := geom.AxisAngle(geom.V(1, 0, 0), 90)
	near(t, "Y turned about X", 90, tilt.Rotate(geom.V(0, 1, 0)).Dist(geom.V(0, 0, 1)), 0, 1e-15)
	near(t, "Z tilted, then turned", 90, geom.YawQuat(90).Mul(tilt).Rotate(geom.V(0, 0, 1)).Dist(geom.V(1, 0, 0)), 0, 1e-15)

	from, to := geom.YawQuat(170), geom.YawQuat(-150)
	axis, degrees := from.Toward(to)
	near(t, "the short way", 170, axis.Z*degrees, 40, 1e-12)
	near(t, "halfway", 170, from.Slerp(to, 0.5).Yaw(), -170, 1e-12)
}

func TestABoxsTrianglesFaceOutward(t *testing.T) {
	box, area := geom.Bounds{Min: geom.V(1, 2, 3), Max: geom.V(2, 4, 6)}, 0.0
	for _, triangle := range box.Triangles() {
		if area += triangle.Area(); triangle.Normal().Dot(triangle[0].Sub(box.Centre())) <= 0 {
			t.Errorf("%v faces inward", triangle)
		}
	}
	near(t, "area", 0, area, 2*(2+3+6), 1e-12)
}

func ExampleSpace() {
	metresYUp := geom.Space{YUp: true, Unit: 100}
	point := metresYUp.From(1, 2, 3)
	fmt.Println(point)
	fmt.Println(metresYUp.To(point))
	// Output:
	// {100 -300 200}
	// 1 2 3
}
