package props

import (
	"time"

	"github.com/retick/retick/sim"
)

func (w *follows) judgeGhost(v *view) {
	if !w.tapped {
		w.passOver("the log may have left out the server's rows")
		return
	}
	w.judged++
	w.fail(w.at(v), mismatch("ghost", "it has left the server, and the client still shows it"))
}

// judgeReturn is for a copy that is back after some ticks without a row.
func (w *follows) judgeReturn() {
	last, path := &w.latest, &w.entity.path
	if w.node.troubled < last.time && w.row.Tick > last.tick+1 && path.during(sim.Span{From: w.heardDown(w.node, last.start), To: last.time}) != nil &&
		path.samples.all()[0].time < last.time {
		w.fail(w.row, mismatch("flicker", "the client lost it for a while, though the server never did"))
	}
}

// presence looks, from the server's side, for a client that doesn't show an entity.
type presence struct {
	*ruleRun
	*track
	since, asked time.Duration
}

func (w *presence) judge() {
	if w.before == nil {
		w.since = w.row.Time
	}
	if !w.tapped || w.diverged || w.traits.AuthorityOnly || w.row.Time-w.asked < longSilence/2 {
		return
	}
	w.asked = w.row.Time
	for _, client := range w.clients {
		if shown := client.byName[w.entity.name]; shown != nil && shown.row.Time == client.end ||
			client.player.Blind || client.player.Name == "" || len(client.tracks) == 0 || client.end < w.node.start {
			continue
		}
		due := w.oldestShown(client, w.entity, client.start, w.heardDown(client, client.start)) - w.seconds("delay")
		if due > max(w.since, client.player.Join) && client.start < w.node.end {
			missing := *w.row
			missing.Node, missing.Role = client.name, sim.Simulated
			w.fail(&missing, mismatch("missing", "the server has it, and the client doesn't show it"))
		}
	}
}
