package link

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/seconds"
)

const (
	sequenceWrap = 1 << 16
	maxRoundTrip = time.Hour
)

var (
	stampPattern    = regexp.MustCompile(`^\[(\d+[.,]\d+)\]`)
	clockPattern    = regexp.MustCompile(`^(\d\d):(\d\d):(\d\d\.\d+) `) // macOS, with --apple-time
	sequencePattern = regexp.MustCompile(`(?:\b|_)(?:seq|req)[= ](\d{1,9})\b`)
	// Windows translates the word before the number, and sometimes the unit.
	roundTripPattern = regexp.MustCompile(`(?i)[^\s=<]([=<]) ?(\d+(?:[.,]\d+)?) ?(?:ms\b|мс)`)
	failurePattern   = regexp.MustCompile(`(?i)timed out|unreachable|general failure|transmit failed|expired in transit|` +
		`berschreitung|nicht erreichbar|lai d.+attente|tiempo de espera|esgotado o tempo|richiesta scaduta`)
	summaryPattern = regexp.MustCompile(`^(\d{1,9}) packets transmitted(?:.*time (\d{1,12}) ?ms)?`)
	// Sent, received and lost, in any language.
	windowsSummaryPattern = regexp.MustCompile(`^[^=]+= (\d{1,9}), [^=]+= \d+, [^=]+= (\d{1,9})\b`)
)

// pingLog gathers the probes of one or more runs of ping.
type pingLog struct {
	pings []ping
	// The present run starts at pings[runStart], which has the sequence number firstSequence.
	runStart, firstSequence int
	// stated is the interval that a summary line implies.
	stated time.Duration
}

type ping struct {
	roundTrip time.Duration
	answered  bool
	// sent is on the log's own clock, if stamped.
	sent    time.Duration
	stamped bool
}

func (l *pingLog) started() bool { return len(l.pings) > 0 }

func (l *pingLog) add(line string) error {
	if summary := summaryPattern.FindStringSubmatch(line); summary != nil {
		return l.endRun(whole(summary[1]), summary[2])
	}
	if summary := windowsSummaryPattern.FindStringSubmatch(line); summary != nil {
		return l.endWindowsRun(whole(summary[1]), whole(summary[2]))
	}
	if strings.HasPrefix(line, "PING") {
		l.runStart = len(l.pings)
		return nil
	}
	reply, err := readReply(line)
	if err != nil {
		return err
	}
	index := len(l.pings)
	if sequence := sequencePattern.FindStringSubmatch(line); sequence != nil {
		index = l.indexOf(whole(sequence[1]))
	} else if !reply.answered && !failurePattern.MatchString(line) {
		return nil
	}
	if err := l.growTo(index + 1); err != nil {
		return err
	}
	// The first answer counts: later ones are duplicates.
	if index >= l.runStart && !l.pings[index].answered {
		l.pings[index] = reply
	}
	return nil
}

// whole reads digits that a pattern has already vetted.
func whole(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func readReply(line string) (ping, error) {
	found := roundTripPattern.FindStringSubmatch(line)
	if found == nil {
		if strings.Contains(line, "time=") {
			return ping{}, fmt.Errorf("can't read the round trip in %.100q", line)
		}
		return ping{}, nil
	}
	roundTrip, ok := seconds.ParseScaled(strings.Replace(found[2], ",", ".", 1), -3)
	if !ok || roundTrip > maxRoundTrip {
		return ping{}, fmt.Errorf("a round trip of %.20s ms is over the limit of an hour", found[2])
	}
	if found[1] == "<" {
		roundTrip /= 2
	}
	received, stamped := readStamp(line)
	return ping{roundTrip: roundTrip, answered: true, sent: received - roundTrip, stamped: stamped}, nil
}

func readStamp(line string) (time.Duration, bool) {
	if found := stampPattern.FindStringSubmatch(line); found != nil {
		return seconds.Parse(strings.Replace(found[1], ",", ".", 1))
	}
	if found := clockPattern.FindStringSubmatch(line); found != nil {
		rest, ok := seconds.Parse(found[3])
		return time.Duration(whole(found[1])*60+whole(found[2]))*time.Minute + rest, ok
	}
	return 0, false
}

// indexOf places a sequence number, which wraps at 16 bits, as near to the latest probe as it can be.
func (l *pingLog) indexOf(sequence int) int {
	if l.runStart == len(l.pings) {
		l.firstSequence = sequence
		return l.runStart
	}
	latest := len(l.pings) - 1
	step := (sequence - l.firstSequence - (latest - l.runStart)) & (sequenceWrap - 1)
	if step >= sequenceWrap/2 {
		step -= sequenceWrap
	}
	return latest + step
}

func (l *pingLog) growTo(count int) error {
	if count > maxProbes {
		return errors.New("the log has more than the limit of " + strconv.Itoa(maxProbes) + " probes")
	}
	l.pings = append(l.pings, make([]ping, max(count-len(l.pings), 0))...)
	return nil
}

// endRun takes a summary line, the only sign of probes that were lost at the end. A run that starts at a high sequence
// number was cut out of a longer one, whose summary says nothing of it.
func (l *pingLog) endRun(transmitted int, milliseconds string) (err error) {
	if elapsed, ok := seconds.ParseScaled(milliseconds, -3); ok && transmitted > 1 {
		l.stated = elapsed / time.Duration(transmitted-1)
	}
	if len(l.pings) > l.runStart && l.firstSequence <= 1 {
		err = l.growTo(l.runStart + transmitted)
	}
	l.runStart = len(l.pings)
	return err
}

// endWindowsRun makes sure that no loss went unseen. Windows numbers no probes, so only its wording tells of one.
func (l *pingLog) endWindowsRun(sent, lost int) error {
	seen := len(l.pings) - l.runStart
	l.runStart = len(l.pings)
	if missing := sent - seen; 0 < missing && missing <= lost {
		return fmt.Errorf("%d pings were sent, and only %d lines were understood; write each lost one as \"Request timed out.\"", sent, seen)
	}
	return nil
}
