package source

import (
	"path/filepath"
	"sync"

	"github.com/retick/retick/recorder/store"
	"github.com/retick/retick/sim/rows"
)

// DefaultStore is the folder of the store, unless another is named.
const DefaultStore = ".retick"

// sharedStore is an open store and the number of openers that use it. A store can be open only once at a time, and a
// program that compares two of its recordings has an opener for each.
type sharedStore struct {
	*store.Store
	dir   string
	users int
}

var (
	storesLock sync.Mutex
	// stores are by absolute path.
	stores = map[string]*sharedStore{}
)

// Store returns the store, which stays open until the opener is closed.
func (o *Opener) Store() (*store.Store, error) {
	storesLock.Lock()
	defer storesLock.Unlock()
	if o.store != nil {
		return o.store.Store, nil
	}
	dir, err := filepath.Abs(o.StoreDir)
	if err != nil {
		return nil, err
	}
	if stores[dir] == nil {
		opened, err := store.Open(o.StoreDir)
		if err != nil {
			return nil, err
		}
		stores[dir] = &sharedStore{Store: opened, dir: dir}
	}
	o.store = stores[dir]
	o.store.users++
	return o.store.Store, nil
}

// Close closes the store, if that was opened and has no other user.
func (o *Opener) Close() error {
	storesLock.Lock()
	defer storesLock.Unlock()
	shared := o.store
	if o.store = nil; shared == nil {
		return nil
	}
	if shared.users--; shared.users > 0 {
		return nil
	}
	delete(stores, shared.dir)
	return shared.Close()
}

func (o *Opener) stored(name string) (*store.Recording, error) {
	st, err := o.Store()
	if err != nil {
		return nil, err
	}
	return st.Recording(name)
}

// MayBeStored reports whether a recording of this name could be told from a file. A name such as "crash.log" can,
// as long as there is no such file.
func MayBeStored(name string) bool {
	_, isRows := rows.FormatOf(name)
	return !isRows && !IsRecordingFile(name) && (KindOf(name) == Log || KindOf(name) == Recording)
}

func (o *Opener) isStoredUnderALogsName(name string) bool {
	if !MayBeStored(name) || exists(name) || !exists(o.StoreDir) {
		return false
	}
	_, err := o.stored(name)
	return err == nil
}
