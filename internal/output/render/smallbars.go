package render

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

const mostSmallBars = 40

// levels are the heights of a bar, in eighths.
var levels = []rune(" ▁▂▃▄▅▆▇█")

// smallBars draws a list of counts in a character each, adding up neighbours if they are many. Only zero has no bar.
func smallBars(list reflect.Value) string {
	each := max(1, (list.Len()+mostSmallBars-1)/mostSmallBars)
	counts, peak := make([]float64, (list.Len()+each-1)/each), 0.0
	for i := range list.Len() {
		if n, _ := number(list.Index(i)); n > 0 && !math.IsInf(counts[i/each]+n, 0) {
			counts[i/each] += n
			peak = max(peak, counts[i/each])
		}
	}
	bars := slices.Repeat(levels[:1], len(counts))
	for i, n := range counts {
		if n > 0 {
			bars[i] = levels[max(1, int(math.Round(n/peak*8)))]
		}
	}
	return string(bars)
}

// smallBarsHTML draws the same bars as boxes, which an untrusted notebook keeps, as it would not an SVG.
func smallBarsHTML(bars string) string {
	var out strings.Builder
	for _, bar := range bars {
		fmt.Fprintf(&out, `<span style="display:inline-block;width:4px;height:%dpx;margin-right:1px;background-color:#4a8ad0"></span>`,
			2*slices.Index(levels, bar))
	}
	return out.String()
}
