// Failures of bounds are worded by the kind of operand and the sign of each bound.
package main

import "fmt"

func try(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func sweep[I int | uint64](bounds ...I) {
	array, slice, text := [3]int{}, make([]int, 2, 3), "abc"
	for _, i := range bounds {
		try(func() { _ = array[i] })
		try(func() { _ = slice[i] })
		try(func() { _ = text[i] })
		try(func() { _ = slice[i:] })
		try(func() { _ = make([]int, int(i), 2) })
		for _, j := range bounds {
			try(func() { _ = array[i:j] })
			try(func() { _ = slice[i:j] })
			try(func() { _ = text[i:j] })
			for _, k := range bounds {
				try(func() { _ = array[i:j:k] })
				try(func() { _ = slice[i:j:k] })
			}
		}
	}
}

func main() {
	try(func() {
		length := 2
		_ = make([]int, length, 1)
	})
	sweep(-1, 0, 3, 4)
	sweep[uint64](0, 3, 4, 1<<63)
}
