//go:build long

package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
)

// relay stands between a client and the server. It drops a tenth of the game's packets, and writes what it gets and what
// it passes on as captures at the two ends would have them, which needs no right to capture.
type relay struct {
	conn           *net.UDPConn
	client, server netip.AddrPort
	// These have the directions up and down, and so the ends at which those start: the client's and the server's.
	files      [2]bytes.Buffer
	sent, lost [2]int
	// toCome has, for each direction and kind of packet, the rest of a shuffled ten.
	toCome [2][256][]int
}

// drops picks one of every ten packets of a kind at random, so that a short match has as much loss in each kind.
func (r *relay) drops(direction link.Direction, kind byte) bool {
	order := r.toCome[direction][kind]
	if len(order) == 0 {
		order = rand.Perm(10)
	}
	r.toCome[direction][kind] = order[1:]
	return order[0] == 0
}

func (r *relay) run() {
	var captures [2]*pcapgo.Writer
	for end := range captures {
		captures[end] = pcapgo.NewWriterNanos(&r.files[end])
		_ = captures[end].WriteFileHeader(65535, layers.LinkTypeRaw) // a buffer takes everything
	}
	buffer := make([]byte, 2048)
	for {
		n, from, err := r.conn.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		direction, to := link.Down, r.client
		if from != r.server {
			direction, to, r.client = link.Up, r.server, from
		}
		frame := frameOf(from, to, buffer[:n])
		info := gopacket.CaptureInfo{Timestamp: time.Now(), CaptureLength: len(frame), Length: len(frame)}
		_ = captures[direction].WritePacket(info, frame)
		if r.sent[direction]++; buffer[0] == kindGame && r.drops(direction, buffer[1]) {
			r.lost[direction]++
			continue
		}
		_ = captures[1-direction].WritePacket(info, frame)
		_, _ = r.conn.WriteToUDPAddrPort(buffer[:n], to) // the peer may have left
	}
}

func frameOf(from, to netip.AddrPort, payload []byte) []byte {
	frame := gopacket.NewSerializeBuffer()
	_ = gopacket.SerializeLayers(frame, gopacket.SerializeOptions{FixLengths: true}, // the addresses are IPv4's, so it can't fail
		&layers.IPv4{Version: 4, Protocol: layers.IPProtocolUDP, SrcIP: from.Addr().AsSlice(), DstIP: to.Addr().AsSlice()},
		&layers.UDP{SrcPort: layers.UDPPort(from.Port()), DstPort: layers.UDPPort(to.Port())},
		gopacket.Payload(payload))
	return frame.Bytes()
}

func TestLongAKnownLossReadsBackFromACapture(t *testing.T) {
	dir := t.TempDir()
	server, address, command := startServer(t, "-dir", dir, "-frames", "1500", "-lean")
	r := &relay{server: netip.MustParseAddrPort(address)}
	var err error
	r.conn, err = net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		r.run()
	}()
	a, b := command("-to", r.conn.LocalAddr().String(), "a"), command("-to", r.server.String(), "b")
	for _, step := range []func() error{a.Start, b.Start, a.Wait, b.Wait, server.Wait, r.conn.Close} {
		check(t, step())
	}
	<-ended

	atClient, atServer := filepath.Join(dir, "client.pcap"), filepath.Join(dir, "server.pcap")
	check(t, os.WriteFile(atClient, r.files[link.Up].Bytes(), 0o600))
	check(t, os.WriteFile(atServer, r.files[link.Down].Bytes(), 0o600))
	read := func(file, otherEnd string) *link.Reading {
		reading, err := link.Read(link.Source{File: file, OtherEnd: otherEnd, Flow: r.server.String()})
		check(t, err)
		return reading
	}
	client, host, both := read(atClient, ""), read(atServer, ""), read(atClient, atServer)
	// On a busy machine a sender misses frames, which one end can't tell from loss. Its own capture shows how many.
	lostBetween := func(sender, receiver *sim.LinkTrace) float64 {
		return 1 - (1-link.Summarize(receiver).Loss())/(1-link.Summarize(sender).Loss())
	}
	for _, c := range []struct {
		name      string
		direction link.Direction
		loss      float64
	}{
		{"up, at the server", link.Up, lostBetween(client.Up, host.Up)},
		{"down, at the client", link.Down, lostBetween(host.Down, client.Down)},
		{"up, at both ends", link.Up, link.Summarize(both.Up).Loss()},
		{"down, at both ends", link.Down, link.Summarize(both.Down).Loss()},
	} {
		got, want := c.loss, float64(r.lost[c.direction])/float64(r.sent[c.direction])
		if t.Logf("%s: %.1f%% were dropped, and %.1f%% read back", c.name, 100*want, 100*got); math.Abs(got-want) > 0.02 {
			t.Fail()
		}
	}
}
