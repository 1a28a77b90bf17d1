package keys

import (
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"strings"
	"unsafe"
)

// Order sorts keys that are one number or one string.
type Order struct {
	part    part
	flip    uint64 // All ones when descending.
	oneZero bool
}

// Order returns the ascending or descending order of an ordered type.
func (k *Type) Order(descending bool) Order {
	if descending {
		return Order{part: k.parts[0], flip: math.MaxUint64}
	}
	return Order{part: k.parts[0]}
}

// RangeOrder is the ascending order in which zero and minus zero are equal, because they are one key.
func (k *Type) RangeOrder() Order { return Order{part: k.parts[0], oneZero: true} }

// Rank maps a key to an integer in the same order. Only strings can differ and yet have the same rank.
func (o Order) Rank(key unsafe.Pointer) uint64 {
	const sign = 1 << 63
	switch p := o.part; {
	case p.kind == reflect.String:
		var prefix [8]byte
		copy(prefix[:], p.text(key))
		return binary.BigEndian.Uint64(prefix[:]) ^ o.flip
	case p.floating():
		f := p.float(key)
		if math.IsNaN(f) {
			return math.MaxUint64 ^ o.flip
		}
		if f == 0 && o.oneZero {
			f = 0
		}
		if math.Signbit(f) {
			return ^math.Float64bits(f) ^ o.flip
		}
		return math.Float64bits(f) ^ sign ^ o.flip
	case p.signed():
		return p.bits(key) ^ sign ^ o.flip
	default:
		return p.bits(key) ^ o.flip
	}
}

// Compare is negative when a comes before b, and positive when it comes after.
func (o Order) Compare(a, b unsafe.Pointer) int {
	if o.part.kind != reflect.String {
		return cmp.Compare(o.Rank(a), o.Rank(b))
	}
	if o.flip != 0 {
		a, b = b, a
	}
	return strings.Compare(o.part.text(a), o.part.text(b))
}
