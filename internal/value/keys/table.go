package keys

import (
	"encoding/binary"
	"hash/maphash"
	"reflect"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Table numbers distinct keys from zero, in order of first appearance.
type Table struct {
	key     *Type
	keys    *batch.Buffer
	text    strings.Builder // Holds copies of string keys, so that they do not keep alive the text they were cut from.
	entries []entry         // Open addressing with linear probing, at most half full.
}

type entry struct {
	word uint64 // The key itself if it fits, which saves a trip to memory, and otherwise its hash.
	tail uint32 // The length and last bytes of a string.
	slot int32  // One more than the key's number; zero marks a free entry.
}

func (e entry) hash() uint64 { return mix(e.word + uint64(e.tail)*0x9e3779b97f4a7c15) }

// Absent is the number that Find gives to a key that is not in the table.
const Absent = -1

// NewTable returns an empty table.
func (k *Type) NewTable() *Table {
	return &Table{key: k, keys: k.Buffer(), entries: make([]entry, 16)}
}

// Reset empties the table. It keeps its memory unless the last keys used little of it.
func (t *Table) Reset() {
	if len(t.entries) > 64*t.keys.Len {
		t.entries = make([]entry, 16)
	}
	clear(t.entries)
	t.keys.Len = 0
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
	var packed [64]entry
	for first := 0; first < len(slots); first += len(packed) {
		group := packed[:min(len(packed), len(slots)-first)]
		for i := range group {
			group[i] = pack(*(*string)(udf.At(&keys, first+i)))
		}
		// This loop has no branch to mispredict, so its trips to memory overlap, and the next finds them made.
		mask := uint64(len(t.entries) - 1)
		for i := range group {
			group[i].slot = t.entries[group[i].hash()&mask].slot
		}
		for i, wanted := range group {
			slots[first+i] = t.lookString((*string)(udf.At(&keys, first+i)), wanted, add) - 1
		}
	}
}

func (t *Table) lookString(key *string, wanted entry, add bool) (slot int32) {
	mask := uint64(len(t.entries) - 1)
	for at := wanted.hash() & mask; ; at = (at + 1) & mask {
		switch e := t.entries[at]; {
		case e.slot == 0 && add:
			*(*string)(t.keys.Extend(1).Base) = t.keep(*key)
			return t.claim(at, wanted).slot
		case e.slot == 0,
			e.word == wanted.word && e.tail == wanted.tail && (e.tail != hashed || batch.View[string](t.keys.Batch)[e.slot-1] == *key):
			return e.slot
		}
	}
}

const (
	packable = 11
	// hashed is the tail of a string too long to pack.
	hashed = 0xff << 24
)

// pack returns a short string's bytes and length, or a long one's hash.
func pack(s string) entry {
	n := len(s)
	length := uint32(n) << 24
	switch b := unsafe.Slice(unsafe.StringData(s), n); {
	case n > packable:
		return entry{word: maphash.String(seed, s), tail: hashed}
	case n >= 4:
		// Three overlapping reads cover every length from 4 to 11.
		middle := binary.LittleEndian.Uint32(b[min(4, n-4):])
		return entry{word: uint64(binary.LittleEndian.Uint32(b)) | uint64(middle)<<32, tail: length | binary.LittleEndian.Uint32(b[n-4:])>>8}
	case n > 0:
		return entry{word: uint64(b[0]) | uint64(b[n/2])<<8 | uint64(b[n-1])<<16, tail: length}
	}
	return entry{}
}

func (t *Table) keep(key string) string {
	if t.text.Len()+len(key) > t.text.Cap() {
		t.text.Reset()
		t.text.Grow(max(len(key), min(8*t.keys.Len, 4096)))
	}
	t.text.WriteString(key)
	return t.text.String()[t.text.Len()-len(key):]
}

func lookIntegers[T uint32 | uint64](t *Table, keys udf.Column, slots []int32, add bool) {
	for i := range slots {
		key := *(*T)(udf.At(&keys, i))
		word, mask := uint64(key), uint64(len(t.entries)-1)
		for at := mix(word) & mask; ; at = (at + 1) & mask {
			e := t.entries[at]
			if e.slot == 0 && add {
				*(*T)(t.keys.Extend(1).Base) = key
				e = t.claim(at, entry{word: word})
			} else if e.slot != 0 && e.word != word {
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
		word, mask := t.key.scatter(key), uint64(len(t.entries)-1)
		for at := mix(word) & mask; ; at = (at + 1) & mask {
			e := t.entries[at]
			if e.slot == 0 && add {
				kept := t.keys.Extend(1)
				t.key.Copy(1, kept.Column(), udf.Column{Base: key})
				kept.Detach()
				e = t.claim(at, entry{word: word})
			} else if e.slot != 0 && (e.word != word || !t.key.equal(t.at(e), key)) {
				continue
			}
			slots[i] = e.slot - 1
			break
		}
	}
}

func (t *Table) at(e entry) unsafe.Pointer { return t.keys.At(int(e.slot - 1)) }

// claim gives a free entry to the key that was appended last.
func (t *Table) claim(at uint64, claimed entry) entry {
	claimed.slot = int32(t.keys.Len)
	t.entries[at] = claimed
	if 2*t.keys.Len <= len(t.entries) {
		return claimed
	}
	grown := make([]entry, 2*len(t.entries))
	mask := uint64(len(grown) - 1)
	for _, e := range t.entries {
		if e.slot != 0 {
			free := e.hash() & mask
			for grown[free].slot != 0 {
				free = (free + 1) & mask
			}
			grown[free] = e
		}
	}
	t.entries = grown
	return claimed
}
