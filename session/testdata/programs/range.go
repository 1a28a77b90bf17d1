// A loop body defers to a function that has no defer of its own, and a range may leave its array unevaluated.
package main

import "fmt"

func twice(yield func(int) bool) { _ = yield(1) && yield(2) }

func named() (sum int) {
	for i := range twice {
		for j := range twice {
			defer func() { sum = sum*10 + i*j }()
		}
	}
	return 7
}

func early() string {
	for i := range twice {
		defer fmt.Println("deferred", i)
		if i == 2 {
			return "early"
		}
	}
	return "late"
}

func main() {
	fmt.Println(named())
	fmt.Println(early())
	var array *[2]int
	var holder *struct{ items [2]int }
	for i := range *array {
		fmt.Println(i)
	}
	for i := range holder.items {
		fmt.Println(i)
	}
	defer func() { fmt.Println(recover()) }()
	for range *func() *[2]int { return nil }() {
		fmt.Println("unreachable")
	}
}
