package capture

import (
	"net/netip"
	"testing"
	"time"
)

func flowOf(from, to string, times ...time.Duration) *Flow {
	flow := &Flow{Client: netip.MustParseAddrPort(from), Server: netip.MustParseAddrPort(to)}
	for _, at := range times {
		flow.Packets[0] = append(flow.Packets[0], Packet{Time: at})
	}
	return flow
}

func TestAFlowIsChosenByItsNameOrItsSize(t *testing.T) {
	const game, lookup = "192.0.2.2:50000-192.0.2.1:7777", "192.0.2.2:50001-192.0.2.9:53"
	file := &File{Flows: []*Flow{
		// These are one packet, seen on four interfaces.
		flowOf("192.0.2.2:50001", "192.0.2.9:53", 0, 1, 2, 3),
		// The server spoke first, and is known by its port.
		flowOf("192.0.2.1:7777", "192.0.2.2:50000", 0, time.Second),
	}}
	file.tidyFlows()
	for name, want := range map[string]string{"": game, "7777": game, "192.0.2.9": lookup, "50001-53": lookup, game: game} {
		if flow, err := file.Choose(name); err != nil || flow.String() != want {
			t.Errorf("%q gave %v, error %v, want %s", name, flow, err, want)
		}
	}
	if flow, err := file.Choose("8888"); err == nil {
		t.Errorf("a port that no flow has gave %v", flow)
	}
}
