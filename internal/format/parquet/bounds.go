package parquet

import (
	"math"
	"slices"
	"strings"
)

// boundBytes is the longest text that is given as a bound.
const boundBytes = 256

// bounds holds the least and the greatest value of a chunk.
type bounds struct {
	some bool
	// The words are ranks.
	lowWord, highWord int64
	lowText, highText string
}

// rank maps the words of a kind to integers in the order of the values, and back.
func rank(k kind, w int64) int64 {
	switch k {
	case uintKind:
		return w ^ math.MinInt64
	case floatKind:
		return w ^ w>>63&math.MaxInt64
	default:
		return w
	}
}

func (b *bounds) include(k kind, v values) {
	if !b.some && len(v.words) > 0 {
		b.some, b.lowWord, b.highWord = true, math.MaxInt64, math.MinInt64
	} else if !b.some && len(v.texts) > 0 {
		first := strings.Clone(v.texts[0])
		b.some, b.lowText, b.highText = true, first, first
	}
	low, high := b.lowWord, b.highWord
	for _, w := range v.words {
		w = rank(k, w)
		low, high = min(low, w), max(high, w)
	}
	if b.lowWord, b.highWord = low, high; len(v.texts) == 0 {
		return
	}
	if s := slices.Min(v.texts); s < b.lowText {
		b.lowText = strings.Clone(s)
	}
	if s := slices.Max(v.texts); s > b.highText {
		b.highText = strings.Clone(s)
	}
}

// encode gives no bounds where there is a NaN, since readers differ on its place in the order.
func (b *bounds) encode(c *column) (low, high []byte) {
	lowWord, highWord := rank(c.kind, b.lowWord), rank(c.kind, b.highWord)
	lowFloat, highFloat := math.Float64frombits(uint64(lowWord)), math.Float64frombits(uint64(highWord))
	switch {
	case !b.some || max(len(b.lowText), len(b.highText)) > boundBytes:
		return nil, nil
	case c.holdsBytes():
		return []byte(b.lowText), []byte(b.highText)
	case c.kind != floatKind:
	case math.IsNaN(lowFloat) || math.IsNaN(highFloat):
		return nil, nil
	default: // A bound of zero must take in both zeros.
		if lowFloat == 0 {
			lowWord = math.MinInt64
		}
		if highFloat == 0 {
			highWord = 0
		}
	}
	return c.appendWords(nil, lowWord), c.appendWords(nil, highWord)
}
