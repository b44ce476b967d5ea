package reach

import (
	"slices"
	"strings"

	"github.com/retick/retick/sim"
)

// State is something that a search should get to, such as "press just after landing" in the group "landings".
type State struct{ Group, Name string }

// goal is a state, and the situations that count as it: those with its facts, and its mode and note if it has them.
type goal struct {
	State
	situation
}

func (g goal) isMet(v visit) bool {
	return v.facts.has(g.facts) && (g.mode == "" || g.mode == v.mode) && (g.note == "" || g.note == v.note)
}

// Goals are the states that a game can be expected to reach.
type Goals struct{ goals []goal }

func (g *Goals) add(possible bool, group, name string, s situation) {
	if possible {
		g.goals = append(g.goals, goal{State{group, name}, s})
	}
}

// NewGoals lists the states that the game's traits and events make possible.
func NewGoals(game *sim.Game, t sim.Traits) *Goals {
	g := &Goals{}
	g.addModes(game, t)
	g.addContacts(game, t)
	jumps, falls := t.JumpSpeed > 0, t.Gravity > 0
	g.add(falls, "landings", "landing", situation{facts: afterLanding})
	g.add(falls, "landings", "landing after a long fall", situation{facts: afterLongFall})
	g.add(jumps, "landings", "press just after landing", situation{facts: afterLanding | jumpPress})
	g.add(jumps, "landings", "key held through a landing", situation{mode: sim.Walking, facts: afterLanding | jumpHeld})
	g.add(jumps, "landings", "press just after a ledge", situation{facts: afterLedge | jumpPress})
	g.add(true, "rests", "rest of 4 s", situation{facts: longRest})
	g.add(true, "rests", "start after a long rest", situation{facts: afterRest | pushing})
	g.add(falls, "rests", "fall after a long rest", situation{facts: afterRest | afterLedge})
	for _, heading := range headings {
		g.add(true, "headings", heading, situation{note: heading})
	}
	g.add(t.TickHz == 0, "rates", "run at 16 Hz or less", situation{facts: lowRate | pushing})
	g.add(t.TickHz == 0, "rates", "run at 140 Hz or more", situation{facts: highRate | pushing})
	g.add(t.TickHz == 0 && jumps, "rates", "jump at 16 Hz or less", situation{facts: lowRate | afterJump})
	g.add(t.TickHz == 0 && jumps, "rates", "jump at 140 Hz or more", situation{facts: highRate | afterJump})
	g.addOthers(game, t)
	return g
}

func (g *Goals) addModes(game *sim.Game, t sim.Traits) {
	modes := []sim.Mode{sim.Walking}
	if t.Gravity > 0 {
		modes = append(modes, sim.Falling)
	}
	if t.Accepts.Has(sim.Water) {
		modes = append(modes, sim.Swimming)
	}
	if slices.Contains(game.Events, sim.Fly) {
		modes = append(modes, sim.Flying)
	}
	for _, mode := range modes {
		g.add(true, "modes", string(mode), situation{mode: mode})
	}
	for _, from := range modes {
		for _, to := range modes {
			// Whether a swimmer or a flyer can walk without falling first is up to the game.
			g.add(from != to && (from == sim.Walking || from == sim.Falling || to == sim.Falling), "mode changes",
				change(from, to).Name, situation{mode: from, note: changeTo + string(to)})
		}
	}
	for _, kind := range eventKinds {
		for _, mode := range modes {
			g.add(slices.Contains(game.Events, kind), "events", string(kind)+" while "+string(mode), situation{mode: mode, note: string(kind)})
		}
	}
}

func change(from, to sim.Mode) State {
	return State{"mode changes", string(from) + " to " + string(to)}
}

func (g *Goals) addContacts(game *sim.Game, t sim.Traits) {
	const group = "contacts"
	triangles, moving := t.Accepts.Has(sim.Triangles), t.Accepts.Has(sim.MovingBoxes)
	g.add(true, group, "wall", situation{facts: wall | pushing})
	g.add(slices.Contains(game.Events, sim.Impulse), group, "thrown at a wall", situation{facts: wall | afterImpulse, note: gaugeNotes[strideGauge][len(bandStarts)]})
	g.add(t.Accepts.Has(sim.NoStepBoxes), group, "box that forbids stepping", situation{mode: sim.Walking, facts: noStepBox | pushing})
	g.add(true, group, "corner", situation{facts: corner | pushing})
	g.add(t.JumpSpeed > 0, group, "ceiling in a jump", situation{mode: sim.Falling, facts: ceiling})
	g.add(t.Shape.CrouchHeight > 0, group, "no room to stand", situation{facts: heldDown})
	g.add(t.MaxStep > t.Grid, group, "step up", situation{facts: stepUp})
	g.add(t.MaxStep > 0 && t.Grid == 0, group, "step at the limit", situation{facts: highStep})
	g.add(t.Gravity > 0, group, "walk off a ledge", situation{facts: afterLedge})
	g.add(triangles, group, "acute corner", situation{facts: acuteCorner})
	g.add(triangles, group, "slope", situation{mode: sim.Walking, facts: slope})
	g.add(triangles, group, "slope at the limit", situation{facts: slopeAtLimit})
	g.add(triangles, group, "landing on a slope", situation{facts: slope | afterLanding})
	g.add(triangles, group, "steep face", situation{mode: sim.Falling, facts: steepFace})
	g.add(triangles, group, "wedge", situation{facts: wedge})
	g.add(moving, group, "ride", situation{mode: sim.Walking, facts: movingBox})
	g.add(moving && t.JumpSpeed > 0, group, "jump from a moving box", situation{facts: afterBase | afterJump})
}

func (g *Goals) addOthers(game *sim.Game, t sim.Traits) {
	triggers, predicts := t.Accepts.Has(sim.Triggers), !t.AuthorityOnly
	begin, end := string(sim.BeginTouch), string(sim.EndTouch)
	g.add(triggers, "triggers", "trigger entered", situation{note: begin})
	g.add(triggers, "triggers", "trigger left", situation{note: end})
	g.add(triggers && slices.Contains(game.Events, sim.Teleport), "triggers", "trigger left by teleport", situation{facts: afterTeleport, note: end})
	g.add(triggers && predicts && len(game.Events) > 0, "triggers", "trigger entered in a replay", situation{facts: replayed, note: begin})
	solid := t.Accepts.Has(sim.SolidPawns)
	g.add(solid, "pawns", "pawn against pawn", situation{facts: besidePawn | pushing})
	g.add(solid, "pawns", "pawn on pawn", situation{facts: onPawn})
	g.add(solid && t.Shape.CrouchHeight > 0, "pawns", "pawn on one of another height", situation{facts: onPawn | otherHeight})
	g.add(predicts, "network", "proxy of a moving pawn", situation{facts: watched | pushing})
	g.add(predicts && t.CorrectionDistance > 0, "network", "correction", situation{note: correction})
	g.add(t.ClockAllowance > 0, "network", "dropped move", situation{note: droppedMove})
	bodies := len(game.Strategies) > 0
	g.add(bodies, "bodies", "body against body", situation{mode: sim.Awake, facts: otherBody})
	g.add(bodies, "bodies", "bodies of unequal masses", situation{mode: sim.Awake, facts: otherMass})
	g.add(bodies, "bodies", "body against pawn", situation{mode: sim.Awake, facts: besidePawn})
	g.add(bodies, "bodies", "body falls asleep", situation{mode: sim.Asleep})
	g.add(bodies, "bodies", "body is woken", situation{mode: sim.Asleep, note: changeTo + string(sim.Awake)})
}

// States lists the goals, group by group.
func (g *Goals) States() (states []State) {
	for _, goal := range g.goals {
		states = append(states, goal.State)
	}
	return states
}

// Reached returns the goals that a match reached, and any other mode of a pawn or change of it.
func (g *Goals) Reached(m *Meter) (states []State) {
	for _, goal := range g.goals {
		if slices.ContainsFunc(m.visits, goal.isMet) {
			states = append(states, goal.State)
		}
	}
	for _, v := range m.visits {
		state := State{"modes", string(v.mode)}
		if to, changes := strings.CutPrefix(v.note, changeTo); changes {
			state = change(v.mode, sim.Mode(to))
		}
		if v.mode != "" && m.track(v.Entity).player != nil && !slices.Contains(states, state) {
			states = append(states, state)
		}
	}
	return states
}

// Sightings returns, as plain features, those goals of a match that would else be only combined ones.
func (g *Goals) Sightings(m *Meter) (all []Sighting) {
	for _, goal := range g.goals {
		if i := slices.IndexFunc(m.visits, goal.isMet); i >= 0 && (Feature{goal.situation}).Combined() {
			all = append(all, Sighting{Feature{situation{note: goal.Name}}, m.visits[i].Moment})
		}
	}
	return all
}
