// Operations on a type parameter depend on which member of its union it stands for.
package main

import (
	"fmt"
	"unsafe"
)

func bump[T [2]int | *[2]int | []int](x T) int {
	x[1]++
	return x[1]
}

func two[T int | float32 | complex64 | complex128]() T { return T(2) }

func main() {
	fmt.Println(bump([2]int{1, 2}), bump(&[2]int{3, 4}), bump([]int{5, 6}))
	fmt.Println(two[int](), two[float32](), two[complex64](), two[complex128]())
	fmt.Println(unsafe.Pointer(uintptr(0)) == nil)
}
