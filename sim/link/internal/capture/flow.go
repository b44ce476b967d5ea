package capture

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Packet is one UDP datagram.
type Packet struct {
	// Time counts from 1970, by the capturing machine's clock.
	Time time.Duration
	// Content is a hash of the payload.
	Content uint64
	// Head is the start of the payload, where a game says what kind of message it is.
	Head [8]byte
}

// Flow is the packets between two ends.
type Flow struct {
	Client, Server netip.AddrPort
	// Packets are those to the server, and those from it, each in order of time.
	Packets [2][]Packet
}

// String names the flow as [File.Choose] takes it.
func (f *Flow) String() string { return f.Client.String() + "-" + f.Server.String() }

func (f *Flow) size() int { return len(f.Packets[0]) + len(f.Packets[1]) }

func (f *Flow) reversed() *Flow {
	return &Flow{Client: f.Server, Server: f.Client, Packets: [2][]Packet{f.Packets[1], f.Packets[0]}}
}

// sameFrame is how soon a packet can come again on a second interface, as it does in a capture on all of them.
const sameFrame = 100 * time.Microsecond

// tidyFlows orders the flows, and their packets, and finds each one's server: the end whose port is not a system's pick,
// or else the one with more peers, or else the one that was spoken to first.
func (f *File) tidyFlows() {
	const firstEphemeral = 32768
	peers := map[netip.AddrPort]int{}
	for _, flow := range f.Flows {
		peers[flow.Client]++
		peers[flow.Server]++
	}
	for i, flow := range f.Flows {
		for direction, packets := range flow.Packets {
			slices.SortStableFunc(packets, func(a, b Packet) int { return cmp.Compare(a.Time, b.Time) })
			flow.Packets[direction] = slices.CompactFunc(packets, func(a, b Packet) bool {
				return a.Content == b.Content && (a.Time-b.Time).Abs() < sameFrame
			})
		}
		if cmp.Or(cmp.Compare(flow.Server.Port()/firstEphemeral, flow.Client.Port()/firstEphemeral),
			cmp.Compare(peers[flow.Client], peers[flow.Server])) > 0 {
			f.Flows[i] = flow.reversed()
		}
	}
	slices.SortStableFunc(f.Flows, func(a, b *Flow) int { return cmp.Compare(b.size(), a.size()) })
}

// Choose returns the busiest flow that fits a name: SERVER, or CLIENT-SERVER, where each is a port, an address, or both.
// The name "" fits all.
func (f *File) Choose(name string) (*Flow, error) {
	client, server, hasClient := strings.Cut(name, "-")
	if !hasClient {
		client, server = "", name
	}
	var names []string
	for _, flow := range f.Flows {
		for _, flow := range []*Flow{flow, flow.reversed()} {
			if fits(flow.Client, client) && fits(flow.Server, server) {
				return flow, nil
			}
		}
		const most = 5
		if len(names) < most {
			names = append(names, fmt.Sprintf("%v (%d packets)", flow, flow.size()))
		}
	}
	return nil, fmt.Errorf("no UDP flow fits %q, as SERVER or CLIENT-SERVER, each a port, an address or both; the busiest are %s",
		name, strings.Join(names, ", "))
}

func fits(end netip.AddrPort, name string) bool {
	name = strings.TrimSpace(name)
	address, _ := netip.ParseAddr(strings.Trim(name, "[]")) // what doesn't parse equals no end
	both, _ := netip.ParseAddrPort(name)
	return name == "" || strings.TrimPrefix(name, ":") == strconv.Itoa(int(end.Port())) || address == end.Addr() || both == end
}

// Twin returns the flow that has most of another capture's flow's packets, turned the same way, or nil if none has any.
func (f *File) Twin(other *Flow) (twin *Flow) {
	var contents [2]map[uint64]bool
	for direction, packets := range other.Packets {
		contents[direction] = make(map[uint64]bool, len(packets))
		for _, p := range packets {
			contents[direction][p.Content] = true
		}
	}
	most := 0
	for _, flow := range f.Flows {
		for _, flow := range []*Flow{flow, flow.reversed()} {
			shared := 0
			for direction, packets := range flow.Packets {
				for _, p := range packets {
					if contents[direction][p.Content] {
						shared++
					}
				}
			}
			// A server may send all its clients the same, so the same address settles a tie.
			if shared > most || shared == most && most > 0 && flow.Client == other.Client {
				twin, most = flow, shared
			}
		}
	}
	return twin
}
