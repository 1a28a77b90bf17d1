// Package digest hashes the whole content of rows, alike in every process, to tell whether a computation repeats itself.
package digest

import (
	"hash/crc32"
	"math"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
)

// Digest stands for the rows that it was given, however they were batched.
type Digest struct {
	// Ordered makes the order of the rows count.
	Ordered bool
	Sum     uint64

	row *batch.Type
	key *keys.Type // Nil unless the rows could be keys, whose hash needs no reflection.
}

// Add takes the next rows.
func (d *Digest) Add(rows batch.Batch) {
	if rows.Len == 0 {
		return
	}
	if d.row != rows.Type {
		d.row = rows.Type
		d.key, _ = keys.TypeOf(rows.Type.Go)
	}
	if d.key != nil {
		for i := range rows.Len {
			d.add(d.key.Fingerprint(rows.At(i)))
		}
		return
	}
	list, w := rows.Value(), walker{}
	for i := range rows.Len {
		d.add(w.hash(list.Index(i), 0))
		w.known = nil
	}
}

func (d *Digest) add(row uint64) {
	if d.Ordered {
		d.Sum = mix(d.Sum, row)
	} else {
		d.Sum += mix(0, row)
	}
}

func mix(hash, word uint64) uint64 {
	hash = (hash*0x9e3779b97f4a7c15 + word + 1) * 0xbf58476d1ce4e5b9
	return hash ^ hash>>29
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func hashBytes(data unsafe.Pointer, n int) uint64 {
	return mix(uint64(n), uint64(crc32.Checksum(unsafe.Slice((*byte)(data), n), castagnoli)))
}

// walker reads one row. It hashes no address, which differs between equal rows, and nothing that rows only share.
type walker struct {
	// known has the hash of what each deep reference leads to, so that a cycle ends and what is shared is read once.
	known map[reference]uint64
}

type reference struct {
	to     unsafe.Pointer
	length int
	typ    reflect.Type
}

const (
	shallow = 4 // Most rows end within so many references, and need no map.
	deepest = 10_000
)

func (w *walker) hash(v reflect.Value, depth int) (h uint64) {
	switch kind := v.Kind(); {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case v.CanComplex():
		return mix(math.Float64bits(real(v.Complex())), math.Float64bits(imag(v.Complex())))
	case kind == reflect.Bool && v.Bool():
		return 1
	case kind == reflect.String:
		return hashBytes(unsafe.Pointer(unsafe.StringData(v.String())), v.Len())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			h = mix(h, w.hash(v.Field(i), depth))
		}
	case kind == reflect.Array:
		return w.list(v, depth)
	case kind == reflect.Interface && depth < deepest:
		return w.hash(v.Elem(), depth+1)
	case kind == reflect.Slice, kind == reflect.Map, kind == reflect.Pointer && value.RuleOf(v.Type().Elem()).Copied():
		return w.once(v, depth+1)
	}
	return h
}

func (w *walker) once(v reflect.Value, depth int) uint64 {
	if depth <= shallow {
		return w.follow(v, depth)
	}
	r := reference{to: v.UnsafePointer(), typ: v.Type()}
	if v.Kind() == reflect.Slice {
		r.length = v.Len()
	}
	h, seen := w.known[r]
	if !seen && depth < deepest {
		if w.known == nil {
			w.known = map[reference]uint64{}
		}
		w.known[r] = 0
		h = w.follow(v, depth)
		w.known[r] = h
	}
	return h
}

func (w *walker) follow(v reflect.Value, depth int) (h uint64) {
	switch element := v.Type().Elem(); {
	case v.Kind() == reflect.Pointer:
		return w.hash(v.Elem(), depth)
	case v.Kind() == reflect.Map:
		for key, item := range v.Seq2() {
			h += mix(w.hash(key, depth), w.hash(item, depth))
		}
		return h
	case element.Kind() <= reflect.Complex128:
		return hashBytes(v.UnsafePointer(), v.Len()*int(element.Size()))
	}
	return w.list(v, depth)
}

func (w *walker) list(v reflect.Value, depth int) (h uint64) {
	for i := range v.Len() {
		h = mix(h, w.hash(v.Index(i), depth))
	}
	return h
}
