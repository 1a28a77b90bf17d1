// Taking an address through a nil pointer panics, unsafe.Slice checks its length, and == passes over blank fields.
package main

import (
	"fmt"
	"math"
	"unsafe"
)

type box struct {
	n     int
	items [3]int
}

func (b *box) name() string { return "box" }

type padded struct {
	n int
	_ int
}

func try(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func same[T any](p *T) *T { return &*p }

func main() {
	for _, p := range []*box{nil, {n: 1}} {
		try(func() { _ = &*p })
		try(func() { fmt.Println(&(*p) == p) })
		try(func() { fmt.Println(same(p) == p) })
		try(func() { fmt.Println((*p).name()) })
		try(func() { _ = &p.n })
		try(func() { _ = &(*p).items[1] })
		try(func() { (*p).n = func() int { fmt.Println("first"); return 2 }() })
	}
	local := box{n: 3}
	(*&local).n++
	fmt.Println((&*&local).n)
	var array *[2]int
	var empty *struct{}
	var none *[0]int
	try(func() { _ = &*empty })
	try(func() { _ = none[:] })
	try(func() {
		for i := range *array {
			fmt.Println(i, len(*array))
		}
	})

	for _, n := range []int{-1, 0, 1, math.MaxInt / 4} {
		try(func() { fmt.Println(len(unsafe.Slice(&local.n, n))) })
		try(func() { fmt.Println(len(unsafe.Slice((*int)(nil), n))) })
	}

	a, b := padded{n: 1}, padded{n: 1}
	(*[2]int)(unsafe.Pointer(&b))[1] = 7
	fmt.Println(a == b, any(a) == any(b), [1]padded{a} == [1]padded{b}, map[padded]bool{a: true}[b], a == padded{n: 2})
}
