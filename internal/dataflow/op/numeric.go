package op

import (
	"fmt"
	"math/big"
	"math/bits"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/profile"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// widen converts numbers of any kind, reusing the memory of out.
func widen[W int64 | uint64 | float64](rows batch.Batch, out []W) []W {
	out = resize(out, rows.Len)
	switch rows.Type.Go.Kind() {
	case reflect.Int:
		convert(batch.View[int](rows), out)
	case reflect.Int8:
		convert(batch.View[int8](rows), out)
	case reflect.Int16:
		convert(batch.View[int16](rows), out)
	case reflect.Int32:
		convert(batch.View[int32](rows), out)
	case reflect.Int64:
		convert(batch.View[int64](rows), out)
	case reflect.Uint, reflect.Uintptr:
		convert(batch.View[uint](rows), out)
	case reflect.Uint8:
		convert(batch.View[uint8](rows), out)
	case reflect.Uint16:
		convert(batch.View[uint16](rows), out)
	case reflect.Uint32:
		convert(batch.View[uint32](rows), out)
	case reflect.Uint64:
		convert(batch.View[uint64](rows), out)
	case reflect.Float32:
		convert(batch.View[float32](rows), out)
	default:
		convert(batch.View[float64](rows), out)
	}
	return out
}

type number interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func convert[N, W number](in []N, out []W) {
	for i, x := range in {
		out[i] = W(x)
	}
}

// tally folds the numbers of each partition into a state, which starts as the zero value.
func tally[S any, W int64 | uint64 | float64](n *lineage.Node, action string, add func(*S, []W)) ([]S, error) {
	return gather(n, scheduler.Job{Action: action}, udf.Closure(tallying[S, W](add)))
}

type tallying[S any, W int64 | uint64 | float64] func(*S, []W)

func (add tallying[S, W]) Make() func(*lineage.Task) (func(batch.Batch) bool, func() S) {
	return func(*lineage.Task) (func(batch.Batch) bool, func() S) {
		var state S
		var numbers []W
		return func(rows batch.Batch) bool {
			numbers = widen(rows, numbers)
			add(&state, numbers)
			return true
		}, func() S { return state }
	}
}

// Sum returns a slice of one number like First.
func Sum(n *lineage.Node) (any, error) {
	one := n.Type.Make(1).Value()
	out := one.Index(0)
	if out.CanFloat() {
		parts, err := tally(n, "Sum", (*profile.Sum).Add)
		var total profile.Sum
		for _, part := range parts {
			total.Merge(part)
		}
		out.SetFloat(total.Value())
		return one.Interface(), err
	}
	total, err := sumIntegers(n, out.CanInt())
	switch {
	case err != nil:
	case out.CanInt() && total.IsInt64() && !out.OverflowInt(total.Int64()):
		out.SetInt(total.Int64())
	case out.CanUint() && total.IsUint64() && !out.OverflowUint(total.Uint64()):
		out.SetUint(total.Uint64())
	default:
		err = fmt.Errorf("%s: the sum %v overflows %v; Map to a wider type", newDraft("Sum", n.Type.Go).Describe(), total, n.Type.Go)
	}
	return one.Interface(), err
}

// wide is an integer of 128 bits.
type wide struct {
	high int64
	low  uint64
}

type signedness bool

func (signed signedness) add(sum *wide, numbers []uint64) {
	high, low := sum.high, sum.low
	for _, x := range numbers {
		var carry uint64
		low, carry = bits.Add64(low, x, 0)
		if high += int64(carry); signed {
			high -= int64(x >> 63)
		}
	}
	*sum = wide{high, low}
}

// sumIntegers is exact.
func sumIntegers(n *lineage.Node, signed bool) (*big.Int, error) {
	parts, err := tally(n, "Sum", signedness(signed).add)
	total := new(big.Int)
	for _, part := range parts {
		total.Add(total, new(big.Int).Lsh(big.NewInt(part.high), 64)).Add(total, new(big.Int).SetUint64(part.low))
	}
	return total, err
}

// Stats summarises numbers in one pass.
func Stats(action string, n *lineage.Node) (profile.Figures, error) {
	parts, err := tally(n, action, (*profile.Moments).Add)
	if err != nil {
		return profile.Figures{}, err
	}
	var m profile.Moments
	for _, part := range parts {
		m.Merge(part)
	}
	return m.Summary(), nil
}
