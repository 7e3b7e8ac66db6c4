package solver

import (
	"sync"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
)

// lastValueCache holds the value of the key that was last requested.
type lastValueCache[Key comparable, Value any] struct {
	mu    sync.Mutex
	key   Key
	value *Value
}

// get calls load unless it has the value of key. The caller must not modify the value.
func (c *lastValueCache[Key, Value]) get(key Key, load func() (*Value, error)) (*Value, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.value == nil || c.key != key {
		value, err := load()
		if err != nil {
			return nil, err
		}
		c.key, c.value = key, value
	}
	return c.value, nil
}

// ledgerVersion identifies a state of a ledger, apart from the answers to its questions.
type ledgerVersion struct {
	runID                 string
	revision              int64
	itemCount, indexLimit int32
}

func getLedgerVersion(ledger *oraclev1.Ledger) ledgerVersion {
	return ledgerVersion{ledger.GetRunId(), ledger.GetRevision(), ledger.GetItems(), ledger.GetIndexLimit()}
}

// getItemsVersion changes whenever a ledger's items do, and not when a constraint is appended or withdrawn.
func getItemsVersion(ledger *oraclev1.Ledger) ledgerVersion {
	version := getLedgerVersion(ledger)
	version.revision -= ledger.GetConstraintRevision()
	return version
}
