package explain

import (
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
)

// cluesFor lists what to try for a rule and kind, for a rule, or for the field at fault. The first key that fits counts.
var cluesFor = map[string][]clue{
	"no-penetration": {grows, endsInside, startsInside, newBranch, moves},
	"no-tunnelling":  {endsInside, newBranch, moves},
	"pawn-overlap":   {named("push", "penetrat"), moves},

	"speed-cap":              {overspeeds, setsVelocity, moves},
	"speed-cap/too far":      {overspeeds, takesTime},
	"speed-cap/cap too high": {setsCap},
	"speed-cap/clock outrun": {guardsTime},
	"climb-limit":            {climbs, newBranch},
	"grounded":               {setsMode, seeksFloor, newBranch},
	"grounded/hop":           {missesFloor, seeksFloor},
	"progress":               {stopsIt, setsVelocity},
	"rest":                   {stopsIt, setsVelocity},

	"flight":                 {pullsAstray, stopsIt, setsVelocity},
	"flight/distance":        {movesAstray, setsVelocity},
	"flight/lands early":     {seeksFloor},
	"response":               {pullsAstray, stopsIt, setsVelocity},
	"response/distance":      {carries, movesAstray, takesTime},
	"response/top speed":     {setsCap, setsVelocity},
	"response/crouch":        {crouches, newBranch},
	"jump":                   {named("jump"), newBranch, setsVelocity},
	"jump/too high":          {takesOffWrongly, setsVelocity},
	"jump/too low":           {takesOffWrongly, setsVelocity},
	"event-effect":           {handlesEvent, setsVelocity},
	"event-effect/top speed": {setsCap, handlesEvent},
	"event-effect/impulse":   {losesImpulse, turnsMost, handlesEvent},
	"same-rate":              {lastSetsVelocity},
	"notices":                {when("after-teleport", handlesEvent), named("touch", "trigger"), moves},
	"momentum":               {named("physics", "solve", "contact")},

	"input-once":                 {guardsTime, isNetcodes},
	"input-once/other input":     {named("move", "input"), isNetcodes},
	"input-once/not as given":    {named("move", "input"), isNetcodes},
	"move-clock":                 {guardsTime, isNetcodes},
	"move-clock/match clock off": {named("match clock"), guardsTime},
	"rewind":                     {named("rewind", "shot", "lag"), isNetcodes},
	"prediction":                 {reconciles, isNetcodes},
	"convergence":                {takesState, isNetcodes},
	"proxy-path":                 {takesState, isNetcodes},

	"proxy-follows":                   {movesAstray, overspeeds, smooths, setsVelocity},
	"proxy-follows/wrong snapshot":    {takesState},
	"proxy-follows/stale":             {takesState},
	"proxy-follows/missing":           {takesState},
	"proxy-follows/ghost":             {takesState},
	"proxy-follows/flicker":           {takesState},
	"proxy-follows/heading":           {takesState},
	"proxy-follows/height":            {takesState},
	"proxy-follows/cap":               {takesState},
	"proxy-follows/mode":              {newBranch, seeksFloor},
	"proxy-follows/velocity":          {overspeeds, lastSetsVelocity},
	"proxy-follows/gravity":           {setsVelocity},
	"proxy-follows/bad smoothing":     {smooths, takesState},
	"proxy-follows/slow smoothing":    {smooths, takesState},
	"proxy-follows/not smoothed":      {smooths, takesState},
	"proxy-follows/smoothed too far":  {smooths, takesState},
	"proxy-follows/teleport smoothed": {smooths, takesState},

	"pos.z":      {newBranch, seeksFloor},
	"mode":       {setsMode, newBranch, seeksFloor},
	"shown":      {smooths, takesState},
	"events":     {corrects, named("touch", "trigger"), moves},
	"correction": {reconciles},
	"cap":        {setsCap},
	"":           {newBranch, stopsIt, setsVelocity},
}

func cluesOf(f *sim.Finding) []clue {
	group, _, _ := strings.Cut(f.Field, ".")
	for _, key := range []string{f.Rule + "/" + f.Kind, f.Rule, f.Field, group} {
		if tried, ok := cluesFor[key]; ok {
			return tried
		}
	}
	return cluesFor[""]
}

// suspect infers the step at fault from one side alone.
func (o *Options) suspect(f *sim.Finding, lead LeadUp) verdict {
	own := lead.own()
	traits, _ := source.Traits(o.Source.Game(), o.Source.Scenario) // the scenario has run, so its tuning is good
	look := func(i int) *evidence {
		e := &evidence{Traced: &own[i], finding: f, traits: traits, events: o.Source.Scenario.Events, before: linesBefore(own[:i+1])}
		if e.depth = depthGauge(o.Source.Scenario, traits, e.row); i > 0 {
			e.rowBefore = own[i-1].row
		}
		return e
	}
	// A rule may judge a row in whose tick nothing ran.
	latest := len(own) - 1
	for latest > 0 && len(own[latest].Lines) == 0 {
		latest--
	}
	for _, c := range slices.Concat(cluesOf(f), []clue{lastStep}) {
		for i := latest; i >= 0 && own[latest].Time-own[i].Time <= c.back; i-- {
			if line := c.find(look(i)); line >= 0 {
				return verdict{&Blame{Step: own[i].Lines[line].Step, Line: line, Reason: c.reason}, &own[i]}
			}
		}
	}
	return verdict{}
}

// suspectUntraced is for two sides whose rows differ though their traces agree.
func (o *Options) suspectUntraced(f *sim.Finding, lead LeadUp) verdict {
	v := o.suspect(f, lead)
	if v.Blame != nil {
		v.Reason = "the two traces agree, so the change is in code that notes nothing; " + v.Reason
	}
	return v
}

// depthGauge tells how far inside the level the entity of a row would be at another place.
func depthGauge(sc *sim.Scenario, traits sim.Traits, row *sim.Row) func(point) float64 {
	if row == nil {
		return func(point) float64 { return 0 }
	}
	gauge, moved := props.DepthGauge(sc, traits.Shape, row.Entity), *row
	moved.Has &^= sim.HasShown
	return func(p point) float64 {
		moved.Pos = vec(p)
		return gauge(&moved)
	}
}
