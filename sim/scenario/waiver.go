package scenario

import (
	"math"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// waiverTable takes any rule, kind and circumstance. Only the checker knows which there are.
var waiverTable = table[sim.Waiver]{
	keys: []key[sim.Waiver]{
		required("rule", name, func(w *sim.Waiver) *string { return &w.Rule }).
			means("the rule whose findings are accepted"),
		optional("kind", orUnset(name), func(w *sim.Waiver) *string { return &w.Kind }).
			means("only findings of this kind").byDefault("any"),
		optional("role", orUnset(role), func(w *sim.Waiver) *sim.Role { return &w.Role }).
			means("only findings in this role").byDefault("any"),
		optional("when", words(), func(w *sim.Waiver) *[]string { return &w.When }).
			means("only findings in these circumstances, as a finding prints them").byDefault("any"),
		optional("up_to", orUnset(number(1e-9, math.MaxFloat64)).as("a number above 0"), func(w *sim.Waiver) *float64 { return &w.UpTo }).
			means("only findings up to this size, in the finding's unit").byDefault("any"),
		required("reason", prose, func(w *sim.Waiver) *string { return &w.Reason }).
			means("why this is by design"),
	},
	finish: func(v *value, w *sim.Waiver) error {
		w.Line = v.Line
		return nil
	},
}

var waiverList = headed(list(maxShortList, waiverTable.codec()))

var role = convert(choice(string(sim.Authority), string(sim.Autonomous), string(sim.Simulated)),
	func(r sim.Role) string { return string(r) }, func(s string) sim.Role { return sim.Role(s) })

// words is a list of names. It also reads one text with spaces between them, which is how findings print them.
func words() codec[[]string] {
	c := list(maxShortList, name)
	read := c.read
	c.read = func(v *value, dst *[]string) error {
		if v.Kind != tomltree.String {
			return read(v, dst)
		}
		*dst = strings.Fields(v.Text)
		return prose.check(&v.Text)
	}
	return c
}

// ParseWaivers reads the [[waive]] tables of a TOML text, and leaves its other keys to the caller. The path is for messages.
func ParseWaivers(path string, data []byte) ([]sim.Waiver, error) {
	var waivers []sim.Waiver
	root, err := tomltree.Parse(data)
	if err == nil && root.Get("waive") != nil {
		err = inKey("waive", waiverList.read(root.Get("waive"), &waivers))
	}
	if err != nil {
		return nil, inFile(path, root, err)
	}
	return waivers, nil
}

// MarshalWaivers writes waivers as [[waive]] tables.
func MarshalWaivers(waivers []sim.Waiver) []byte {
	return tomltree.Print("", checksTable.write(&sim.Checks{Waivers: waivers}))
}
