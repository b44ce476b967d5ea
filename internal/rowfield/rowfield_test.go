package rowfield_test

import (
	"math"
	"strings"
	"testing"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
)

func TestSetLeavesCopiesAlone(t *testing.T) {
	original, want := fullRow(), fullRow()
	want.Extra[0].Name, original.Extra[0].Name = "n", "n"
	changed := original
	for _, name := range []string{"correction", "correction.move", "extra.n", "input.extra.sprint"} {
		if err := rowfield.Set(&changed, sim.Number(name, 77)); err != nil || !original.Equal(&want) {
			t.Errorf("setting %s changed a copy: %v", name, err)
		}
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	for want, f := range map[string]sim.Field{
		"pos.x must be a number":    sim.Text("pos.x", "east"),
		"move: 1.5 is not a whole":  sim.Number("move", 1.5),
		"dt: NaN is not a time":     sim.Number("dt", math.NaN()),
		`via: "1,2" is not a point`: sim.Text("via", "1,2"),
		`no field "pos.w"`:          sim.Number("pos.w", 0),
	} {
		if err := rowfield.Set(new(sim.Row), f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOptionalFieldsHaveNames(t *testing.T) {
	if got := rowfield.Describe(sim.HasVel | sim.HasSync | sim.HasInput); got != "vel, sync, input" {
		t.Errorf("got %q", got)
	}
}
