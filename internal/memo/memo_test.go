package memo

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type level struct{ name string }

func TestBuildsOnceForEachKey(t *testing.T) {
	var cache Cache[level, int32]
	var builds atomic.Int32
	build := func() int32 { return builds.Add(1) }
	first, equal := &level{"a"}, &level{"a"}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { cache.Get(first, build) })
	}
	if group.Wait(); cache.Get(first, build) != 1 || cache.Get(equal, build) != 2 {
		t.Errorf("two keys took %d builds", builds.Load())
	}
}

func TestLetsGoOfTheValueWithTheKey(t *testing.T) {
	var cache Cache[level, *level]
	var freed atomic.Bool
	runtime.AddCleanup(cache.Get(&level{"key"}, func() *level { return &level{"value"} }), freed.Store, true)
	for deadline := time.Now().Add(time.Minute); !freed.Load(); time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("the value outlives its key")
		}
	}
	runtime.KeepAlive(&cache)
}
