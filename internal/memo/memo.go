// Package memo keeps what was built from an immutable value for as long as that value lives.
package memo

import (
	"runtime"
	"sync"
	"weak"
)

// Cache maps pointers to what was built from them. A V must not point back at its K, or neither is ever freed.
type Cache[K, V any] struct {
	mu    sync.Mutex
	built map[weak.Pointer[K]]func() V
}

// Get returns the value for key. Only the first call builds it; concurrent ones wait.
func (c *Cache[K, V]) Get(key *K, build func() V) V {
	id := weak.Make(key)
	c.mu.Lock()
	get, ok := c.built[id]
	if !ok {
		if c.built == nil {
			c.built = map[weak.Pointer[K]]func() V{}
		}
		get = sync.OnceValue(build)
		c.built[id] = get
		runtime.AddCleanup(key, c.forget, id)
	}
	c.mu.Unlock()
	return get()
}

func (c *Cache[K, V]) forget(id weak.Pointer[K]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.built, id)
}
