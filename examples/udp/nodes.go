package main

import (
	"errors"

	"github.com/retick/retick/recorder/live"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

func (p *process) newNode() (*live.Node, error) {
	return live.NewNode(reference.Game(), p.match, p.name, live.Host{Epoch: p.net.epoch, Transmit: p.net.send})
}

// serve runs the reference game's server. A message is tapped when the loop takes it, not when the socket does.
func (p *process) serve() (err error) {
	node, err := p.newNode()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()
	var rows []sim.Row
	return p.loop(func(frame sim.Frame) (bool, error) {
		err := p.recordIfDue(node, rows)
		for m := range p.net.messages() {
			if m.event == "" {
				node.Receive(m.Packet)
				continue
			}
			event := sim.Event{Time: frame.Start, Entity: m.Peer, Kind: m.event, Vector: p.match.Player(m.Peer).At}
			err = errors.Join(err, node.Apply(event))
		}
		if err == nil {
			rows, err = node.Tick(frame)
		}
		return p.net.deserted(), err
	})
}

// play runs one of its clients.
func (p *process) play() (err error) {
	node, err := p.newNode()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()
	var rows []sim.Row
	return p.loop(func(frame sim.Frame) (bool, error) {
		err := p.recordIfDue(node, rows)
		for m := range p.net.messages() {
			node.Receive(m.Packet)
		}
		if frame.Input = controls(frame.Tick); err == nil {
			rows, err = node.Tick(frame)
		}
		return frame.Tick+1 >= int64(p.frames), err
	})
}
