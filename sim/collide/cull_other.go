//go:build !amd64 || purego

package collide

func cull(blocks []planeBlock, q *cullQuery) (kept uint64) { return cullPlain(blocks, q) }
