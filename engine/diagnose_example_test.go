package engine_test

import (
	"fmt"

	"github.com/sluice/sluice/engine"
)

func ExampleContext_Diagnose() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	squares := engine.Map(sc.Range(0, 1000), func(i int) int { return i * i }).SetName("squares")
	_, _ = squares.Count()
	_, _ = engine.Sum(squares)
	for _, f := range sc.Diagnose() {
		fmt.Printf("%s: %s (%d bytes)\n", f.Kind, f.Message, f.Bytes)
	}
	// Output: missing-persist: "squares" (#2) was computed more than once (8000 bytes)
}

func ExampleContext_UnpersistDead() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	for range 3 {
		_, _ = sc.Range(0, 1000).Cache().Count()
	}
	fmt.Println(sc.PersistentRDDs()[0].Owner, sc.Storage().CacheBytes)
	fmt.Println(sc.UnpersistDead(), sc.Storage().CacheBytes)
	fmt.Println(sc.Diagnose())
	// Output:
	// nobody 24000
	// 3 0
	// No persistence problems found.
}
