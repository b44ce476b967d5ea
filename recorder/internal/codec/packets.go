package codec

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
)

// A lean recording is mostly packets received, and a packet is much like the last from the same peer: counters at its
// front have gone up a little, and a position at its end has moved a little. So those two parts are kept as differences,
// and a checksum that can be worked out again is left off. This knows no game's format, and loses nothing of any.
const (
	frontSize = 20
	backSize  = 8
	// maxPackets is more than a chunk can get: it ends once it has reached its target.
	maxPackets = chunkTarget + maxItems
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// packetLog holds the packets that a node received in one chunk, by peer.
type packetLog struct {
	// queues are in the order in which their peers first appear. Reading takes from their fronts.
	queues [][][]byte
	peers  map[string]int
	// data backs the packets, and size counts them with their lengths.
	data []byte
	size int
}

func (l *packetLog) reset() {
	clear(l.peers)
	l.queues, l.data, l.size = l.queues[:0], l.data[:0], 0
}

func (l *packetLog) index(peer string) int {
	i, known := l.peers[peer]
	if !known {
		if l.peers == nil {
			l.peers = map[string]int{}
		}
		i = len(l.peers)
		l.peers[peer] = i
	}
	return i
}

func (l *packetLog) add(peer string, packet []byte) {
	i := l.index(peer)
	if i == len(l.queues) {
		l.queues = append(l.queues, nil)
	}
	l.data = append(l.data, packet...)
	l.queues[i] = append(l.queues[i], l.data[len(l.data)-len(packet):])
	l.size += len(packet) + binary.MaxVarintLen32
}

func (l *packetLog) take(peer string) ([]byte, error) {
	i := l.index(peer)
	if i >= len(l.queues) || len(l.queues[i]) == 0 {
		return nil, errShort
	}
	packet := l.queues[i][0]
	l.queues[i], l.size = l.queues[i][1:], l.size-1
	return packet, nil
}

// zones returns where a packet's front ends and its back starts.
func zones(length int) (front, back int) {
	front = min(frontSize, length)
	return front, max(front, length-backSize)
}

// baseline returns the front and the back of the packet before, padded with zeros.
func baseline(before []byte) (front [frontSize]byte, back [backSize]byte) {
	copy(front[:], before)
	copy(back[max(0, backSize-len(before)):], before[max(0, len(before)-backSize):])
	return front, back
}

// addTo adds sign times the start of y to x, as little-endian numbers.
func addTo(x, y []byte, sign int) {
	carry := 0
	for i := range x {
		carry += int(x[i]) + sign*int(y[i])
		x[i], carry = byte(carry), carry>>8
	}
}

func withoutChecksum(packet []byte) (content []byte, had uint64) {
	if n := len(packet) - crc32.Size; n >= 0 && le.Uint32(packet[n:]) == crc32.Checksum(packet[:n], castagnoli) {
		return packet[:n], 1
	}
	return packet, 0
}

// encode returns the log in four parts: counts and lengths, fronts, middles, and backs a column at a time.
func (l *packetLog) encode() [][]byte {
	var fronts, middles []byte
	var columns [backSize][]byte
	lengths := binary.AppendUvarint(nil, uint64(len(l.queues)))
	for _, queue := range l.queues {
		lengths = binary.AppendUvarint(lengths, uint64(len(queue)))
		var before []byte
		for _, packet := range queue {
			content, summed := withoutChecksum(packet)
			lengths = binary.AppendUvarint(lengths, zigzag(int64(len(content)-len(before)))<<1|summed)
			front, back := zones(len(content))
			oldFront, oldBack := baseline(before)
			fronts, middles = append(fronts, content[:front]...), append(middles, content[front:back]...)
			addTo(fronts[len(fronts)-front:], oldFront[:], -1)
			var newBack [backSize]byte
			first := backSize - (len(content) - back)
			copy(newBack[first:], content[back:])
			addTo(newBack[first:], oldBack[first:], -1)
			for i := first; i < backSize; i++ {
				columns[i] = append(columns[i], newBack[i])
			}
			before = content
		}
	}
	return [][]byte{lengths, fronts, middles, slices.Concat(columns[:]...)}
}

// packetShape is what the first part of an encoded log says of one packet.
type packetShape struct {
	queue, length int32
	summed        bool
}

// decode fills the log from the start of raw, and returns the rest.
func (l *packetLog) decode(raw []byte) ([]byte, error) {
	in := coder{reading: true}
	in.streams[numberStream] = raw
	shapes, total := readShapes(&in, len(raw))
	var frontBytes, middleBytes int
	var columnBytes [backSize]int
	for _, shape := range shapes {
		front, back := zones(int(shape.length))
		frontBytes, middleBytes = frontBytes+front, middleBytes+back-front
		for i := backSize - (int(shape.length) - back); i < backSize; i++ {
			columnBytes[i]++
		}
	}
	fronts, middles := in.take(numberStream, uint64(frontBytes)), in.take(numberStream, uint64(middleBytes))
	var columns [backSize][]byte
	for i, n := range columnBytes {
		columns[i] = in.take(numberStream, uint64(n))
	}
	if in.err != nil {
		return nil, in.err
	}
	l.data, l.size = slices.Grow(l.data, total+crc32.Size*len(shapes)), len(shapes)
	var before []byte
	for _, shape := range shapes {
		if int(shape.queue) == len(l.queues) {
			l.queues, before = append(l.queues, nil), nil
		}
		start := len(l.data)
		front, back := zones(int(shape.length))
		oldFront, oldBack := baseline(before)
		l.data = append(append(l.data, fronts[:front]...), middles[:back-front]...)
		fronts, middles = fronts[front:], middles[back-front:]
		first := backSize - (int(shape.length) - back)
		for i := first; i < backSize; i++ {
			l.data, columns[i] = append(l.data, columns[i][0]), columns[i][1:]
		}
		before = l.data[start:]
		addTo(before[:front], oldFront[:], 1)
		addTo(before[back:], oldBack[first:], 1)
		if shape.summed {
			l.data = le.AppendUint32(l.data, crc32.Checksum(before, castagnoli))
		}
		l.queues[shape.queue] = append(l.queues[shape.queue], slices.Clip(l.data[start:]))
	}
	return in.streams[numberStream], nil
}

// readShapes also returns the sum of the lengths, which may not pass a limit.
func readShapes(in *coder, limit int) (shapes []packetShape, total int) {
	for queue, queues := uint64(0), in.uvarint(0); queue < queues && in.err == nil; queue++ {
		count, length := in.uvarint(0), int64(0)
		if count == 0 || count > uint64(maxPackets-len(shapes)) {
			in.fail(errors.New("a peer has no packets, or too many"))
		}
		for ; count > 0 && in.err == nil; count-- {
			coded := in.uvarint(0)
			if length += unzigzag(coded >> 1); length < 0 || length > int64(limit-total) {
				in.fail(errShort)
				return nil, 0
			}
			shapes, total = append(shapes, packetShape{int32(queue), int32(length), coded&1 != 0}), total+int(length)
		}
	}
	return shapes, total
}
