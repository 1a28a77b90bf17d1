package randprog

// prelude declares what every program uses, mostly to keep its expressions total and its values small.
const prelude = `
import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"
)

const fullTank = 60

// fuel bounds the number of calls to procedures.
var fuel = fullTank

type Getter interface{ Get() int }

type Setter interface {
	Getter
	set(int)
}

type Pair[A, B any] struct {
	First  A
	second B
}

func (p Pair[A, B]) Get() int         { return len(fmt.Sprintf("%T", p)) }
func (p *Pair[A, B]) set(int)         { *p = Pair[A, B]{First: p.First} }
func (p Pair[A, B]) Swap() Pair[B, A] { return Pair[B, A]{p.second, p.First} }

func id[T any](x T) T { return x }

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func orNew[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

func orOne[S ~[]E, E any](s S) S {
	if len(s) == 0 {
		return make(S, 1)
	}
	return s
}

// tail leaves no spare capacity, so that append never shares.
func tail[S ~[]E, E any](s S) S { return s[max(0, len(s)-4):len(s):len(s)] }

func short[S ~string](s S) S { return s[max(0, len(s)-24):] }

// small brings a number into the range of every integer type.
func small[F ~float32 | ~float64](f F) F { return choose(f >= 0 && f < 127, f, 1.5) }

func each[T any](items ...T) func(func(int, T) bool) {
	return func(yield func(int, T) bool) {
		defer fmt.Println("iterator done")
		for i, item := range items {
			if !yield(i, item) {
				return
			}
		}
	}
}

func together(tasks ...func()) {
	var group sync.WaitGroup
	for _, task := range tasks {
		group.Go(task)
	}
	group.Wait()
}

func catch() {
	if p := recover(); p != nil {
		_, isError := p.(error)
		fmt.Println("recovered:", p, isError)
	}
}

func unwrap[E error](cause E) {
	var found E
	wrapped := fmt.Errorf("wrapped: %w", cause)
	fmt.Println(wrapped, errors.As(wrapped, &found), found)
}

func roundTrip[T any](x T) {
	text, err := json.Marshal(x)
	fmt.Println(string(text), err)
	var back T
	fmt.Println(json.Unmarshal(text, &back) == nil, describe(reflect.ValueOf(&back), 4))
}

// describe prints a value without its addresses.
func describe(v reflect.Value, depth int) (text string) {
	if depth == 0 || !v.IsValid() {
		return "_"
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return "&" + describe(v.Elem(), depth-1)
	case reflect.Func, reflect.Chan:
		return fmt.Sprint(v.Type(), v.IsNil())
	case reflect.Map:
		return fmt.Sprint(v.Type(), v.Len())
	case reflect.Slice, reflect.Array:
		for i := range min(v.Len(), 3) {
			text += describe(v.Index(i), depth-1) + ","
		}
	case reflect.Struct:
		for i := range v.NumField() {
			text += describe(v.Field(i), depth-1) + ";"
		}
	default:
		return fmt.Sprintf("%#v", v)
	}
	return fmt.Sprint(v.Type(), "{", text, "}")
}
`
