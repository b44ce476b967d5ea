package mesh

const pileChunk = 1 << 12

// pile is a list that grows without being copied. A slice of a million vertices would leave several times its own size
// behind as garbage.
type pile[T any] struct {
	chunks []*[pileChunk]T
	length int
}

func (p *pile[T]) add(item T) {
	if p.length%pileChunk == 0 {
		p.chunks = append(p.chunks, new([pileChunk]T))
	}
	p.chunks[p.length/pileChunk][p.length%pileChunk] = item
	p.length++
}

func (p *pile[T]) at(i int) T { return p.chunks[i/pileChunk][i%pileChunk] }
