package keys

import (
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// meaning is how to read a part whose bytes are not its value: one of a time, or of an Optional.
type meaning struct {
	// flags are the offsets of the Present of each Optional that holds the part. Unless all are set, it is zero.
	flags []uintptr
	// clock, if not nil, takes the part from a time, so that equal instants are one key in any zone.
	clock func(*time.Time) int64
	// presence marks the Present itself, which comes before the parts of its Value.
	presence bool
}

func (m *meaning) absent(key unsafe.Pointer) bool {
	return m != nil && slices.ContainsFunc(m.flags, func(flag uintptr) bool { return !*(*bool)(unsafe.Add(key, flag)) })
}

func (p part) meantBits(key unsafe.Pointer) uint64 {
	switch {
	case p.meaning.absent(key):
		return 0
	case p.meaning.clock != nil:
		return uint64(p.meaning.clock((*time.Time)(unsafe.Add(key, p.offset))))
	}
	return part{kind: p.kind, offset: p.offset, size: p.size}.bits(key)
}

func isTime(t reflect.Type) bool { return t.ConvertibleTo(reflect.TypeFor[time.Time]()) }

func (k *Type) addTime(offset uintptr) {
	k.parts = append(k.parts,
		part{reflect.Int64, offset, 8, &meaning{clock: (*time.Time).Unix}},
		part{reflect.Int64, offset, 8, &meaning{clock: func(t *time.Time) int64 { return int64(t.Nanosecond()) }}})
}

func isOptional(t reflect.Type) bool {
	return t.NumField() == 2 && t.Field(0).Name == "Value" && t.Field(1).Name == "Present" &&
		t.Field(1).Type.Kind() == reflect.Bool && t.Field(0).Type.Size() > 0
}

func (k *Type) addOptional(t reflect.Type, offset uintptr) (bad reflect.Type) {
	flag := offset + t.Field(1).Offset
	k.parts = append(k.parts, part{reflect.Bool, flag, 1, &meaning{presence: true}})
	first := len(k.parts)
	bad = k.flatten(t.Field(0).Type, offset)
	for i := first; i < len(k.parts); i++ {
		if k.parts[i].meaning == nil {
			k.parts[i].meaning = new(meaning)
		}
		k.parts[i].meaning.flags = append(k.parts[i].meaning.flags, flag)
	}
	return bad
}

// Loose reports whether keys that are equal here may differ under ==.
func (k *Type) Loose() bool {
	return slices.ContainsFunc(k.parts, func(p part) bool { return p.meaning != nil })
}
