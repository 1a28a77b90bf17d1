// Package keys hashes, compares and numbers the keys of pairs, by kind and value alone.
package keys

import (
	"fmt"
	"hash/maphash"
	"math"
	"math/bits"
	"reflect"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Type is a key type, flattened to its numbers and strings.
type Type struct {
	*batch.Type
	parts []part
}

type part struct {
	kind   reflect.Kind
	offset uintptr
	size   uintptr
	// meaning is nil unless the part is of a time or an Optional.
	meaning *meaning
}

// TypeOf describes t, or says why it cannot be a key.
func TypeOf(t reflect.Type) (*Type, error) {
	key := &Type{Type: batch.TypeOf(t)}
	if bad := key.flatten(t, 0); bad != nil {
		return nil, fmt.Errorf("%v cannot be a key, because %v is not compared by content; "+
			"use numbers, strings, times, or structs and arrays of them", t, bad)
	}
	return key, nil
}

// flatten returns the first component that cannot be part of a key.
func (k *Type) flatten(t reflect.Type, offset uintptr) (bad reflect.Type) {
	switch t.Kind() {
	case reflect.Struct:
		if isTime(t) {
			k.addTime(offset)
			return nil
		} else if isOptional(t) {
			return k.addOptional(t, offset)
		}
		for i := 0; i < t.NumField() && bad == nil; i++ {
			if field := t.Field(i); field.Name != "_" {
				bad = k.flatten(field.Type, offset+field.Offset)
			}
		}
	case reflect.Array:
		for at := uintptr(0); at < t.Size() && bad == nil; at += t.Elem().Size() {
			bad = k.flatten(t.Elem(), offset+at)
		}
	case reflect.Complex64:
		k.parts = append(k.parts, part{reflect.Float32, offset, 4, nil}, part{reflect.Float32, offset + 4, 4, nil})
	case reflect.Complex128:
		k.parts = append(k.parts, part{reflect.Float64, offset, 8, nil}, part{reflect.Float64, offset + 8, 8, nil})
	case reflect.Pointer, reflect.UnsafePointer, reflect.Chan, reflect.Interface, reflect.Map, reflect.Slice, reflect.Func:
		return t
	default:
		k.parts = append(k.parts, part{t.Kind(), offset, t.Size(), nil})
	}
	return bad
}

func (p part) text(key unsafe.Pointer) string {
	if p.meaning != nil && p.meaning.absent(key) {
		return ""
	}
	return *(*string)(unsafe.Add(key, p.offset))
}

func (p part) signed() bool { return p.kind >= reflect.Int && p.kind <= reflect.Int64 }

func (p part) floating() bool { return p.kind == reflect.Float32 || p.kind == reflect.Float64 }

func (p part) float(key unsafe.Pointer) float64 {
	if p.size == 4 {
		return float64(*(*float32)(unsafe.Add(key, p.offset)))
	}
	return *(*float64)(unsafe.Add(key, p.offset))
}

const nanBits = 0x7ff8 << 48

// bits returns a number's value in 64 bits that are equal exactly when the keys are.
func (p part) bits(key unsafe.Pointer) uint64 {
	if p.meaning != nil {
		return p.meantBits(key)
	}
	if p.floating() {
		switch f := p.float(key); {
		case math.IsNaN(f):
			return nanBits
		case f == 0:
			return 0
		default:
			return math.Float64bits(f)
		}
	}
	var v uint64
	switch at := unsafe.Add(key, p.offset); p.size {
	case 8:
		return *(*uint64)(at)
	case 4:
		v = uint64(*(*uint32)(at))
	case 2:
		v = uint64(*(*uint16)(at))
	default:
		v = uint64(*(*uint8)(at))
	}
	if spare := 64 - 8*p.size; p.signed() {
		return uint64(int64(v<<spare) >> spare)
	}
	return v
}

func (k *Type) equal(a, b unsafe.Pointer) bool {
	for _, p := range k.parts {
		if p.kind == reflect.String {
			if p.text(a) != p.text(b) {
				return false
			}
		} else if p.bits(a) != p.bits(b) {
			return false
		}
	}
	return true
}

var seed = maphash.MakeSeed()

// scatter is the hash for tables. It differs between processes, which no result can show.
func (k *Type) scatter(key unsafe.Pointer) uint64 {
	var h uint64
	for _, p := range k.parts {
		if p.kind == reflect.String {
			h = mix(h ^ maphash.String(seed, p.text(key)))
		} else {
			h = mix(h ^ p.bits(key))
		}
	}
	return h
}

// Fingerprint is a hash that is the same in every process and unrelated to the one that chooses a partition.
func (k *Type) Fingerprint(key unsafe.Pointer) uint64 {
	var h uint64
	for _, p := range k.parts {
		if p.kind != reflect.String {
			h = stir(h ^ p.bits(key))
			continue
		}
		text := p.text(key)
		for ; len(text) > packable; text = text[packable:] {
			h = stir(h ^ pack(text[:packable]).hash())
		}
		h = stir(h ^ pack(text).hash())
	}
	return h
}

// stir is one to one, and lets every bit of v affect every bit of the result. It is the step of SplitMix64.
func stir(v uint64) uint64 {
	v += 0x9e3779b97f4a7c15
	v = (v ^ v>>30) * 0xbf58476d1ce4e5b9
	v = (v ^ v>>27) * 0x94d049bb133111eb
	return v ^ v>>31
}

func mix(v uint64) uint64 {
	high, low := bits.Mul64(v^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return high ^ low
}

// Partition stores in out the partition, of n, that each key hashes to. The hash is Java's, so that strings, integers
// and float64s land where Spark puts them.
func (k *Type) Partition(keys udf.Column, n int, out []int32) {
	if keys.Index == nil && k.isInteger(8) {
		partitionWords(udf.Strided(&keys), k.parts[0].kind == reflect.Int, n, out)
		return
	}
	for i := range out {
		key := udf.At(&keys, i)
		var h int32
		for _, p := range k.parts {
			h = 31*h + p.javaHash(key)
		}
		if h %= int32(n); h < 0 {
			h += int32(n)
		}
		out[i] = h
	}
}

// partitionWords is Partition for the commonest keys. An int that fits in 32 bits hashes as Java's does.
func partitionWords(keys udf.Strides, isInt bool, n int, out []int32) {
	for i := range out {
		v := *(*uint64)(keys.At(i))
		h := int32(v ^ v>>32)
		if isInt && int64(int32(v)) == int64(v) {
			h = int32(v)
		}
		h %= int32(n)
		out[i] = h + h>>31&int32(n)
	}
}

func (p part) javaHash(key unsafe.Pointer) int32 {
	if p.kind == reflect.String {
		var h int32
		for _, r := range p.text(key) {
			if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
				h, r = 31*h+high, low
			}
			h = 31*h + r
		}
		return h
	}
	v := p.bits(key)
	if p.signed() && p.kind != reflect.Int64 && int64(int32(v)) == int64(v) {
		return int32(v)
	}
	return int32(v ^ v>>32)
}
