import (
	"fmt"
	"math"
)

type shape interface{ area() float64 }
type circle struct{ r float64 }
type rect struct{ w, h float64 }
type named struct {
	name string
	rect
}

func (c circle) area() float64 { return math.Pi * c.r * c.r }
func (r rect) area() float64   { return r.w * r.h }

// %%
var all []shape
for i := range 1000 {
	all = append(all, circle{float64(i)}, rect{float64(i), 2}, &named{"n", rect{3, float64(i)}})
}
total, circles := 0.0, 0
for range 10_000 {
	for _, s := range all {
		total += math.Sqrt(s.area())
		switch s.(type) {
		case circle:
			circles++
		}
	}
}
fmt.Println(int(total/1e6), circles)
