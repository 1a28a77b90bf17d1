// Equality ignores blank fields, and the names of interface types.
package main

import "fmt"

type (
	Sized    interface{ Size() int }
	Measured interface{ Size() int }
	box      int
	padded   struct{ a, _, c int }
)

func (b box) Size() int { return int(b) }

func main() {
	var sized Sized = box(1)
	var measured Measured = box(1)
	fmt.Println(sized == measured, measured != sized, sized == Measured(box(2)), Sized(nil) == Measured(nil))
	fmt.Println(padded{1, 2, 3}, padded{1, 2, 3} == padded{1, 4, 3}, map[padded]int{{1, 2, 3}: 1}[padded{1, 5, 3}])
}
