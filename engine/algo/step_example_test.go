package algo_test

import (
	"fmt"
	"log"
	"reflect"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// Reverse reverses each partition. Called from a cell, only these lines would be interpreted.
func Reverse[T any](r engine.RDD[T]) engine.RDD[T] {
	return algo.Define[T](algo.Step{Name: "Reverse", Inputs: []algo.Dataset{r}, Body: reverse})
}

func reverse(_ *algo.Task, inputs []any) algo.Stream {
	rows := inputs[0]
	for i, j, swap := 0, reflect.ValueOf(rows).Len()-1, reflect.Swapper(rows); i < j; i, j = i+1, j-1 {
		swap(i, j)
	}
	return algo.Once(rows)
}

func ExampleStep() {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer sc.Close()
	fmt.Println(Reverse(engine.Parallelize(sc, []string{"a", "b", "c", "d"}, engine.Partitions(2))).Collect())
	// Output: [b a d c] <nil>
}
