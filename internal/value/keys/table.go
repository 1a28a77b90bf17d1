package keys

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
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
	entries []entry         // Open addressing with linear probing.
	ladder  ladder
}

type entry struct {
	word uint64 // The key itself if it fits, which saves a trip to memory, and otherwise its hash.
	tail uint32 // The length and last bytes of a string. It is zero only in a free entry.
	slot int32  // The key's number.
}

// The tails of keys other than short strings.
const (
	integer = 1
	hashed  = 1 << 31
)

func (e entry) hash() uint64 { return mix(e.word + uint64(e.tail)*0x9e3779b97f4a7c15) }

// Absent is the number that Find gives to a key that is not in the table.
const Absent = -1

// entriesFor returns the size of a table for n keys. It is at most half full, and emptier while that fits in the
// processor's cache, since a key that is not at its first place costs a mispredicted branch.
func entriesFor(n int) int { return 1 << bits.Len(uint(max(16, 2*n, min(8*n, 8<<10))-1)) }

// NewTable returns an empty table.
func (k *Type) NewTable() *Table {
	return &Table{key: k, keys: k.Buffer(), entries: make([]entry, entriesFor(0))}
}

// Reset empties the table, and makes room for so many keys. It keeps its memory unless little of that was needed.
func (t *Table) Reset(expected int) {
	switch wanted := entriesFor(expected); {
	case len(t.entries) < wanted, t.keys.Len > 0 && len(t.entries) > 8*max(wanted, entriesFor(t.keys.Len)):
		t.entries = make([]entry, wanted)
	case t.keys.Len > 0:
		clear(t.entries)
	}
	t.keys.Len, t.ladder.rungs = 0, t.ladder.rungs[:0]
}

// Seal makes Find quicker, where it can. Nothing may then be added until Reset.
func (t *Table) Seal() {
	if t.key.isInteger(8) {
		fitLadder(&t.ladder, batch.View[int64](t.Keys()))
	} else if t.key.isInteger(4) {
		fitLadder(&t.ladder, batch.View[uint32](t.Keys()))
	}
}

// Keys returns the keys by number.
func (t *Table) Keys() batch.Batch { return t.keys.Batch }

// Add stores each key's number in slots, numbering those that are new. The keys are not picked.
func (t *Table) Add(keys udf.Column, slots []int32) { t.look(udf.Strided(&keys), slots, true) }

// Find stores each key's number in slots, or Absent.
func (t *Table) Find(keys udf.Column, slots []int32) { t.look(udf.Strided(&keys), slots, false) }

// group is how many keys take each step of a look together.
const group = 256

func (t *Table) look(keys udf.Strides, slots []int32, add bool) {
	var wanted [group]entry
	var doubts [group]uint8
	for first := 0; first < len(slots); first += group {
		n, keys := min(group, len(slots)-first), keys.From(first)
		if t.key.describe(keys, wanted[:n]); len(t.ladder.rungs) > 0 {
			t.ladder.find(wanted[:n], slots[first:])
			continue
		}
		for _, i := range doubts[:probe(t.entries, wanted[:n], slots[first:], &doubts)] {
			slots[first+int(i)] = t.search(keys.At(int(i)), wanted[i], add)
		}
	}
}

// describe stores the entry that each key would have.
func (k *Type) describe(keys udf.Strides, out []entry) {
	switch {
	case k.Go.Kind() == reflect.String:
		for i := range out { // Strings that a join has matched lie far apart, and these trips to them overlap.
			if s := *(*string)(keys.At(i)); s != "" {
				out[i].slot = int32(s[0])
			}
		}
		for i := range out {
			if s := *(*string)(keys.At(i)); uint(len(s)-4) <= packable-4 {
				out[i] = packWords(s)
			} else {
				out[i] = pack(s)
			}
		}
	case k.isInteger(8):
		for i := range out {
			out[i] = entry{word: *(*uint64)(keys.At(i)), tail: integer}
		}
	case k.isInteger(4):
		for i := range out {
			out[i] = entry{word: uint64(*(*uint32)(keys.At(i))), tail: integer}
		}
	default:
		for i := range out {
			out[i] = entry{word: k.scatter(keys.At(i)), tail: hashed}
		}
	}
}

// isInteger reports whether a key is nothing but an integer of so many bytes.
func (k *Type) isInteger(size uintptr) bool {
	return len(k.parts) == 1 && k.Flat && k.Size == size && k.parts[0].size == size && !k.parts[0].floating()
}

// cachedEntries is about as many as the cache of one core holds beside the rows.
const cachedEntries = 16 << 10

// probe looks for each key at its first place only, and lists those that it cannot be sure of. It has no branch to
// mispredict, so its trips to memory overlap.
func probe(entries, wanted []entry, slots []int32, doubts *[group]uint8) (n int) {
	base, mask := unsafe.Pointer(unsafe.SliceData(entries)), uint64(len(entries)-1)
	at := func(place int32) *entry { return (*entry)(unsafe.Add(base, uintptr(place)*unsafe.Sizeof(entry{}))) }
	slots = slots[:len(wanted)]
	for i, w := range wanted {
		slots[i] = int32(w.hash() & mask)
	}
	if len(entries) > cachedEntries {
		for i, place := range slots { // The shorter the loop that makes the trips, the more of them overlap.
			wanted[i].slot = at(place).slot
		}
	}
	for i, w := range wanted {
		e := at(slots[i])
		differs := (e.word ^ w.word) | uint64((e.tail^w.tail)|w.tail&hashed)
		slots[i] = e.slot | int32(int64(differs|-differs)>>63)
	}
	for i, slot := range slots {
		doubts[uint8(n)] = uint8(i)
		n -= int(slot >> 31)
	}
	return n
}

func (t *Table) search(key unsafe.Pointer, wanted entry, add bool) int32 {
	mask := uint64(len(t.entries) - 1)
	for at := wanted.hash() & mask; ; at = (at + 1) & mask {
		switch e := t.entries[at]; {
		case e.word == wanted.word && e.tail == wanted.tail && (e.tail != hashed || t.key.equal(t.keys.At(int(e.slot)), key)):
			return e.slot
		case e.tail != 0:
		case !add:
			return Absent
		default:
			wanted.slot = int32(t.keys.Len)
			t.entries[at] = wanted
			t.keep(key, wanted)
			return wanted.slot
		}
	}
}

// keep appends a copy of a key that has just been given an entry.
func (t *Table) keep(key unsafe.Pointer, e entry) {
	switch kept := t.keys.Extend(1); {
	case e.tail == integer && t.key.Size == 8:
		*(*uint64)(kept.Base) = e.word
	case t.key.Go.Kind() == reflect.String:
		*(*string)(kept.Base) = t.keepText(*(*string)(key))
	default:
		t.key.Copy(1, kept.Column(), udf.Column{Base: key})
		kept.Detach()
	}
	if entriesFor(t.keys.Len) > len(t.entries) {
		t.grow()
	}
}

func (t *Table) keepText(key string) string {
	if t.text.Len()+len(key) > t.text.Cap() {
		t.text.Reset()
		t.text.Grow(max(len(key), min(8*t.keys.Len, 4096)))
	}
	t.text.WriteString(key)
	return t.text.String()[t.text.Len()-len(key):]
}

func (t *Table) grow() {
	grown := make([]entry, 2*len(t.entries))
	mask := uint64(len(grown) - 1)
	for _, e := range t.entries {
		if e.tail != 0 {
			free := e.hash() & mask
			for grown[free].tail != 0 {
				free = (free + 1) & mask
			}
			grown[free] = e
		}
	}
	t.entries = grown
}

// packable is the length of the longest string that fits in an entry.
const packable = 11

// pack returns a short string's bytes and length, or a long one's hash.
func pack(s string) entry {
	switch n := len(s); {
	case n > packable:
		return entry{word: maphash.String(seed, s), tail: hashed}
	case n >= 4:
		return packWords(s)
	case n > 0:
		return entry{word: uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16, tail: uint32(n) << 24}
	}
	return entry{tail: (packable + 1) << 24}
}

// packWords covers every length from 4 to 11 with three reads that overlap.
func packWords(s string) entry {
	p, last := unsafe.Pointer(unsafe.StringData(s)), len(s)-4
	return entry{word: uint64(load(p, 0)) | uint64(load(p, min(4, last)))<<32, tail: uint32(len(s))<<24 | load(p, last)>>8}
}

func load(p unsafe.Pointer, at int) uint32 {
	return binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(p, at))[:])
}
