package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
)

// linkResult gives the figures of the direction that loses more, and for a capture those of each.
type linkResult struct {
	outcome
	File string    `json:"file"`
	Kind link.Kind `json:"kind"`
	Flow string    `json:"flow,omitempty"`
	linkFigures
	Up       *linkFigures `json:"up,omitempty"`
	Down     *linkFigures `json:"down,omitempty"`
	Measured []string     `json:"measured"`
	Assumed  []string     `json:"assumed"`
	remarks
}

// linkFigures are those of one direction, so a ping's delays are half its round trips.
type linkFigures struct {
	Seconds    float64 `json:"seconds"`
	Probes     int     `json:"probes"`
	Lost       int     `json:"lost"`
	Loss       float64 `json:"loss"`
	LongestGap float64 `json:"longest_gap_seconds"`
	Delay      struct {
		Min    float64 `json:"min"`
		Median float64 `json:"median"`
		P99    float64 `json:"p99"`
		Max    float64 `json:"max"`
	} `json:"delay_ms"`
	Jitter        float64 `json:"jitter_ms"`
	BitsPerSecond float64 `json:"bits_per_second,omitempty"`
}

func linkCommand(a *app) *cobra.Command {
	var source link.Source
	cmd := &cobra.Command{
		Use:   "link FILE [OTHER_END]",
		Short: "Show what is read from a ping log, a Mahimahi trace or a packet capture",
		Long: `Print a trace's length, losses, gaps, delay and jitter, as a scenario's link would have them, and say what was
measured and what is assumed. A pcap or pcapng capture at one end shows losses and jitter by the sender's rate. With a
capture of the same flow at the other end, each packet's delay is known.`,
		Args:    cobra.RangeArgs(1, 2),
		Example: a.examples("link ping.txt", "link match.pcapng --flow 7777", "link client.pcap server.pcap"),
		RunE: func(_ *cobra.Command, files []string) error {
			if source.File, source.Encoding = files[0], a.encoding; len(files) > 1 {
				source.OtherEnd = files[1]
			}
			r, err := link.Read(source)
			if err != nil {
				return err
			}
			result := &linkResult{
				File: source.File, Kind: r.Kind, Flow: r.Flow, linkFigures: *figuresOf(r.Worse()),
				Measured: r.Measured, Assumed: r.Assumed, remarks: remarks{Notes: r.Notes},
			}
			if r.Up != r.Down {
				result.Up, result.Down = figuresOf(r.Up), figuresOf(r.Down)
			}
			return a.show(result, result.print)
		},
	}
	cmd.Flags().StringVar(&source.Flow, "flow", "", "a capture's UDP flow, as `[CLIENT-]SERVER`, each a port, an address or both; by default the busiest")
	cmd.Flags().Float64Var(&source.Hz, "hz", 0, "the `RATE` at which each end sends, for a capture whose jitter hides it")
	return cmd
}

func figuresOf(trace *sim.LinkTrace) *linkFigures {
	s := link.Summarize(trace)
	ms := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1e3 }
	f := &linkFigures{
		Seconds: finding.Seconds(trace.Period), Probes: s.Probes, Lost: s.Lost, Loss: s.Loss(),
		LongestGap: finding.Seconds(s.LongestGap), Jitter: ms(s.Jitter), BitsPerSecond: s.BitsPerSecond,
	}
	f.Delay.Min, f.Delay.Median, f.Delay.P99, f.Delay.Max = ms(s.Quickest), ms(s.Median), ms(s.Slow), ms(s.Slowest)
	return f
}

func (r *linkResult) print(w io.Writer) {
	line := func(label, format string, args ...any) {
		fmt.Fprintf(w, "  %-12s %s\n", label, finding.Printable(fmt.Sprintf(format, args...)))
	}
	figures := func(prefix string, f *linkFigures) {
		if r.Kind == link.Mahimahi {
			line("capacity", "%.2f Mbit/s; the longest gap is %.3f s", f.BitsPerSecond/1e6, f.LongestGap)
		} else {
			line(prefix+"loss", "%.1f%%, %d of %d; the longest gap is %.3f s", 100*f.Loss, f.Lost, f.Probes, f.LongestGap)
			line(prefix+"jitter", "%.1f ms", f.Jitter)
		}
		line(prefix+"delay", "%.1f to %.1f ms one way; the median is %.1f, and 99%% take at most %.1f", f.Delay.Min, f.Delay.Max, f.Delay.Median, f.Delay.P99)
	}
	fmt.Fprintf(w, "%s  %s, %.3f s\n", finding.Printable(r.File), r.Kind, r.Seconds)
	if r.Flow != "" {
		line("flow", "%s", r.Flow)
	}
	if r.Up == nil {
		figures("", &r.linkFigures)
	} else {
		figures("up ", r.Up)
		figures("down ", r.Down)
	}
	for _, text := range r.Measured {
		line("measured", "%s", text)
	}
	for _, text := range r.Assumed {
		line("assumed", "%s", text)
	}
	r.printRemarks(w)
}
