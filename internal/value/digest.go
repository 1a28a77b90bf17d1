package value

import (
	"hash/maphash"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

// Digest returns a number that changes when the value at an address does, or any data that a function which captured
// it would have a copy of. It reads addresses as well as content, so it means nothing for another value.
func Digest(t reflect.Type, at unsafe.Pointer) uint64 {
	d := digester{seen: map[reference]bool{}}
	d.object(shapeOf(t, captured), at, 1, 0)
	d.later.drain(func(s *shape, p unsafe.Pointer) { d.object(s, p, 1, 0) })
	return d.sum
}

var digestSeed = maphash.MakeSeed()

// digester adds up a hash for each object, so that the order of a map's entries makes no difference.
type digester struct {
	sum   uint64
	seen  map[reference]bool
	later backlog
}

func (d *digester) first(r reference) bool {
	if r.to == nil || d.seen[r] {
		return false
	}
	d.seen[r] = true
	return true
}

func mix(a, b uint64) uint64 {
	a = (a ^ b) * 0x9e3779b97f4a7c15
	return (a^a>>29)*0xbf58476d1ce4e5b9 + 1
}

func address(p unsafe.Pointer) uint64 { return uint64(uintptr(p)) }

func (d *digester) object(s *shape, p unsafe.Pointer, n, depth int) {
	if !s.deep {
		d.sum += mix(address(p), maphash.Bytes(digestSeed, unsafe.Slice((*byte)(p), n*int(s.size))))
		return
	}
	for i := range n {
		if at := unsafe.Add(p, i*int(s.size)); !d.later.takes(s, at, depth) {
			hash := d.value(s, at, depth+1)
			d.sum += mix(address(at), hash)
		}
	}
}

// value returns the hash of the value's own bytes.
func (d *digester) value(s *shape, p unsafe.Pointer, depth int) (hash uint64) {
	if !s.deep {
		return maphash.Bytes(digestSeed, unsafe.Slice((*byte)(p), s.size))
	}
	switch s.kind {
	case flat, text, opaque:
	case slice:
		h := (*batch.Header)(p)
		if small := !s.elem.deep && h.Len*int(s.elem.size) < sharedBytes; small || d.first(reference{h.Base, s.typ, h.Len}) {
			d.object(s.elem, h.Base, h.Len, depth)
		}
		return mix(address(h.Base), uint64(h.Len))
	case array:
		for i := range s.length {
			hash = mix(hash, d.value(s.elem, unsafe.Add(p, i*int(s.elem.size)), depth))
		}
	case record:
		for _, f := range s.fields {
			hash = mix(hash, d.value(f.shape, unsafe.Add(p, f.offset), depth))
		}
	case pointer, mapping:
		to := *(*unsafe.Pointer)(p)
		if first := d.first(s.target(to)); first && s.kind == pointer {
			d.object(s.elem, to, 1, depth)
		} else if first {
			s.entries(p, func(key, elem unsafe.Pointer) {
				hash := mix(mix(address(to), d.value(s.key, key, depth+1)), d.value(s.elem, elem, depth+1))
				d.sum += hash
			})
		}
		return address(to)
	case boxed:
		if inner, at := s.unbox(p); inner != nil {
			return mix(1, d.value(inner, at, depth+1))
		}
	case coded:
		data, _ := s.marshal(p) // What has no encoding is not watched.
		for _, b := range data {
			hash += mix(1, uint64(b)) // An encoding may list a map's entries in any order.
		}
	}
	return hash
}
