package rt

import "fmt"

// Bounds describes a slice expression whose failure a stand-in slice and int bounds would word wrongly.
type Bounds struct {
	// Unsigned says which of the low, high and maximum bounds are unsigned.
	Unsigned [3]bool
	// Full marks an expression with a maximum, and Fixed one over an array or a string.
	Full, Fixed bool
}

// Check panics as the runtime would unless low <= high <= limit <= capacity. Only a full expression has a limit.
func (b Bounds) Check(low, high, limit, capacity int) {
	values, last := [...]int{low, high, limit}, 1
	// Each form has the message for a bound that is too large, and for one that is negative.
	forms := [3][2]string{{"[%v:%v]", "[%v:]"}, {"[:%v] with %s %v", "[:%v]"}}
	if b.Full {
		last, forms = 2, [3][2]string{{"[%v:%v:]", "[%v::]"}, {"[:%v:%v]", "[:%v:]"}, {"[::%v] with %s %v", "[::%v]"}}
	}
	for i, ceiling := last, capacity; i >= 0; i, ceiling = i-1, values[i] {
		switch value := uint(values[i]); {
		case value <= uint(ceiling):
		case values[i] < 0 && !b.Unsigned[i]:
			outOfRange(forms[i][1], values[i])
		case i < last:
			outOfRange(forms[i][0], value, ceiling)
		case b.Fixed:
			outOfRange(forms[i][0], value, "length", ceiling)
		default:
			outOfRange(forms[i][0], value, "capacity", ceiling)
		}
	}
}

func outOfRange(form string, args ...any) {
	RuntimePanic("slice bounds out of range " + fmt.Sprintf(form, args...))
}

// RuntimePanic raises a runtime.Error.
func RuntimePanic(message string) { panic(runtimeError("runtime error: " + message)) }

// UnsignedIndexPanic is IndexPanic for an index that may be too large for an int.
func UnsignedIndexPanic(i uint, n int) { _ = make([]struct{}, n)[i] }

// CheckMake raises the runtime's own error if make would refuse the length and capacity.
func CheckMake(length, capacity int) { _ = make([]struct{}, length, capacity) }
