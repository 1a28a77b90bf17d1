package batch

import (
	"iter"
	"reflect"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/value/udf"
)

// Rows is how many rows an operator handles at a time: enough to hide the cost of a call, few enough to stay in cache.
const Rows = 1024

// Bytes is about the most that a batch holds, unless it is one row.
const Bytes = 4 << 20

// Rows returns how many rows make a batch, leaving aside what they refer to.
func (t *Type) Rows() int {
	if t.Size <= Bytes/Rows {
		return Rows
	}
	return max(1, int(Bytes/t.Size))
}

// Batch is a slice whose element type is a run-time value.
type Batch struct {
	Type *Type
	Base unsafe.Pointer
	Len  int
}

// Header is the memory layout of every slice.
type Header struct {
	Base     unsafe.Pointer
	Len, Cap int
}

// Make returns n zero rows.
func (t *Type) Make(n int) Batch {
	if t.Flat && t.Size%8 == 0 { // Spares the slice header that reflection would allocate.
		return Batch{t, unsafe.Pointer(unsafe.SliceData(make([]uint64, n*int(t.Size/8)))), n}
	}
	return Batch{t, reflect.MakeSlice(t.slice, n, n).UnsafePointer(), n}
}

// Of views a slice as a batch.
func Of(slice any) Batch {
	v := reflect.ValueOf(slice)
	return Batch{TypeOf(v.Type().Elem()), v.UnsafePointer(), v.Len()}
}

// View views a batch as a slice of T, which must have the layout of its rows.
func View[T any](b Batch) []T { return unsafe.Slice((*T)(b.Base), b.Len) }

// Value views the batch as a slice of its row type.
func (b Batch) Value() reflect.Value {
	return reflect.NewAt(b.Type.slice, unsafe.Pointer(&Header{b.Base, b.Len, b.Len})).Elem()
}

// At returns the address of row i.
func (b Batch) At(i int) unsafe.Pointer { return unsafe.Add(b.Base, i*int(b.Type.Size)) }

// Slice returns rows from up to to.
func (b Batch) Slice(from, to int) Batch {
	if from == to {
		return Batch{Type: b.Type} // A pointer past the end would belong to another object.
	}
	return Batch{b.Type, b.At(from), to - from}
}

// Column locates the rows, of which the zero Batch has none.
func (b Batch) Column() udf.Column {
	if b.Type == nil {
		return udf.Column{}
	}
	return udf.Column{Base: b.Base, Stride: b.Type.Size}
}

// Field locates a field of each row.
func (b Batch) Field(f Field) udf.Column {
	if b.Len == 0 {
		return udf.Column{}
	}
	return udf.Column{Base: unsafe.Add(b.Base, f.Offset), Stride: b.Type.Size}
}

// Pick returns the values of c at the given positions.
func Pick(c udf.Column, index []int32) udf.Column {
	c.Index = index
	return c
}

// Runs divides positions into stretches of neighbours, each of which can be moved in one step.
func Runs(rows []int32) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for start, end := 0, 1; start < len(rows); end++ {
			if end == len(rows) || rows[end] != rows[end-1]+1 {
				if !yield(rows[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

// Bytes returns the memory of the rows.
func (b Batch) Bytes() []byte { return unsafe.Slice((*byte)(b.Base), b.Len*int(b.Type.Size)) }

// CopyFrom overwrites the first rows of b with those of src.
func (b Batch) CopyFrom(src Batch) {
	switch {
	case src.Len == 0:
	case b.Type.Flat:
		copy(b.Bytes(), src.Bytes())
	case b.Type.text:
		copy(View[string](b), View[string](src))
	case src.Len <= 32:
		b.Type.Copy(src.Len, b.Column(), src.Column())
	default:
		reflect.Copy(b.Value(), src.Value())
	}
}

// Clone returns a shallow copy.
func (b Batch) Clone() Batch {
	clone := b.Type.Make(b.Len)
	clone.CopyFrom(b)
	return clone
}

// Gather returns a copy of the rows at the given positions.
func (b Batch) Gather(index []int32) Batch {
	picked := b.Type.Make(len(index))
	b.Type.Copy(len(index), picked.Column(), Pick(b.Column(), index))
	return picked
}

// Detach moves the short strings of the rows into memory of their own, so that keeping a word does not keep the page
// of text that it was cut from.
func (b Batch) Detach() {
	const long = 16 << 10
	for _, offset := range b.Type.strings {
		total := 0
		for i := range b.Len {
			if n := len(*(*string)(unsafe.Add(b.At(i), offset))); n < long {
				total += n
			}
		}
		var arena strings.Builder
		arena.Grow(total)
		for i := range b.Len {
			if s := (*string)(unsafe.Add(b.At(i), offset)); len(*s) < long {
				start := arena.Len()
				arena.WriteString(*s)
				*s = arena.String()[start:]
			}
		}
	}
}

// Buffer is a batch that grows.
type Buffer struct {
	Batch
	capacity int
}

// Buffer returns an empty buffer.
func (t *Type) Buffer() *Buffer { return &Buffer{Batch: Batch{Type: t}} }

// Extend adds n rows, which may hold stale values, and returns them.
func (b *Buffer) Extend(n int) Batch {
	if b.Len+n > b.capacity {
		b.capacity = max(b.Len+n, 2*b.capacity)
		grown := b.Type.Make(b.capacity)
		grown.CopyFrom(b.Batch)
		b.Base = grown.Base
	}
	b.Len += n
	return b.Slice(b.Len-n, b.Len)
}

// Resize drops the rows and returns room for n, reusing the memory.
func (b *Buffer) Resize(n int) Batch {
	b.Len = 0
	return b.Extend(n)
}

// Append adds a copy of the rows.
func (b *Buffer) Append(rows Batch) { b.Extend(rows.Len).CopyFrom(rows) }

// Take returns the rows and leaves the buffer empty, without its memory.
func (b *Buffer) Take() Batch {
	rows := b.Batch
	*b = Buffer{Batch: Batch{Type: b.Type}}
	return rows
}
