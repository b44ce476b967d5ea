package golden

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
)

// othersChanged names the rest of what changed in the first row that differs, tolerated or not. go-cmp is slow, so this
// runs once for a failure and never for a pass.
func othersChanged(want, got *sim.Row, reported string) string {
	var changed changedNames
	cmp.Equal(byName(want), byName(got), cmp.Reporter(&changed)) // it compares by Field.Equal, which tells −0 from 0
	names := slices.DeleteFunc(changed.names, func(name string) bool { return name == reported })
	slices.SortStableFunc(names, func(a, b string) int { return importance(a) - importance(b) })
	const most = 6
	switch {
	case len(names) == 0:
		return ""
	case len(names) > most:
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return "\nalso changed in that first row: " + strings.Join(names, ", ")
}

func byName(row *sim.Row) map[string]sim.Field {
	fields := map[string]sim.Field{}
	for _, f := range rowfield.Append(nil, row) {
		fields[f.Name] = f
	}
	return fields
}

// importance puts a game's own fields after the standard ones.
func importance(name string) int {
	return slices.Index(append(rowfield.Names(), name), name)
}

// changedNames is a go-cmp reporter that collects the keys under which two maps differ.
type changedNames struct {
	path  cmp.Path
	names []string
}

func (c *changedNames) PushStep(step cmp.PathStep) { c.path = append(c.path, step) }

func (c *changedNames) PopStep() { c.path = c.path[:len(c.path)-1] }

func (c *changedNames) Report(result cmp.Result) {
	if index, ok := c.path.Last().(cmp.MapIndex); ok && !result.Equal() {
		c.names = append(c.names, index.Key().String())
	}
}
