package link

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	sequenceWrap = 1 << 16
	// maxLeading is the most probes that are taken as lost before the first reply, if no summary says so. A run that
	// starts later than that was cut out of a longer one.
	maxLeading = 64
	// windowsTimeout is how long Windows waits for a reply, unless it is given -w.
	windowsTimeout = 4 * time.Second
)

var errTooManyProbes = fmt.Errorf("the log has more than the limit of %d probes", maxProbes)

// pingLog gathers the probes of one or more runs of ping.
type pingLog struct {
	pings []ping
	run   pingRun
	// stated is the interval that a summary implies, and timeout is the -w of a command line in the log.
	stated, timeout time.Duration
	// summed is what the latest Windows summary counted, since one that Ctrl+Break asks for doesn't end the count.
	summed int
	// failed is set by a line that says in so many words that a probe was lost.
	failed bool
	notes  []string
}

// pingRun is the run that is being read.
type pingRun struct {
	pings []ping
	// numbered is set by the first line with a sequence number, and first is that of pings[0].
	numbered bool
	first    int
	// origin is the number that the run's header says it starts from.
	origin    int
	hasHeader bool
	// headed says that the latest line was a Windows heading.
	headed bool
	// english says that the words of every usual failure are known, so any other sentence is likelier a person's remark.
	english bool
}

type ping struct {
	roundTrip time.Duration
	answered  bool
	// remarked marks a reply with a remark in brackets: a bad checksum, or in other languages one from another address.
	remarked bool
	// timedOut marks a probe that Windows waited for, and doubtful a line that may be no probe at all.
	timedOut, doubtful bool
	// certain marks a failure that names an address, or whose words are known.
	certain bool
	// sent is on the log's own clock, if stamped.
	sent    time.Duration
	stamped bool
}

func isAnswered(p ping) bool { return p.answered }
func isDoubtful(p ping) bool { return p.doubtful }

func count(pings []ping, is func(ping) bool) (n int) {
	for _, p := range pings {
		if is(p) {
			n++
		}
	}
	return n
}

var timeoutPattern = regexp.MustCompile(`(?i)\bping(?:\.exe)?\b.* [-/]w (\d{1,7})\b`)

func (l *pingLog) add(text string, number int) error {
	text = strings.ReplaceAll(text, "\u00a0", " ") // as in a log that was copied from a web page
	if found := timeoutPattern.FindStringSubmatch(text); found != nil {
		l.timeout = time.Duration(whole(found[1])) * time.Millisecond
		return nil
	}
	line, err := readPingLine(text)
	switch l.failed = l.failed || line.kind == sentenceLine && failurePattern.MatchString(text); {
	case err != nil:
		return err
	case line.kind == unixHeader:
		err = l.endRun(nil, number)
		l.run.origin, l.run.hasHeader = line.sequence, true
		return err
	case line.kind == unixSummary && l.run.numbered, line.kind == windowsSummary && !l.run.numbered && line.sent >= 0:
		return l.endRun(&line, number)
	case line.numbered:
		return l.run.place(line, maxProbes-len(l.pings))
	case l.run.numbered || l.run.hasHeader && line.kind != probeLine || line.kind == windowsSummary || line.kind == unixSummary:
		return nil
	case line.kind == windowsHeading:
		l.run.headed = true
		return nil
	}
	if l.run.headed {
		err = l.endRun(nil, number)
	}
	if line.ping.doubtful = line.kind == otherLine; len(l.pings)+len(l.run.pings) == maxProbes {
		return errTooManyProbes
	}
	l.run.pings, l.run.english = append(l.run.pings, line.ping), l.run.english || strings.Contains(text, "Reply from ")
	return err
}

// place puts a probe by its sequence number, which wraps at 16 bits, as near to the latest as it can be.
func (r *pingRun) place(line pingLine, room int) error {
	if !r.numbered {
		r.pings, r.numbered, r.first = make([]ping, 1), true, line.sequence
	}
	latest := len(r.pings) - 1
	step := (line.sequence - r.first - latest) & (sequenceWrap - 1)
	if step >= sequenceWrap/2 {
		step -= sequenceWrap
	}
	index := latest + step
	switch {
	case index >= room:
		return errTooManyProbes
	case index < -maxLeading || r.first+index < 0:
		return nil
	case index < 0:
		r.lead(-index)
		index = 0
	}
	r.pings = append(r.pings, make([]ping, max(index+1-len(r.pings), 0))...)
	// The first sound answer counts: later ones are duplicates.
	if was := r.pings[index]; !was.answered || was.remarked && line.ping.answered && !line.ping.remarked {
		r.pings[index] = line.ping
	}
	return nil
}

// lead puts n lost probes before the first.
func (r *pingRun) lead(n int) {
	r.pings, r.first = append(make([]ping, n), r.pings...), r.first-n
}

// endRun takes the run's summary, or nil if it has none, and starts another run.
func (l *pingLog) endRun(summary *pingLine, line int) error {
	switch {
	case summary != nil && summary.sent > maxProbes-len(l.pings):
		return errTooManyProbes
	case l.run.numbered:
		l.endUnixRun(summary, line)
	default:
		l.endWindowsRun(summary, line)
	}
	l.pings, l.run = append(l.pings, l.run.pings...), pingRun{}
	return nil
}

// endUnixRun adds the probes that were lost before the first line and after the last, which only the summary shows.
func (l *pingLog) endUnixRun(summary *pingLine, line int) {
	r := &l.run
	replies := count(r.pings, isAnswered)
	if remarked := count(r.pings, func(p ping) bool { return p.remarked }); remarked < replies && (summary == nil || summary.received < replies) {
		for i, p := range r.pings {
			if p.remarked {
				r.pings[i] = ping{}
			}
		}
		replies -= remarked
	}
	if summary == nil {
		if leading := r.first - r.origin; r.hasHeader && leading > maxLeading {
			l.notef("a run starts at probe %d, and is taken as cut from a longer one", r.first)
		} else if r.hasHeader {
			r.lead(max(leading, 0))
		}
		return
	}
	if summary.elapsed > 0 && summary.sent > 1 {
		l.stated = summary.elapsed / time.Duration(summary.sent-1)
	}
	if !r.hasHeader && summary.elapsed > 0 {
		r.origin = 1 // only iputils gives the time
	}
	if leading := r.first - r.origin; summary.received == replies || r.first <= 1 {
		r.lead(max(min(leading, summary.sent-len(r.pings)), 0))
		r.pings = append(r.pings, make([]ping, max(summary.sent-len(r.pings), 0))...)
	}
	if summary.sent != len(r.pings) || summary.received >= 0 && summary.received != replies {
		l.disagree(summary, line, "")
	}
}

// endWindowsRun decides which lines were probes. Windows numbers none, so only their count can be checked.
func (l *pingLog) endWindowsRun(summary *pingLine, line int) {
	r := &l.run
	for i, p := range r.pings {
		r.pings[i].doubtful = p.doubtful || r.english && !p.answered && !p.certain
	}
	replies, lines, doubtful := count(r.pings, isAnswered), len(r.pings), count(r.pings, isDoubtful)
	if summary == nil && replies == 0 || lines == doubtful {
		r.pings = nil // a title, or what follows a summary
		return
	}
	goesOn := summary != nil && l.summed > 0 && summary.sent == l.summed+lines-doubtful
	if summary == nil || summary.sent != lines || goesOn {
		r.pings = slices.DeleteFunc(r.pings, isDoubtful)
	}
	if summary == nil {
		if doubtful > 0 {
			l.notef("passed over %d lines that are neither a reply nor a sentence about a lost one", doubtful)
		}
		return
	}
	switch l.summed = summary.sent; {
	case goesOn:
	case summary.sent > len(r.pings) && summary.received == replies:
		l.disagree(summary, line, "; the rest are taken as lost at the end")
		r.pings = append(r.pings, slices.Repeat([]ping{{timedOut: true}}, summary.sent-len(r.pings))...)
	case summary.sent == len(r.pings) && summary.received > replies:
		l.disagree(summary, line, `; Windows counts "unreachable" as received`)
	case summary.sent != len(r.pings) || summary.received != replies:
		l.disagree(summary, line, "")
	}
}

func (l *pingLog) disagree(summary *pingLine, line int, why string) {
	l.notef("the summary on line %d says %d sent and %d received, but the lines above it show %d and %d%s",
		line, summary.sent, max(summary.received, 0), len(l.run.pings), count(l.run.pings, isAnswered), why)
}

func (l *pingLog) notef(format string, args ...any) {
	const most = 20
	if len(l.notes) < most {
		l.notes = append(l.notes, fmt.Sprintf(format, args...))
	}
}
