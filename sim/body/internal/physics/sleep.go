package physics

import "github.com/retick/retick/sim/geom"

// wakeDisturbed wakes the sleepers that something moving is about to touch, and the sleepers that those touch.
func (w *World) wakeDisturbed(h float64) {
	for again := true; again; {
		again = false
		for i := range w.Bodies {
			if w.Bodies[i].Asleep && !w.config.Specs[i].Held && w.disturbed(i, h) {
				w.Bodies[i].Wake()
				again = true
			}
		}
	}
}

func (w *World) disturbed(i int, h float64) bool {
	var t touch
	for j := range w.masses {
		if w.wakesOthers(j) && w.near(&t, i, j, h) {
			return true
		}
	}
	return false
}

// wakesOthers reports whether a mass wakes what it touches.
func (w *World) wakesOthers(j int) bool {
	if j < len(w.Bodies) && w.free(j) {
		return w.Bodies[j].Still == 0
	}
	return w.masses[j].moving()
}

// sleep stops each island of touching bodies that has been still for long enough.
func (w *World) sleep(seconds float64) {
	for i := range w.Bodies {
		if w.free(i) {
			w.timeStillness(i, seconds)
		}
	}
	for i := range w.contacts {
		if c := &w.contacts[i]; c.b.inverse == 0 && c.b.moving() {
			w.Bodies[c.body].Still = 0
		}
	}
	w.findIslands(func(*contact) bool { return true })
	for i := range w.Bodies {
		if b := &w.Bodies[i]; w.free(i) && w.Bodies[w.root(i)].Still >= w.config.SleepSeconds {
			*b = Body{Motion: Motion{Pos: b.Pos, Rot: b.Rot, Asleep: true}, Still: b.Still}
		}
	}
}

func (w *World) timeStillness(i int, seconds float64) {
	b := &w.Bodies[i]
	fastest := b.Vel.Len() + float64(geom.Radians(b.Spin.Len())*w.config.Specs[i].Outer())
	if fastest > w.config.SleepSpeed || b.Load != (Load{}) {
		b.Still = 0
		return
	}
	// No single step is enough, so a body that moved in a step was seen awake before or after it.
	b.Still += min(seconds, float64(w.config.SleepSeconds/2))
}

// findIslands joins the free bodies between which there is a contact that counts.
func (w *World) findIslands(counts func(*contact) bool) {
	for i := range w.scratch {
		w.scratch[i].island = i
	}
	for i := range w.contacts {
		if c := &w.contacts[i]; c.other < len(w.Bodies) && w.free(c.body) && w.free(c.other) && counts(c) {
			w.join(c.body, c.other)
		}
	}
}

// root returns the body of an island that has been still for the least time.
func (w *World) root(i int) int {
	for w.scratch[i].island != i {
		i = w.scratch[i].island
	}
	return i
}

func (w *World) join(i, j int) {
	i, j = w.root(i), w.root(j)
	if w.Bodies[j].Still < w.Bodies[i].Still {
		i, j = j, i
	}
	w.scratch[j].island = i
}
