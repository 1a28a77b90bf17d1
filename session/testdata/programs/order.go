// The compiler reads variables after a statement's calls, and has its own words for a misused iterator or receiver.
package main

import "fmt"

type point struct{ x, y int }

func try(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func main() {
	n := 0
	next := func() int { n++; return n }
	fmt.Println([]int{n, next(), n})
	fmt.Println([]point{{n, 0}, {next(), n}}, [][]int{{n}, {next()}})
	fmt.Println([]int{n}, next(), len([]int{n, next()}))

	var missing fmt.Stringer
	try(func() { _ = missing.String })
	try(func() { _ = missing.(fmt.Stringer) })
	try(func() {
		for range func(yield func() bool) { yield(); yield() } {
			break
		}
	})
	try(func() {
		for range func(yield func() bool) { try(func() { yield() }) } {
			panic("lost")
		}
	})
}
