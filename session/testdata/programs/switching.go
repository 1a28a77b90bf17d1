// What must carry over when a call turns native, and what native code does by itself.
package main

import (
	"container/heap"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"sort"
	"sync"
)

type queue []int

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i] < q[j] }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(int)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

type set map[int]bool

func (s set) String() string { return fmt.Sprint(len(s), " members") }

type guard struct{ seen *[]any }

func (g guard) catch() { *g.seen = append(*g.seen, recover()) }

type named struct{ guard }

func helper() any { return recover() }

func nested(words []string) (total int, err error) {
	defer func() {
		if helper() != nil {
			err = errors.New("a helper recovered")
		} else if p := recover(); p != nil {
			err = fmt.Errorf("after %d: %v", total, p)
		}
	}()
	var sums struct{ inner, outer [3]int }
	for i, word := range words {
		for j, r := range word {
			for k := range 3 {
				sums.inner[k] += i*j + int(r)
			}
			defer func() { total++ }()
		}
		sums.outer[i] = sums.inner[i]
		total += sums.outer[i]
	}
	return total, nil
}

func replaced() (text string) {
	defer func() { text += fmt.Sprint(recover()) }()
	defer func() { text += "b"; panic("second") }()
	defer func(s string) { text += s }("a")
	panic("first")
}

func whileReturning() (n int) {
	defer func() { recover(); n *= 2 }()
	defer panic("late")
	return 21
}

func byWayOf(kind int, seen *[]any) {
	var catcher interface{ catch() } = guard{seen}
	switch bound := catcher.catch; kind {
	case 0:
		defer guard{seen}.catch()
	case 1:
		defer catcher.catch()
	case 2:
		defer bound()
	case 3:
		catcher = named{guard{seen}}
		defer catcher.catch()
	default:
		defer guard{seen}.catch()
		defer func() { catcher.catch() }()
	}
	panic(kind)
}

func tangled(n int) (trail []int) {
	if n%2 == 0 {
		goto middle
	}
top:
	trail = append(trail, n, -n)
middle:
	if n--; n > 0 {
		goto top
	}
	return trail
}

func keys() {
	type plain struct{ x, y int32 }
	type padded struct {
		a byte
		b int
	}
	type mixed struct {
		name string
		f    float64
		v    any
	}
	a, b, c := map[plain]int{}, map[padded][]int{}, map[mixed]string{}
	for i := range 300 {
		a[plain{int32(i % 17), int32(i % 5)}] += i
		b[padded{byte(i % 7), i % 3}] = append(b[padded{byte(i % 7), i % 3}], i)
		c[mixed{fmt.Sprint(i % 4), math.Sqrt(float64(i % 9)), i % 2}] += "x"
		delete(a, plain{int32(i % 13), 0})
	}
	sum := 0
	for k, v := range a {
		for other := range b {
			sum += int(k.x)*v + other.b
		}
	}
	fmt.Println(len(a), len(b), len(c), sum, a[plain{3, 3}], b[padded{1, 1}], c[mixed{"1", 1, 1}])
}

func pipeline() (total int) {
	numbers, squares, quit := make(chan int), make(chan [2]int, 3), make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		defer close(squares)
		for n := range numbers {
			squares <- [2]int{n, n * n}
		}
		defer fmt.Println("leaving")
		runtime.Goexit()
	})
	go func() {
		defer close(numbers)
		for i := range 20 {
			select {
			case numbers <- i:
			case <-quit:
			}
		}
	}()
	for pair := range squares {
		total += pair[1] - pair[0]
	}
	group.Wait()
	return total
}

type inner struct{ n int }

func (i inner) String() string { return fmt.Sprint("<", i.n, ">") }

type (
	outer struct {
		pad int
		inner
	}
	indirect struct{ *inner }
	far      struct {
		pad int
		*inner
	}
)

// Long literals are built from a list, afresh each time.
func literals() {
	type entry struct {
		id    int
		name  string
		parts []any
		next  *inner
	}
	for round := range 3 {
		entries := []entry{
			{0, "n0", []any{0, nil, "x"}, &inner{0}},
			{1, "n1", []any{1, nil, "x"}, &inner{1}},
			{2, "n2", []any{2, nil, "x"}, &inner{2}},
			{3, "n3", []any{3, nil, "x"}, &inner{3}},
			{4, "n4", []any{4, nil, "x"}, &inner{4}},
			{5, "n5", []any{5, nil, "x"}, &inner{5}},
		}
		var grid = [3][30]int8{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29}, 2: {-30, -29, -28, -27, -26, -25, -24, -23, -22, -21, -20, -19, -18, -17, -16, -15, -14, -13, -12, -11, -10, -9, -8, -7, -6, -5, -4, -3, -2, -1}}
		byName := map[string][]float64{
			"k0": {0, 0.5}, "k1": {1, 0.5}, "k2": {2, 0.5}, "k3": {3, 0.5},
			"k4": {0, 0.5}, "k5": {1, 0.5}, "k6": {2, 0.5}, "k7": {3, 0.5},
			"k8": {0, 0.5}, "k9": {1, 0.5}, "k10": {2, 0.5}, "k11": {3, 0.5},
			"k12": {0, 0.5}, "k13": {1, 0.5}, "k14": {2, 0.5}, "k15": {3, 0.5},
			"k16": {0, 0.5}, "k17": {1, 0.5}, "k18": {2, 0.5}, "k19": {3, 0.5},
			"k20": {0, 0.5}, "k21": {1, 0.5}, "k22": {2, 0.5}, "k23": {3, 0.5},
		}
		all := append([]int{round}, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5)
		entries[round].next.n += 10
		grid[1][round]++
		byName["k1"][0]++
		fmt.Println(entries[round].name, entries[1].next, entries[5].parts, grid, byName, all)
	}
}

func main() {
	for range 8 {
		fmt.Println(nested([]string{"héé", "ab"}))
		fmt.Println(nested([]string{"a", "b", "\xff", "d"}))
		var seen []any
		for kind := range 5 {
			byWayOf(kind, &seen)
		}
		fmt.Println(replaced(), whileReturning(), seen, tangled(4), tangled(3), pipeline(), set{1: true})
	}
	keys()
	q, rows := &queue{}, make([]struct{ id, score int }, 50)
	for i := range rows {
		rows[i].id, rows[i].score = i, i*37%11
		heap.Push(q, rows[i].score)
	}
	sort.Slice(rows, func(i, j int) bool { return rows[i].score < rows[j].score })
	fmt.Println(rows, heap.Pop(q), q.Len())
	slices.SortFunc(rows, func(a, b struct{ id, score int }) int { return a.id%7 - b.id%7 })
	fmt.Println(rows)
	for n := range 6 {
		sorted := slices.Sorted(slices.Values((*q)[:n*n]))
		fmt.Println(slices.BinarySearch(sorted, n))
		copied := slices.Clone(sorted)
		slices.Reverse(copied)
		fmt.Println(copied, slices.Equal(copied, sorted), slices.Index(rows, rows[n]), slices.Contains(sorted, 3))
		byID := map[int]int{n: 1, -n: 2, 9: n}
		fmt.Println(slices.Sorted(maps.Keys(byID)), slices.Sorted(maps.Values(byID)))
		for _, s := range []fmt.Stringer{inner{n}, outer{1, inner{n}}, &outer{1, inner{n}}, indirect{&inner{n}}, far{2, &inner{n}}} {
			fmt.Print(s.String(), s.String())
		}
	}
	literals()
}
