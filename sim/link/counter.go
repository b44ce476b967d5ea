package link

import "github.com/retick/retick/sim/link/internal/capture"

// A beat with no packet may be a loss, or a sender that had nothing to say, or one whose timer is coarser than its rate.
// Most protocols number their packets near the start of the payload, and those numbers tell the cases apart.

// counterRange is that of seven bits, so that the first byte of a varint counts like the low byte of any other number.
const counterRange = 128

// counterStep is how far a byte's count moved from one packet to the next, the shorter way round.
func counterStep(from, to *capture.Packet, at int) int {
	return int((to.Head[at]-from.Head[at]+counterRange/2)%counterRange) - counterRange/2
}

// withRounds adds the times that the count went round in an outage in which some packets were due. A small step that
// does not fit them is a pause.
func withRounds(step, due int) int {
	const small = 4
	whole := step + max(due-step+counterRange/2, 0)/counterRange*counterRange
	if 0 < step && step <= small && max(whole-due, due-whole) > 2 {
		return step
	}
	return whole
}

// findCounter returns the place of the byte that most often grows by one. One that stands still now and then is no
// sequence number: it may count ticks, or acknowledge the other side's packets.
func findCounter(packets []capture.Packet) (place int, found bool) {
	var most int
	for at := range len(packets[0].Head) {
		var steps, ones, still int
		for i := 1; i < len(packets); i++ {
			from, to := &packets[i-1], &packets[i]
			if from.Head == to.Head && from.Content == to.Content {
				continue // a duplicate
			}
			steps++
			switch counterStep(from, to, at) {
			case 1:
				ones++
			case 0:
				still++
			}
		}
		if ones > max(most, steps/2, len(packets)/4) && 100*still <= steps {
			place, most, found = at, ones, true
		}
	}
	return place, found
}

// tally is how many packets a beat brought, and how many numbers are missing just below theirs.
type tally struct{ passed, lost int }

// tallies returns one for each of the cadence's times, or nil if the packets have no counter.
func (c cadence) tallies(packets []capture.Packet) []tally {
	at, found := findCounter(packets)
	if !found {
		return nil
	}
	missing := c.missing()
	beats, numbers, seen := make([]int, len(packets)), make([]int, len(packets)), map[int]bool{0: true}
	tallies := make([]tally, len(c.times))
	tallies[0].passed = 1
	for i := 1; i < len(packets); i++ {
		beat, step := beats[i-1], counterStep(&packets[i-1], &packets[i], at)
		if beat+1 < len(c.times) && packets[i].Time >= c.times[beat+1] {
			beat++
			step = withRounds(step, (missing[beat]+1)*len(packets)/len(c.times))
		}
		if beats[i], numbers[i] = beat, numbers[i-1]+step; numbers[i] > maxProbes {
			return nil
		}
		if !seen[numbers[i]] {
			seen[numbers[i]] = true
			tallies[beat].passed++
		}
	}
	var highest, byCounter, byBeats int
	for i, number := range numbers {
		for ; highest < number; highest++ {
			if !seen[highest] {
				tallies[beats[i]].lost++
				byCounter++
			}
		}
	}
	for _, n := range missing {
		byBeats += max(n, 0)
	}
	// A count that skips more than the beats do is shared with other packets, or counts frames.
	if !c.several && byCounter > byBeats+len(packets)/100 {
		return nil
	}
	return tallies
}
