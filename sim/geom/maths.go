package geom

import "math"

const (
	radiansPerDegree = math.Pi / 180
	degreesPerRadian = 180 / math.Pi
)

// Radians converts degrees to radians.
func Radians(degrees float64) float64 { return float64(degrees * radiansPerDegree) }

// Degrees converts radians to degrees.
func Degrees(radians float64) float64 { return float64(radians * degreesPerRadian) }

// Taylor coefficients, highest power first. Each series is cut where the next term is under 2⁻⁵⁶ on its reduced range.
var (
	expSeries = []float64{
		1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
		1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
	}
	sinSeries = []float64{
		1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880, -1.0 / 5040,
		1.0 / 120, -1.0 / 6, 1,
	}
	cosSeries = []float64{
		1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800, 1.0 / 40320, -1.0 / 720,
		1.0 / 24, -1.0 / 2, 1,
	}
	atanSeries = []float64{
		-1.0 / 23, 1.0 / 21, -1.0 / 19, 1.0 / 17, -1.0 / 15, 1.0 / 13, -1.0 / 11, 1.0 / 9, -1.0 / 7, 1.0 / 5, -1.0 / 3, 1,
	}
)

func polynomial(coefficients []float64, x float64) float64 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = float64(sum*x) + c
	}
	return sum
}

// Exp returns e to the power x.
func Exp(x float64) float64 {
	const (
		overflow, underflow = 710, -746
		// ln 2 in two parts; the first has so few bits that a multiple of it is exact.
		ln2High = 744261117.0 / (1 << 30)
		ln2Low  = math.Ln2 - ln2High
	)
	switch {
	case math.IsNaN(x):
		return x
	case x > overflow:
		return math.Inf(1)
	case x < underflow:
		return 0
	}
	k := math.Round(x / math.Ln2)
	rest := x - float64(k*ln2High) - float64(k*ln2Low)
	return math.Ldexp(polynomial(expSeries, rest), int(k))
}

// SinCos returns the sine and cosine of an angle in degrees. Multiples of 90 give exactly 0 and ±1.
func SinCos(degrees float64) (sin, cos float64) {
	if math.IsNaN(degrees) || math.IsInf(degrees, 0) {
		return math.NaN(), math.NaN()
	}
	if math.Abs(degrees) > 360 {
		degrees = math.Mod(degrees, 360)
	}
	quarter := math.Round(degrees / 90)
	x := Radians(degrees - float64(quarter*90))
	square := float64(x * x)
	sin, cos = float64(x*polynomial(sinSeries, square)), polynomial(cosSeries, square)
	// Subtracting from zero, unlike negating, never gives −0.
	switch int(quarter) & 3 {
	case 1:
		return cos, 0 - sin
	case 2:
		return 0 - sin, 0 - cos
	case 3:
		return 0 - cos, sin
	}
	return sin, cos
}

// Atan2 returns the direction of (x, y) in degrees, from −180 to 180. The direction of (0, 0) is 0.
func Atan2(y, x float64) float64 {
	across, along := math.Abs(y), math.Abs(x)
	var angle float64
	switch {
	case across == 0 && along == 0:
		return 0
	case across == along:
		angle = 45
	case across < along:
		angle = atanUnit(across / along)
	default:
		angle = 90 - atanUnit(along/across)
	}
	if x < 0 {
		angle = 180 - angle
	}
	if y < 0 {
		return -angle
	}
	return angle
}

// atanUnit takes t in [0, 1], and halves the angle twice so that the series is short.
func atanUnit(t float64) float64 {
	for range 2 {
		t /= 1 + math.Sqrt(1+float64(t*t))
	}
	return Degrees(float64(4 * t * polynomial(atanSeries, float64(t*t))))
}

// Acos returns the angle in degrees whose cosine is x, which is first clamped to [−1, 1].
func Acos(x float64) float64 {
	x = max(-1, min(1, x))
	return Atan2(math.Sqrt(float64((1-x)*(1+x))), x)
}

// WrapAngle returns the same direction in (−180, 180].
func WrapAngle(degrees float64) float64 {
	if math.Abs(degrees) >= 360 {
		degrees = math.Mod(degrees, 360)
	}
	switch {
	case degrees > 180:
		return degrees - 360
	case degrees <= -180:
		return degrees + 360
	}
	return degrees
}
