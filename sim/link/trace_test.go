package link

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/sim"
)

// describe gives each probe as "time:round trip", in milliseconds, then the period.
func describe(trace *sim.LinkTrace) (text string) {
	for _, p := range trace.Probes {
		if p.Lost {
			text += fmt.Sprintf("%d:lost ", p.Time/ms)
		} else {
			text += fmt.Sprintf("%d:%v ", p.Time/ms, float64(p.RoundTrip)/1e6)
		}
	}
	return text + trace.Period.String()
}

var pingLogs = map[string]string{
	// Stamps, a late reply, a duplicate, and a loss that only the summary shows.
	`PING h (h) 56(84) bytes of data.
[100.010] 64 bytes from h: icmp_seq=1 ttl=9 time=10 ms
[100.399] no answer yet for icmp_seq=2
[100.420] 64 bytes from h: icmp_seq=3 ttl=9 time=20.0 ms
[100.500] 64 bytes from h: icmp_seq=2 ttl=9 time=300 ms
[100.510] 64 bytes from h: icmp_seq=3 ttl=9 time=110 ms (DUP!)
4 packets transmitted, 3 received, +1 duplicates, 25% packet loss, time 601ms
rtt min/avg/max/mdev = 10.0/110.0/300.0/1.0 ms`: "0:10 200:300 400:20 600:lost 800ms",

	`64 bytes from h: icmp_seq=65535 ttl=9 time=1,5 ms
64 bytes from h: icmp_seq=1 ttl=9 time=2 ms`: "0:1.5 1000:lost 2000:2 3s",

	`From g icmp_seq=1 Destination Host Unreachable
64 bytes from h: icmp_seq=2 ttl=9 time=2 ms
2 packets transmitted, 1 received, +1 errors, 50% packet loss, time 100ms
PING h
64 bytes from h: icmp_seq=1 ttl=9 time=3 ms`: "0:lost 100:2 200:3 300ms",

	`Request timeout for icmp_seq 0
10:00:00.510000 64 bytes from h: icmp_seq=1 ttl=9 time=10.000 ms
10:00:01.020000 64 bytes from h: icmp_seq=2 ttl=9 time=20.000 ms`: "0:lost 500:10 1000:20 1.5s",

	`Pinging h with 32 bytes of data:
Reply from h: bytes=32 time<1ms TTL=9
Request timed out.
Reply from g: Destination host unreachable.
Antwort von h: Bytes=32 Zeit=7ms TTL=9
    Minimum = 0ms, Maximum = 7ms, Average = 3ms`: "0:0.5 1000:lost 5000:lost 6000:7 7s",
}

func TestPingLogs(t *testing.T) {
	for log, want := range pingLogs {
		r, err := parseTrace(strings.NewReader(log), "f")
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(r.Up); got != want {
			t.Errorf("got %s, want %s, from\n%s", got, want, log)
		}
	}
}

func TestTraceFaults(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                     "f:1: is empty",
		"0\n0\n":                 "f:1: the trace lasts no time",
		"1\n5\n\n4\n":            "f:4: 4 is less than",
		"1\n2.5\n":               `f:2: "2.5" is not a whole number`,
		"Request timed out.\n":   "f:1: none of the 1 pings",
		"\nicmp_seq=1 time=fast": "f:2: can't read the round trip",
		"icmp_seq=1 time=1 ms\n999999999 packets transmitted": "f:2: the log has more than the limit",
	} {
		if _, err := parseTrace(strings.NewReader(text), "f"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// loadSample reads one of other people's traces, which are kept beside the repository.
func loadSample(t *testing.T, name string) *sim.LinkTrace {
	t.Helper()
	const folder = "../../../shared/data/net/"
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("the sample files are not here: %v", err)
	}
	trace, err := LoadTrace(folder + name)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// percentile is by nearest rank, in milliseconds.
func percentile(times []time.Duration, share float64) float64 {
	slices.Sort(times)
	return float64(times[int(math.Ceil(share*float64(len(times))))-1]) / 1e6
}

func TestSamplePingLogs(t *testing.T) {
	// Probes, mean interval, median, 99th percentile and largest round trip, lost, longest run lost, longest silence.
	for name, want := range map[string]string{
		"starlink_2025-05-29_linux.txt": "2977 100.8 33.2 118 361 34 5 0.86",
		"vpn_linux.txt":                 "298 1007.3 172 3881 4823 72 72 74.69",
		"short_linux_no_answer_yet.txt": "20 1015.4 30 159 159 5 2 3.04",
		"short_macos.txt":               "3 1000.0 34.786 41.182 41.182 0 0 ",
		"short_windows7.txt":            "10 1000.0 96 194 194 0 0 ",
	} {
		probes := loadSample(t, "ping/"+name).Probes
		var trips, replies []time.Duration
		var run, longestRun int
		for _, p := range probes {
			if run++; !p.Lost {
				run, trips, replies = 0, append(trips, p.RoundTrip), append(replies, p.Time+p.RoundTrip)
			}
			longestRun = max(longestRun, run)
		}
		slices.Sort(replies)
		var silence time.Duration
		for i := 1; i < len(replies); i++ {
			silence = max(silence, replies[i]-replies[i-1])
		}
		// The figures of a log with stamps are between replies. Without stamps, probes are taken to be a second apart.
		span := probes[len(probes)-1].Time
		if strings.Contains(name, "linux") {
			span = replies[len(replies)-1] - replies[0]
		}
		got := fmt.Sprintf("%d %.1f %v %v %v %d %d %.2f", len(probes), float64(span)/1e6/float64(len(probes)-1),
			percentile(trips, 0.5), percentile(trips, 0.99), percentile(trips, 1), len(probes)-len(trips), longestRun, silence.Seconds())
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestSampleMahimahiTraces(t *testing.T) {
	// Seconds, slots, median and 99th percentile of the wait at an empty queue, longest gap.
	for name, want := range map[string]string{
		"Verizon-LTE-short.up":      "140.0 69367 1 361 1.718s",
		"Verizon-LTE-short.down":    "140.0 58655 2 185 1.447s",
		"ATT-LTE-driving-2016.up":   "120.0 19101 8 2860 4.061s",
		"ATT-LTE-driving-2016.down": "120.0 45604 2 594 1.123s",
	} {
		trace := loadSample(t, "mahimahi/"+name)
		var waits []time.Duration
		for at := time.Duration(0); at < trace.Period; at += ms {
			waits = append(waits, slotTime(trace, firstSlot(trace, at))-at)
		}
		gap := WorstDelay(sim.Channel{Trace: trace}, sim.Span{To: trace.Period}).Round(ms)
		got := fmt.Sprintf("%.1f %d %v %v %v", trace.Period.Seconds(), len(trace.Slots), percentile(waits, 0.5), percentile(waits, 0.99), gap)
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func FuzzTrace(f *testing.F) {
	for log := range pingLogs {
		f.Add(log)
	}
	f.Add("0\n3\n3\n7\n")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parseTrace(strings.NewReader(text), "f")
		if err != nil {
			return
		}
		trace := r.Up
		channel := sim.Channel{Trace: trace}
		l := New(channel, 1, "a", Up)
		l.Send(time.Second, nil)
		due, sent := l.Due()
		if trace.Period <= 0 || sent && due != time.Second+WorstDelay(channel, sim.Span{From: time.Second, To: time.Second}) {
			t.Fatalf("the period is %v, and a packet is due at %v", trace.Period, due)
		}
	})
}
