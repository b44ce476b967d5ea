package link

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retick/retick/sim/link/internal/capture"
)

var (
	client4, server4 = netip.MustParseAddrPort("192.0.2.2:50000"), netip.MustParseAddrPort("192.0.2.1:7777")
	client6, server6 = netip.MustParseAddrPort("[2001:db8::2]:50000"), netip.MustParseAddrPort("[2001:db8::1]:7777")
)

// datagram is one packet, as a capture saw it.
type datagram struct {
	time     time.Duration
	from, to netip.AddrPort
	number   uint64
}

// ip lays the headers out by the RFCs, with no help from the library that reads them.
func (d datagram) ip() []byte {
	be := binary.BigEndian
	udp := be.AppendUint64(append(be.AppendUint16(be.AppendUint16(nil, d.from.Port()), d.to.Port()), 0, 16, 0, 0), d.number)
	header := []byte{0x45, 0, 0, 36, 0, 0, 0, 0, 64, 17, 0, 0}
	if d.from.Addr().Is6() {
		header = []byte{0x60, 0, 0, 0, 0, 16, 17, 64}
	}
	return slices.Concat(header, d.from.Addr().AsSlice(), d.to.Addr().AsSlice(), udp)
}

type framing struct {
	link   layers.LinkType
	header string
	ng     bool
}

var rawIP = framing{link: layers.LinkTypeRaw}

func (f framing) encode(datagrams []datagram) []byte {
	var out bytes.Buffer
	// A buffer takes everything, so none of these can fail.
	plain := pcapgo.NewWriterNanos(&out)
	write := plain.WritePacket
	if f.ng {
		// The first interface is of another kind, as in a capture on several.
		w, _ := pcapgo.NewNgWriter(&out, layers.LinkTypeLinuxUSB)
		_, _ = w.AddInterface(pcapgo.NgInterface{LinkType: f.link})
		write = func(info gopacket.CaptureInfo, data []byte) error {
			return cmp.Or(w.WritePacket(info, data), w.Flush())
		}
	} else {
		_ = plain.WriteFileHeader(65535, f.link)
	}
	for _, d := range slices.SortedStableFunc(slices.Values(datagrams), func(a, b datagram) int { return cmp.Compare(a.time, b.time) }) {
		data := append([]byte(f.header), d.ip()...)
		_ = write(gopacket.CaptureInfo{Timestamp: time.Unix(1e9, 0).Add(d.time), CaptureLength: len(data), Length: len(data), InterfaceIndex: 1}, data)
	}
	return out.Bytes()
}

func save(t testing.TB, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "capture")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// beats are 200 packets at 50 Hz, without every tenth.
func beats(from, to netip.AddrPort) (all []datagram) {
	for i := range 200 {
		if i%10 != 5 {
			all = append(all, datagram{time.Duration(i) * 20 * ms, from, to, uint64(i)})
		}
	}
	return all
}

func TestEveryFrameType(t *testing.T) {
	const macs, cooked = "\x02....1\x02....2", "\x00\x00\x00\x01\x00\x06\x02....1\x00\x00"
	for name, c := range map[string]struct {
		link   layers.LinkType
		v4, v6 string
	}{
		"Ethernet":      {1, macs + "\x08\x00", macs + "\x86\xdd"},
		"VLAN":          {1, macs + "\x81\x00\x00\x07\x08\x00", macs + "\x88\xa8\x00\x07\x81\x00\x00\x08\x86\xdd"},
		"Linux cooked":  {113, cooked + "\x08\x00", cooked + "\x86\xdd"},
		"cooked 2":      {276, "\x08\x00\x00\x00\x00\x00\x00\x01\x00\x01\x00\x06\x02....1\x00\x00", "\x86\xdd\x00\x00\x00\x00\x00\x01\x00\x01\x00\x06\x02....1\x00\x00"},
		"loopback":      {0, "\x02\x00\x00\x00", "\x1e\x00\x00\x00"},
		"Npcap":         {0, "\x02\x00\x00\x00", "\x18\x00\x00\x00"},
		"OpenBSD's":     {108, "\x00\x00\x00\x02", "\x00\x00\x00\x18"},
		"raw":           {101, "", ""},
		"raw, by an OS": {12, "", ""},
		"IPv4":          {228, "", ""},
		"IPv6":          {229, "", ""},
	} {
		for flow, data := range map[string][]byte{
			"192.0.2.2:50000-192.0.2.1:7777":         framing{c.link, c.v4, false}.encode(beats(server4, client4)),
			"[2001:db8::2]:50000-[2001:db8::1]:7777": framing{c.link, c.v6, true}.encode(beats(server6, client6)),
		} {
			r, err := Read(Source{File: save(t, data)})
			if err != nil {
				t.Errorf("%s: %v", name, err)
			} else if s := Summarize(r.Down); r.Flow != flow || s.Probes != 200 || s.Lost != 20 || s.Slowest > ms || (r.Down.Period-4*time.Second).Abs() > 2*ms {
				t.Errorf("%s: got %s for %v, %+v", name, r.Flow, r.Down.Period, s)
			}
		}
	}
}

func TestLossByCadence(t *testing.T) {
	const period = time.Second / 60
	type sender func(random *rand.Rand, i int, before time.Duration) time.Duration
	onBeat := func(_ *rand.Rand, i int, _ time.Duration) time.Duration { return time.Duration(i) * period }
	jitter := func(most time.Duration) func(*rand.Rand, int) time.Duration {
		return func(random *rand.Rand, _ int) time.Duration { return time.Duration(random.Int64N(int64(most))) }
	}
	for name, c := range map[string]struct {
		send    sender
		delay   func(*rand.Rand, int) time.Duration
		perBeat int
		hz      float64
	}{
		"calm":            {onBeat, jitter(ms), 1, 0},
		"jitter":          {onBeat, jitter(10 * ms), 1, 0},
		"reordered":       {onBeat, jitter(24 * ms), 1, 0},
		"at a known rate": {onBeat, jitter(100 * ms), 1, 60},
		"three a beat":    {onBeat, jitter(ms), 3, 0},
		"stalls": {onBeat, func(_ *rand.Rand, i int) time.Duration {
			return max(time.Duration(30-(i+100)%200), 0) * period * 99 / 100
		}, 1, 0},
		"sleeps between packets": {func(random *rand.Rand, _ int, before time.Duration) time.Duration {
			return before + period + time.Duration(random.Int64N(int64(2*ms)))
		}, jitter(ms), 1, 0},
		"a coarse timer": {func(_ *rand.Rand, i int, _ time.Duration) time.Duration {
			return (time.Duration(i) * 2 * period).Truncate(time.Second / 64)
		}, jitter(ms), 1, 0},
	} {
		for _, loss := range []float64{0, 0.15} {
			random := rand.New(rand.NewPCG(1, 2))
			var packets []capture.Packet
			var sent time.Duration
			const count = 2000
			for i := range count {
				sent = c.send(random, i, sent)
				at := sent + c.delay(random, i)
				for n := range c.perBeat {
					if random.Float64() >= loss {
						packets = append(packets, capture.Packet{Time: at + time.Duration(n)*ms/20})
					}
				}
			}
			slices.SortFunc(packets, func(a, b capture.Packet) int { return cmp.Compare(a.Time, b.Time) })
			beat, found := findCadence(packets, c.hz)
			if !found {
				t.Errorf("%s, loss %v: no cadence", name, loss)
				continue
			}
			trace, err := beat.trace()
			want := 1 - float64(len(packets))/float64(c.perBeat*count)
			if got := Summarize(trace).Loss(); err != nil || math.Abs(got-want) > 0.01 || c.hz == 0 && beat.steady && loss == 0 && got > 0.001 {
				t.Errorf("%s: got a loss of %.4f every %v, want %.4f; error %v", name, got, beat.period, want, err)
			}
		}
	}
}

func TestSequenceNumbersTellALossFromAPause(t *testing.T) {
	const period = 20 * ms
	for name, sendTime := range map[string]func(i time.Duration) time.Duration{
		"pauses":                func(i time.Duration) time.Duration { return i*period + i/150*3*time.Second },
		"the timer of Windows":  func(i time.Duration) time.Duration { return (i * period).Truncate(time.Second / 64) },
		"bursts of any size":    func(i time.Duration) time.Duration { return (i * period).Truncate(130 * ms) },
		"packets that overtake": func(i time.Duration) time.Duration { return i*period + max(i%25-23, 0)*30*ms },
	} {
		for _, loss := range []float64{0, 0.1} {
			random := rand.New(rand.NewPCG(1, 2))
			var packets []capture.Packet
			const count = 2000
			for i := range count {
				if outage := loss > 0 && i >= 610 && i < 745; !outage && random.Float64() >= loss {
					packets = append(packets, capture.Packet{Time: sendTime(time.Duration(i)), Head: [8]byte{'G', byte(i >> 8), byte(i)}})
				}
			}
			slices.SortFunc(packets, func(a, b capture.Packet) int { return cmp.Compare(a.Time, b.Time) })
			s, err := steadiestStream(packets, 0)
			if want := 1 - float64(len(packets))/count; err != nil || s == nil || math.Abs(s.loss-want) > 0.005 {
				t.Errorf("%s: got a loss of %v, want %.4f; error %v", name, s.loss, want, err)
			}
		}
	}
}

// A server sends a snapshot on every third beat, and on the same beats an answer to each move that reached it.
func TestLossAmongSeveralKindsOfPacket(t *testing.T) {
	for _, lossUp := range []float64{0, 0.2} {
		random := rand.New(rand.NewPCG(5, 6))
		var packets []capture.Packet
		for i := range 6000 {
			for kind, sent := range []bool{random.Float64() >= lossUp, i%3 == 0} {
				if sent && random.Float64() >= 0.1 {
					at := time.Duration(i)*time.Second/60 + time.Duration(kind)*ms/10
					packets = append(packets, capture.Packet{Time: at, Head: [8]byte{'G', byte(kind), byte(i)}})
				}
			}
		}
		if s, err := steadiestStream(packets, 0); err != nil || s == nil || math.Abs(s.loss-0.1) > 0.015 {
			t.Errorf("with %v lost on the way up: got %+v, error %v", lossUp, s.loss, err)
		}
	}
}

func TestRandomTrafficShowsNoLoss(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	all := make([]datagram, 1000)
	for i := range all {
		all[i] = datagram{time.Duration(random.Int64N(int64(time.Minute))), client4, server4, uint64(i)}
	}
	r, err := Read(Source{File: save(t, rawIP.encode(all))})
	if err != nil || Summarize(r.Up).Lost > 0 || len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "no steady rate") {
		t.Errorf("got %+v, error %v", r, err)
	}
}

// Packets take 30 ms up and 50 ms down, through a NAT. Every tenth is lost on the way up, and a few are all alike.
func TestBothEnds(t *testing.T) {
	outside := netip.MustParseAddrPort("198.51.100.9:40000")
	for ahead, want := range map[time.Duration][2]time.Duration{0: {30 * ms, 50 * ms}, -time.Hour: {40 * ms, 40 * ms}} {
		var atClient, atServer []datagram
		for i := range 200 {
			at, number := time.Duration(i*i)*ms/10+time.Duration(i)*20*ms, uint64(i)
			if i%7 == 0 {
				number = 0
			}
			atClient = append(atClient, datagram{at, client4, server4, number}, datagram{at + 50*ms, server4, client4, 1000 + number})
			atServer = append(atServer, datagram{ahead + at, server4, outside, 1000 + number})
			if i%10 != 5 {
				atServer = append(atServer, datagram{ahead + at + 30*ms, outside, server4, number})
			}
		}
		a, b := save(t, rawIP.encode(atClient)), save(t, rawIP.encode(atServer))
		for _, source := range []Source{{File: a, OtherEnd: b}, {File: b, OtherEnd: a}} {
			r, err := Read(source)
			if err != nil {
				t.Fatal(err)
			}
			up, down := Summarize(r.Up), Summarize(r.Down)
			if up.Loss() != 0.1 || down.Lost != 0 || [2]time.Duration{up.Slowest, down.Slowest} != want || up.Jitter+down.Jitter != 0 {
				t.Errorf("clock ahead by %v: up %+v, down %+v", ahead, up, down)
			}
		}
	}
}

func TestChoosingAFlowAndBadCaptures(t *testing.T) {
	voice := netip.MustParseAddrPort("192.0.2.9:5004")
	whole := rawIP.encode(slices.Concat(beats(client4, server4), beats(server4, client4), beats(voice, client4)[:50]))
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write(whole); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		data []byte
		how  Source
		want string
	}{
		{whole, Source{Flow: "7777"}, "192.0.2.2:50000-192.0.2.1:7777"},
		{whole, Source{Flow: "192.0.2.9"}, "-192.0.2.9:5004"},
		{whole, Source{Flow: "50000-192.0.2.9:5004"}, "-192.0.2.9:5004"},
		{whole, Source{Flow: "27015"}, "the busiest are 192.0.2.2:50000-192.0.2.1:7777 (360 packets)"},
		{zipped.Bytes(), Source{}, "192.0.2.1:7777"},
		{whole[:len(whole)-5], Source{}, "cut off in packet 410"},
		{whole[:10], Source{}, "not a pcap or pcapng capture"},
		{whole[:24], Source{}, "none of its 0 frames"},
		{framing{link: 147}.encode(beats(client4, server4)), Source{}, "180 frames of link type 147"},
		{whole, Source{OtherEnd: save(t, rawIP.encode([]datagram{{0, client4, server4, 999}}))}, "not two ends of one flow"},
		{[]byte("1\n2\n"), Source{Flow: "7777"}, "takes no flow"},
	} {
		c.how.File = save(t, c.data)
		r, err := Read(c.how)
		var said string
		if err != nil {
			said = err.Error()
		} else {
			said = r.Flow + strings.Join(r.Notes, "\n")
		}
		if !strings.Contains(said, c.want) {
			t.Errorf("%+v: got %q, want %q", c.how, said, c.want)
		}
	}
}

func FuzzCapture(f *testing.F) {
	few := slices.Concat(beats(client4, server4)[:12], beats(server4, client4)[:3])
	f.Add(rawIP.encode(few))
	f.Add(framing{0, "\x02\x00\x00\x00", true}.encode(few))
	other := save(f, rawIP.encode(few))
	f.Fuzz(func(t *testing.T, data []byte) {
		path := save(t, data)
		for _, source := range []Source{{File: path}, {File: path, Hz: 50}, {File: path, OtherEnd: other}} {
			r, err := Read(source)
			if err != nil || r.Kind != Capture {
				continue
			}
			for i, p := range r.Worse().Probes {
				if p.RoundTrip < 0 || p.Time >= r.Worse().Period || i > 0 && p.Time <= r.Worse().Probes[i-1].Time {
					t.Fatalf("probe %d is %+v", i, p)
				}
			}
		}
	})
}
