// A type argument spells out the name of an embedded field that differs from its type's.
package main

import "fmt"

type (
	Box[T any] struct{}
	plain      int
	Alias      = plain
)

func main() {
	fmt.Printf("%T\n", Box[struct {
		Box[int]
		*plain
		Alias
		int
	}]{})
}
