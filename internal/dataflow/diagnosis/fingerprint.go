package diagnosis

import (
	"hash/crc32"
	"math"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// fingerprint stands for the rows of a partition, in order, however they were batched. It counts them all and reads a
// sample: the first rows, and then ever fewer, which is some 300 of a million.
type fingerprint struct {
	rows, next int
	hash       uint64
	sampled    int
	indirect   int64 // The bytes that the sampled rows point to.
}

const (
	// thinning is the number of rows after which the gap between samples grows by one.
	thinning = 24
	// valuesPerRow, elementsPerList and bytesPerString bound what is read of one row.
	valuesPerRow    = 128
	elementsPerList = 8
	bytesPerString  = 256
)

func (f *fingerprint) add(rows batch.Batch) {
	first := f.rows
	if f.rows += rows.Len; f.next < f.rows {
		f.sample(rows, first)
	}
}

func (f *fingerprint) sample(rows batch.Batch, first int) {
	list := rows.Value()
	for ; f.next < f.rows; f.next += 1 + f.next/thinning {
		r := reader{hash: f.hash, left: valuesPerRow}
		f.indirect += r.read(list.Index(f.next - first))
		f.hash = r.hash
		f.sampled++
	}
}

func (f *fingerprint) sum() uint64 { return mix(f.hash, uint64(f.rows)) | 1 }

// bytes estimates what a cache of the rows would take.
func (f *fingerprint) bytes(row *batch.Type) int64 {
	return int64(f.rows) * (int64(row.Size) + f.indirect/int64(max(1, f.sampled)))
}

func mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29 + 1
}

// castagnoli hashes strings alike in every process.
var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// reader hashes content, never addresses or padding, which differ between equal rows.
type reader struct {
	hash uint64
	left int
}

func (r *reader) word(w uint64) { r.hash = mix(r.hash, w) }

// read returns about how many bytes v points to.
func (r *reader) read(v reflect.Value) (indirect int64) {
	if r.left--; r.left < 0 {
		return 0
	}
	switch v.Kind() {
	case reflect.String:
		s := v.String()
		start := unsafe.Slice(unsafe.StringData(s), min(len(s), bytesPerString))
		r.word(uint64(crc32.Checksum(start, castagnoli))<<32 + uint64(len(s)))
		return int64(len(s))
	case reflect.Struct:
		for i := range v.NumField() {
			indirect += r.read(v.Field(i))
		}
	case reflect.Slice:
		return int64(v.Len())*int64(v.Type().Elem().Size()) + r.list(v)
	case reflect.Array:
		return r.list(v)
	case reflect.Map: // Its order is random, so a sample of it would be too.
		r.word(uint64(v.Len()))
		return int64(v.Len()) * 2 * int64(v.Type().Key().Size()+v.Type().Elem().Size())
	case reflect.Pointer, reflect.Interface:
		if v = v.Elem(); v.IsValid() && value.RuleOf(v.Type()).Class == value.Data {
			return int64(v.Type().Size()) + r.read(v)
		}
	default:
		r.scalar(v)
	}
	return indirect
}

func (r *reader) scalar(v reflect.Value) {
	switch {
	case v.CanInt():
		r.word(uint64(v.Int()))
	case v.CanFloat():
		r.word(math.Float64bits(v.Float()))
	case v.CanUint() && v.Kind() != reflect.Uintptr:
		r.word(v.Uint())
	case v.CanComplex():
		r.word(mix(math.Float64bits(real(v.Complex())), math.Float64bits(imag(v.Complex()))))
	case v.Kind() == reflect.Bool && v.Bool():
		r.word(1)
	default:
		r.word(0)
	}
}

func (r *reader) list(v reflect.Value) (indirect int64) {
	n, read := v.Len(), 0
	r.word(uint64(n))
	for count := min(n, elementsPerList); read < count && r.left > 0; read++ {
		indirect += r.read(v.Index(read * (n - 1) / max(1, count-1)))
	}
	return indirect * int64(n) / int64(max(1, read))
}
