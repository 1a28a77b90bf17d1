package keys

import (
	"hash/maphash"
	"reflect"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/udf"
)

// Table numbers distinct keys from zero, in order of first appearance.
type Table struct {
	key     *Type
	keys    *batch.Buffer
	entries []entry // Open addressing with linear probing, at most half full.
}

type entry struct {
	hash uint32
	slot int32 // One more than the key's number; zero marks a free entry.
}

// Absent is the number that Find gives to a key that is not in the table.
const Absent = -1

// NewTable returns an empty table.
func (k *Type) NewTable() *Table {
	return &Table{key: k, keys: k.Buffer(), entries: make([]entry, 16)}
}

// Keys returns the keys by number.
func (t *Table) Keys() batch.Batch { return t.keys.Batch }

// Add stores each key's number in slots, numbering those that are new.
func (t *Table) Add(keys udf.Column, slots []int32) { t.look(keys, slots, true) }

// Find stores each key's number in slots, or Absent.
func (t *Table) Find(keys udf.Column, slots []int32) { t.look(keys, slots, false) }

func (t *Table) look(keys udf.Column, slots []int32, add bool) {
	switch parts := t.key.parts; {
	case t.key.Go.Kind() == reflect.String:
		t.lookStrings(keys, slots, add)
	case len(parts) == 1 && t.key.Size == 8 && parts[0].size == 8 && t.key.Flat && !parts[0].floating():
		lookIntegers[uint64](t, keys, slots, add)
	case len(parts) == 1 && t.key.Size == 4 && parts[0].size == 4 && !parts[0].floating():
		lookIntegers[uint32](t, keys, slots, add)
	default:
		t.lookAny(keys, slots, add)
	}
}

// The three loops differ only in how they hash and compare. Passing that in as functions doubles their cost.

func (t *Table) lookStrings(keys udf.Column, slots []int32, add bool) {
	for i := range slots {
		key := *(*string)(udf.At(&keys, i))
		hash, mask := uint32(maphash.String(seed, key)), uint32(len(t.entries)-1)
		for at := hash & mask; ; at = (at + 1) & mask {
			e := t.entries[at]
			if e.slot == 0 && add {
				*(*string)(t.keys.Extend(1).Base) = strings.Clone(key)
				e = t.claim(at, hash)
			} else if e.slot != 0 && (e.hash != hash || batch.View[string](t.keys.Batch)[e.slot-1] != key) {
				continue
			}
			slots[i] = e.slot - 1
			break
		}
	}
}

func lookIntegers[T uint32 | uint64](t *Table, keys udf.Column, slots []int32, add bool) {
	for i := range slots {
		key := *(*T)(udf.At(&keys, i))
		hash, mask := uint32(mix(uint64(key))), uint32(len(t.entries)-1)
		for at := hash & mask; ; at = (at + 1) & mask {
			e := t.entries[at]
			if e.slot == 0 && add {
				*(*T)(t.keys.Extend(1).Base) = key
				e = t.claim(at, hash)
			} else if e.slot != 0 && (e.hash != hash || *(*T)(t.at(e)) != key) {
				continue
			}
			slots[i] = e.slot - 1
			break
		}
	}
}

func (t *Table) lookAny(keys udf.Column, slots []int32, add bool) {
	for i := range slots {
		key := udf.At(&keys, i)
		hash, mask := uint32(t.key.scatter(key)), uint32(len(t.entries)-1)
		for at := hash & mask; ; at = (at + 1) & mask {
			e := t.entries[at]
			if e.slot == 0 && add {
				kept := t.keys.Extend(1)
				t.key.Copy(1, kept.Column(), udf.Column{Base: key})
				kept.Detach()
				e = t.claim(at, hash)
			} else if e.slot != 0 && (e.hash != hash || !t.key.equal(t.at(e), key)) {
				continue
			}
			slots[i] = e.slot - 1
			break
		}
	}
}

func (t *Table) at(e entry) unsafe.Pointer { return t.keys.At(int(e.slot - 1)) }

// claim gives a free entry to the key that was appended last.
func (t *Table) claim(at, hash uint32) entry {
	claimed := entry{hash, int32(t.keys.Len)}
	t.entries[at] = claimed
	if 2*t.keys.Len <= len(t.entries) {
		return claimed
	}
	grown := make([]entry, 2*len(t.entries))
	mask := uint32(len(grown) - 1)
	for _, e := range t.entries {
		if e.slot != 0 {
			free := e.hash & mask
			for grown[free].slot != 0 {
				free = (free + 1) & mask
			}
			grown[free] = e
		}
	}
	t.entries = grown
	return claimed
}
