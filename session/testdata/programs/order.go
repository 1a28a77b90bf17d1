// The compiler reads variables after a statement's calls, and has its own words for a misused iterator or receiver.
package main

import "fmt"

type point struct{ x, y int }

func pair(x int, _ bool) point { return point{x, x} }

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

	yes := func() bool { n++; return true }
	for _, a := range []bool{true, false} {
		fmt.Println(n, a && yes(), n)
		fmt.Println(n+1, a || yes(), []int{n}, a && (yes() || yes()), point{n, 0}.x, !(a && n > 0 && yes()))
		fmt.Println(pair(n, a && pair(n, a && yes()).x%2 == 0), n, next())
		sum, ok := n*2, a && yes()
		fmt.Println(sum, ok, n, map[bool]int{a && yes(): 1}[true])
	}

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
