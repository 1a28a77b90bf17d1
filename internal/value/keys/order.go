package keys

import (
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
)

// Order sorts keys. A struct or an array goes by its parts in turn, and an absent Optional is last in both directions.
type Order struct {
	part    part   // The first that holds a value, which gives the rank.
	flip    uint64 // All ones when descending.
	oneZero bool
	// compare is nil for keys that are one number or one string.
	compare func(a, b unsafe.Pointer) int
}

// Order returns the ascending or descending order.
func (k *Type) Order(descending bool) Order {
	var o Order
	if descending {
		o.flip = math.MaxUint64
	}
	if i := slices.IndexFunc(k.parts, func(p part) bool { return p.meaning == nil || !p.meaning.presence }); i >= 0 {
		o.part = k.parts[i]
	}
	if len(k.parts) != 1 {
		o.compare = func(a, b unsafe.Pointer) int { return k.compare(o.flip, a, b) }
	}
	return o
}

func (k *Type) compare(flip uint64, a, b unsafe.Pointer) (verdict int) {
	for i := 0; i < len(k.parts) && verdict == 0; i++ {
		o := Order{part: k.parts[i], flip: flip}
		if m := o.part.meaning; m != nil && m.presence {
			o.flip = math.MaxUint64
		}
		verdict = o.Compare(a, b)
	}
	return verdict
}

// Uncompared describes rows that only an [OrderBy] can sort.
func Uncompared(t reflect.Type) *Type { return &Type{Type: batch.TypeOf(t)} }

// OrderBy returns the order of a comparison, in which all ranks are equal.
func OrderBy(compare func(a, b unsafe.Pointer) int, descending bool) Order {
	if descending {
		return Order{compare: func(a, b unsafe.Pointer) int { return compare(b, a) }}
	}
	return Order{compare: compare}
}

// RangeOrder is the ascending order of numbers or strings in which zero and minus zero are equal, because they are one key.
func (k *Type) RangeOrder() Order { return Order{part: k.parts[0], oneZero: true} }

// Rank maps a key to an integer in the same order.
func (o Order) Rank(key unsafe.Pointer) uint64 {
	const sign = 1 << 63
	switch p := o.part; {
	case p.kind == reflect.Invalid || p.meaning != nil && p.meaning.absent(key):
		return math.MaxUint64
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
	if o.compare != nil {
		return o.compare(a, b)
	} else if o.part.kind != reflect.String {
		return cmp.Compare(o.Rank(a), o.Rank(b))
	}
	if o.flip != 0 {
		a, b = b, a
	}
	return strings.Compare(o.part.text(a), o.part.text(b))
}
