package codec

import (
	"bytes"
	"hash/crc32"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyPacketsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var written, read packetLog
		peers := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b"}), 0, 12).Draw(t, "peers")
		var packets [][]byte
		for _, peer := range peers {
			length := rapid.IntRange(0, 40).Draw(t, "length")
			packet := rapid.SliceOfN(rapid.Byte(), length, length).Draw(t, "packet")
			if rapid.Bool().Draw(t, "summed") {
				packet = le.AppendUint32(packet, crc32.Checksum(packet, castagnoli))
			}
			written.add(peer, packet)
			packets = append(packets, packet)
		}
		if rest, err := read.decode(append(slices.Concat(written.encode()...), 7)); err != nil || !bytes.Equal(rest, []byte{7}) {
			t.Fatalf("%v, leaving %x", err, rest)
		}
		for i, peer := range peers {
			if got, err := read.take(peer); err != nil || !bytes.Equal(got, packets[i]) {
				t.Fatalf("packet %d is %x, %v", i, got, err)
			}
		}
		if _, err := read.take("a"); err == nil || read.size != 0 {
			t.Fatal("there is a packet too many")
		}
	})
}

// This is the layout in the rtk package's comment, worked by hand. It must never change.
func TestTheLayoutOfPackets(t *testing.T) {
	var log packetLog
	first, second := make([]byte, 22), make([]byte, 22)
	first[0], first[21], second[1], second[21] = 0xff, 5, 1, 7
	log.add("a", first)
	log.add("a", le.AppendUint32(second, crc32.Checksum(second, castagnoli)))
	fronts := make([]byte, 40)
	fronts[0], fronts[20] = 0xff, 1 // 0x100 − 0xff
	want := slices.Concat([]byte{1, 2, 22 << 2, 1}, fronts, []byte{0, 0}, []byte{5, 2})
	if got := slices.Concat(log.encode()...); !bytes.Equal(got, want) {
		t.Errorf("got  %x\nwant %x", got, want)
	}
}

func FuzzPacketLog(f *testing.F) {
	f.Add([]byte{1, 2, 3 << 2, 1, 1, 2, 3, 1, 0, 0})
	f.Add([]byte{0xff, 0xff, 0xff, 0x7f, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, raw []byte) {
		var log packetLog
		if _, err := log.decode(raw); err == nil && len(log.data) > (1+crc32.Size)*len(raw) {
			t.Errorf("%d bytes became %d", len(raw), len(log.data))
		}
	})
}
