package link

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/seconds"
)

// Every ping translates its words, and Windows writes them in the console's code page. So a line is known by its shape:
// its digits, its equals signs, the letters TTL, and how it ends. Those are the same bytes in every such encoding.

const maxRoundTrip = time.Hour

type lineKind uint8

const (
	// otherLine may be a lost probe on Windows, if the summary needs it to be.
	otherLine lineKind = iota
	// probeLine is a reply, or a line that names the probe that has none.
	probeLine
	// sentenceLine is how Windows tells of a lost probe.
	sentenceLine
	// unixHeader starts a run. A windowsHeading may do that, or stand over a summary.
	unixHeader
	windowsHeading
	unixSummary
	windowsSummary
)

// pingLine is what one line says.
type pingLine struct {
	kind lineKind
	ping ping
	// sequence is the probe's number if numbered, or in a header that of the first probe.
	sequence int
	numbered bool
	// sent, received and elapsed are a summary's. A count that it lacks is −1.
	sent, received int
	elapsed        time.Duration
}

var (
	stampPattern = regexp.MustCompile(`^\[(\d+[.,]\d+)\]`)
	clockPattern = regexp.MustCompile(`^(\d\d):(\d\d):(\d\d\.\d+) `) // macOS, with --apple-time

	// valuePattern finds time=12.3, TTL=57 and Sent = 4.
	valuePattern    = regexp.MustCompile(`(?i)(ttl|hlim|seq|req|sql|ident)?( ?)([=<])( ?)(\d+(?:[.,]\d+)?)`)
	sequencePattern = regexp.MustCompile(`_seq (\d{1,9})\b`) // BSD's "Request timeout for icmp_seq 7"
	// unitPattern is what may follow a round trip: a unit, and then nothing, a TTL or a remark.
	unitPattern = regexp.MustCompile(`^ ?(?:ms\b|[^\s\d,./=]{1,12}\.?(?:\s*$| +(?i:ttl)| ?[(（]))|^ +(?i:ttl)`)

	headerPattern  = regexp.MustCompile(`^PING6?[ (]|^[^=]* \d+\(\d+\) `)
	percentPattern = regexp.MustCompile(`\d ?%|%\d|^\d+ packets transmitted`)
	elapsedPattern = regexp.MustCompile(`%(?:[\d.,]*\d)?[^,，\d]*[,，]\D*(\d{1,12})`)
	countPattern   = regexp.MustCompile(`\d{1,9}`)
	addressPattern = regexp.MustCompile(`\d+\.\d+\.\d+\.\d+|::|(?:[[:xdigit:]]+:){4}`)
	// failurePattern is for a sentence that has lost its full stop, and promptPattern for a failure that takes no time.
	failurePattern = regexp.MustCompile(`(?i)timed out|unreachable|general failure|transmit failed|expired in transit|` +
		`berschreitung|nicht erreichbar|lai d.+attente|tiempo de espera|esgotado o tempo|richiesta scaduta`)
	promptPattern = regexp.MustCompile(`(?i)^ping ?:|general|allgemeiner|général|unreachable`)
)

// value is a number after an equals sign, or after a less-than sign.
type value struct {
	// label is the end of the word before the sign, in lower case, if that is one that every language keeps.
	label, number, rest string
	below, spaced       bool
}

func valuesOf(line string) (values []value) {
	for _, at := range valuePattern.FindAllStringSubmatchIndex(line, 8) {
		v := value{number: line[at[10]:at[11]], rest: line[at[11]:], below: line[at[6]] == '<', spaced: at[5] > at[4] && at[9] > at[8]}
		if at[2] >= 0 {
			v.label = strings.ToLower(line[at[2]:at[3]])
		}
		values = append(values, v)
	}
	return values
}

func (v value) isTTL() bool { return v.label == "ttl" || v.label == "hlim" }

func readPingLine(line string) (pingLine, error) {
	if headerPattern.MatchString(line) {
		// BSD and BusyBox count from 0, and iputils from 1.
		if strings.Contains(line, "): ") || strings.HasPrefix(line, "PING6") {
			return pingLine{kind: unixHeader}, nil
		}
		return pingLine{kind: unixHeader, sequence: 1}, nil
	}
	values := valuesOf(line)
	if len(values) > 0 && values[0].spaced {
		return readWindowsSummary(values), nil
	}
	if l, err := readProbe(line, values); err != nil || l.kind == probeLine {
		return l, err
	}
	return readWords(line), nil
}

func readWindowsSummary(values []value) pingLine {
	if len(values) < 2 || strings.HasPrefix(strings.TrimSpace(values[0].rest), "m") {
		return pingLine{kind: windowsSummary, sent: -1} // the rest of one, or its times
	}
	return pingLine{kind: windowsSummary, sent: whole(values[0].number), received: whole(values[1].number)}
}

func readProbe(line string, values []value) (l pingLine, err error) {
	sequence := slices.IndexFunc(values, func(v value) bool { return v.label == "seq" || v.label == "req" || v.label == "sql" })
	if ttl := slices.IndexFunc(values, value.isTTL); sequence < 0 && ttl > 0 && ttl < len(values)-1 {
		sequence = 0 // only Unix puts the time after the TTL, and before it stands the sequence number, by whatever name
	}
	if sequence >= 0 {
		l = pingLine{kind: probeLine, numbered: true, sequence: whole(values[sequence].number)}
	} else if found := sequencePattern.FindStringSubmatch(line); found != nil {
		l = pingLine{kind: probeLine, numbered: true, sequence: whole(found[1])}
	}
	for i, v := range slices.Backward(values) {
		if v.label == "" && i != sequence && unitPattern.MatchString(v.rest) {
			l.kind = probeLine
			l.ping, err = readReply(line, v)
			return l, err
		}
	}
	if strings.Contains(line, "time=") {
		return l, fmt.Errorf("can't read the round trip in %.100q", line)
	}
	return l, nil
}

func readReply(line string, v value) (ping, error) {
	roundTrip, ok := seconds.ParseScaled(strings.Replace(v.number, ",", ".", 1), -3)
	if !ok || roundTrip > maxRoundTrip {
		return ping{}, fmt.Errorf("a round trip of %.20s ms is over the limit of an hour", v.number)
	}
	if v.below {
		roundTrip /= 2
	}
	received, stamped := readStamp(line)
	remarked := strings.ContainsAny(v.rest, "(（") && !strings.Contains(v.rest, "(DUP") && !strings.Contains(v.rest, "ADDRESS")
	return ping{roundTrip: roundTrip, answered: true, remarked: remarked, sent: received - roundTrip, stamped: stamped}, nil
}

// readWords takes a line that gives no probe's figures.
func readWords(line string) pingLine {
	last, hasAddress := line[len(line)-1], addressPattern.MatchString(line)
	switch counts := countPattern.FindAllString(line, 2); {
	case line[0] == '(' && strings.Contains(line, "%"):
		return pingLine{kind: windowsSummary, sent: -1}
	case percentPattern.MatchString(line) && !hasAddress && !strings.ContainsAny(line, "=/"):
		l := pingLine{kind: unixSummary, sent: whole(counts[0]), received: -1}
		if len(counts) == 2 {
			l.received = whole(counts[1])
		}
		if found := elapsedPattern.FindStringSubmatch(line); found != nil {
			l.elapsed = time.Duration(whole(found[1])) * time.Millisecond
		}
		return l
	case last == ':', strings.HasSuffix(line, "："), last != '.' && hasAddress && strings.Contains(line, "Ping"):
		return pingLine{kind: windowsHeading}
	}
	// A reply from a router, or a failure to send, comes at once. Only silence is waited for.
	l := pingLine{ping: ping{timedOut: !hasAddress && !promptPattern.MatchString(line), certain: hasAddress || failurePattern.MatchString(line)}}
	// In Shift JIS and Big5, the second byte of a full stop is a letter.
	if last == '.' || last >= 0x80 || strings.HasSuffix(line, "\x81B") || strings.HasSuffix(line, "\xa1C") || failurePattern.MatchString(line) {
		l.kind = sentenceLine
	}
	return l
}

// whole reads digits that a pattern has already vetted.
func whole(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32) // out of range gives the nearest that isn't
	return int(n)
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
