//go:build !purego

package collide

// cull is [cullPlain] in SSE2, which every amd64 processor has.
//
//go:noescape
func cull(blocks []planeBlock, q *cullQuery) (kept uint64)
