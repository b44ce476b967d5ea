package capture

import (
	"net/netip"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/zeebo/xxh3"
)

// firstLayer reports false for a link type that gopacket can't decode.
func firstLayer(link layers.LinkType) (gopacket.Decoder, bool) {
	switch link {
	case layers.LinkTypeIPv4, layers.LinkTypeIPv6, 12, 14: // the last two are raw IP, as some systems number it
		return layers.LinkTypeRaw, true
	}
	return link, int(link) < len(layers.LinkTypeMetadata) && layers.LinkTypeMetadata[link].DecodeWith != nil
}

// hashedBytes is as much of a payload as any first fragment holds.
const hashedBytes = 1024

// decode finds the outermost UDP packet in a frame. A datagram that was fragmented counts by its first fragment.
func decode(data []byte, first gopacket.Decoder) (from, to netip.AddrPort, p Packet, isUDP bool) {
	packet := gopacket.NewPacket(data, first, gopacket.DecodeOptions{Lazy: true, NoCopy: true})
	network := packet.NetworkLayer()
	if network == nil {
		return from, to, p, false
	}
	udp, isUDP := packet.TransportLayer().(*layers.UDP)
	if !isUDP {
		udp = new(layers.UDP)
		if udp.DecodeFromBytes(firstFragment(packet), gopacket.NilDecodeFeedback) != nil {
			return from, to, p, false
		}
	}
	source, sourceOK := netip.AddrFromSlice(network.NetworkFlow().Src().Raw())
	target, targetOK := netip.AddrFromSlice(network.NetworkFlow().Dst().Raw())
	copy(p.Head[:], udp.Payload)
	p.Content = xxh3.HashSeed(udp.Payload[:min(len(udp.Payload), hashedBytes)], uint64(udp.Length))
	// A UDP layer is there, but empty, if the frame ends inside its header.
	return netip.AddrPortFrom(source, uint16(udp.SrcPort)), netip.AddrPortFrom(target, uint16(udp.DstPort)), p,
		sourceOK && targetOK && len(udp.Contents) > 0
}

func firstFragment(packet gopacket.Packet) []byte {
	if ip, ok := packet.NetworkLayer().(*layers.IPv4); ok && ip.Protocol == layers.IPProtocolUDP && ip.FragOffset == 0 {
		return ip.Payload
	}
	if ip, ok := packet.Layer(layers.LayerTypeIPv6Fragment).(*layers.IPv6Fragment); ok && ip.NextHeader == layers.IPProtocolUDP && ip.FragmentOffset == 0 {
		return ip.Payload
	}
	return nil
}
