// Package capture reads the UDP packets of a pcap or pcapng file, and sorts them into flows.
package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/bits"
	"net/netip"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retick/retick/internal/textfile"
)

const (
	// maxBytes is after gzip, if the file has that.
	maxBytes   = 1 << 30
	maxPackets = 1 << 22
	maxFlows   = 1 << 16
	// latestSecond is in the year 2071. Sums and differences of times up to it fit a time.Duration.
	latestSecond = 3_200_000_000

	ngMagic   = "\x0a\x0d\x0d\x0a"
	gzipMagic = "\x1f\x8b"
)

// Is reports whether a file that starts with these 12 bytes is a capture, or may be a compressed one.
func Is(head []byte) bool {
	for _, magic := range []string{"\xa1\xb2\xc3\xd4", "\xd4\xc3\xb2\xa1", "\xa1\xb2\x3c\x4d", "\x4d\x3c\xb2\xa1", gzipMagic} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return true
		}
	}
	// The magic of pcapng is line endings, so its mark of byte order is looked for too.
	return len(head) >= 12 && string(head[:4]) == ngMagic && (string(head[8:12]) == "\x1a\x2b\x3c\x4d" || string(head[8:12]) == "\x4d\x3c\x2b\x1a")
}

// File is what a capture holds.
type File struct {
	// Flows are in order of their packets, the busiest first.
	Flows []*Flow
	// Notes say what could not be used.
	Notes []string

	byEnds  map[[2]netip.AddrPort]*Flow
	packets int
	// unknown counts the frames of each link type that can't be decoded, and timeless those without a usable time.
	unknown  map[layers.LinkType]int
	timeless int
	dropped  map[int]uint64
}

// Read reads a file.
func Read(path string) (*File, error) {
	file, size, err := textfile.OpenRaw(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f, err := Parse(io.LimitReader(file, size))
	return f, textfile.At(path, 0, err)
}

// Parse reads a stream. One that is cut off, as when the capture was killed, is read up to its last whole packet.
func Parse(stream io.Reader) (*File, error) {
	f := &File{byEnds: map[[2]netip.AddrPort]*Flow{}, unknown: map[layers.LinkType]int{}, dropped: map[int]uint64{}}
	raw := bufio.NewReader(stream)
	limited := &io.LimitedReader{R: raw, N: maxBytes + 1}
	if head, _ := raw.Peek(len(gzipMagic)); string(head) == gzipMagic { // an error comes up again when the rest is read
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
		limited.R = unzipped
	}
	next, err := f.open(bufio.NewReaderSize(limited, 64<<10))
	if err != nil {
		return nil, fmt.Errorf("not a pcap or pcapng capture: %w", err)
	}
	frames := 0
	for ; err == nil; frames++ {
		var fr frame
		if fr, err = next(); err == nil {
			err = f.add(fr)
		}
	}
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("is larger than the limit of %d bytes; cut it with editcap, or capture with a filter", maxBytes)
	case errors.Is(err, io.ErrUnexpectedEOF):
		f.Notes = append(f.Notes, fmt.Sprintf("the file is cut off in packet %d, and is read up to there", frames))
	case !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("packet %d: %w", frames, err)
	}
	return f, f.finish(frames - 1)
}

// frame is a packet as it was captured. Its data lasts until the next is read.
type frame struct {
	data []byte
	time time.Time
	link layers.LinkType
}

func (f *File) open(stream *bufio.Reader) (next func() (frame, error), err error) {
	head, _ := stream.Peek(len(ngMagic))
	if bytes.HasPrefix(head, []byte(gzipMagic)) {
		return nil, errors.New("it is compressed twice") // pcapgo would unpack it past the limit
	}
	if string(head) != ngMagic {
		r, err := pcapgo.NewReader(stream)
		return func() (frame, error) {
			data, info, err := r.ZeroCopyReadPacketData()
			return frame{data, info.Timestamp, r.LinkType()}, err
		}, err
	}
	// Without WantMixedLinkType, pcapgo drops in silence the packets of any interface unlike the first.
	r, err := pcapgo.NewNgReader(stream, pcapgo.NgReaderOptions{
		WantMixedLinkType: true,
		StatisticsCallback: func(index int, stats pcapgo.NgInterfaceStatistics) {
			if stats.PacketsDropped != pcapgo.NgNoValue64 {
				f.dropped[index] = stats.PacketsDropped
			}
		},
	})
	return func() (frame, error) {
		data, info, err := r.ZeroCopyReadPacketData()
		if err != nil {
			return frame{}, err
		}
		from, err := r.Interface(info.InterfaceIndex)
		return frame{data, exactTime(info, from.TimestampResolution), from.LinkType}, err
	}, err
}

// exactTime undoes pcapgo's scaling of a clock that counts in powers of two, whose factor it rounds to a whole number.
func exactTime(info gopacket.CaptureInfo, resolution pcapgo.NgResolution) time.Time {
	if !resolution.Binary() || info.Timestamp.IsZero() {
		return info.Timestamp
	}
	perSecond := uint64(1) << resolution.Exponent()
	second := perSecond * max(1e9/perSecond, 1) / max(perSecond/1e9, 1) // what pcapgo makes of a whole second
	high, low := bits.Mul64(uint64(info.Timestamp.Nanosecond()), 1e9)
	nanoseconds, _ := bits.Div64(high, low, second)
	return time.Unix(info.Timestamp.Unix(), int64(nanoseconds))
}

func (f *File) add(fr frame) error {
	first, known := firstLayer(fr.link)
	if !known {
		f.unknown[fr.link]++
		return nil
	}
	from, to, packet, isUDP := decode(fr.data, first)
	switch {
	case !isUDP:
		return nil
	case fr.time.Unix() < 0 || fr.time.Unix() > latestSecond:
		f.timeless++
		return nil
	case f.packets == maxPackets:
		return fmt.Errorf("the capture has more than the limit of %d UDP packets; capture with a filter on the game's port", maxPackets)
	}
	flow := cmp.Or(f.byEnds[[2]netip.AddrPort{from, to}], f.byEnds[[2]netip.AddrPort{to, from}])
	if flow == nil {
		if len(f.Flows) == maxFlows {
			return fmt.Errorf("the capture has more than the limit of %d UDP flows; capture with a filter on the game's port", maxFlows)
		}
		flow = &Flow{Client: from, Server: to}
		f.Flows, f.byEnds[[2]netip.AddrPort{from, to}] = append(f.Flows, flow), flow
	}
	direction := 0
	if from != flow.Client {
		direction = 1
	}
	f.packets, packet.Time = f.packets+1, time.Duration(fr.time.UnixNano())
	flow.Packets[direction] = append(flow.Packets[direction], packet)
	return nil
}

func (f *File) finish(frames int) error {
	for _, link := range slices.Sorted(maps.Keys(f.unknown)) {
		f.Notes = append(f.Notes, fmt.Sprintf("passed over %d frames of link type %d, which retick can't decode", f.unknown[link], link))
	}
	if f.timeless > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("passed over %d packets that have no time", f.timeless))
	}
	for _, index := range slices.Sorted(maps.Keys(f.dropped)) {
		if n := f.dropped[index]; n > 0 {
			f.Notes = append(f.Notes, fmt.Sprintf("the capture itself dropped %d packets, which look like the link's losses", n))
		}
	}
	if len(f.Flows) == 0 {
		err := fmt.Errorf("none of its %d frames is a UDP packet that can be read", frames)
		for _, note := range f.Notes {
			err = fmt.Errorf("%w; %s", err, note)
		}
		return err
	}
	f.tidyFlows()
	return nil
}
