package parquet

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"reflect"
	"strconv"
	"strings"
)

func notWhole(number any) error { return fmt.Errorf("%v is not an integer", number) }

func misfit(number any, t reflect.Type) error { return fmt.Errorf("%v does not fit in %v", number, t) }

// integer is the value of a leaf of integers, as a sign and a size.
func (l *leaf) integer(i int) (negative bool, size uint64) {
	if w := l.words[i]; w < 0 && l.kind == intKind {
		return true, uint64(-w)
	}
	return false, uint64(l.words[i])
}

func spell(negative bool, size uint64) string {
	if negative {
		return "-" + strconv.FormatUint(size, 10)
	}
	return strconv.FormatUint(size, 10)
}

// integers fills fields of an integer type from any numbers that are whole and fit.
func (l *leaf) integers(t reflect.Type) filler {
	signed := t.Kind() <= reflect.Int64
	store := map[int]func(slots, []int64){8: storeWords[uint8], 16: storeWords[uint16], 32: storeWords[uint32], 64: storeWords[uint64]}[t.Bits()]
	// A word w fits if w+bias, without its sign, is at most span.
	span, bias := uint64(math.MaxUint64)>>(64-t.Bits()), uint64(0)
	var get func(i int) (int64, error)
	switch l.kind {
	case intKind, uintKind:
		if signed && l.kind == intKind {
			bias = span/2 + 1
		} else if signed {
			span /= 2
		} else if l.kind == intKind {
			span = min(span, math.MaxInt64)
		}
		return func(to slots) {
			store(to, l.words)
			for i := 0; i < to.n && span < math.MaxUint64; i++ {
				if uint64(l.words[i])+bias > span {
					to.fault(i, misfit(spell(l.integer(i)), t))
				}
			}
		}
	case floatKind:
		get = func(i int) (int64, error) { return wholeFloat(l.float(i), t, signed) }
	case decimalKind:
		get = func(i int) (int64, error) { return l.wholeDecimal(i, t, signed) }
	default:
		return nil
	}
	var words []int64
	return func(to slots) {
		words = words[:0]
		for i := range to.n {
			w, err := get(i)
			if words = append(words, w); err != nil {
				to.fault(i, err)
			}
		}
		store(to, words)
	}
}

func wholeFloat(x float64, t reflect.Type, signed bool) (int64, error) {
	switch limit := float64(uint64(1) << (t.Bits() - 1)); {
	case x != math.Trunc(x):
		return 0, notWhole(x)
	case signed && x >= -limit && x < limit:
		return int64(x), nil
	case !signed && x >= 0 && x < 2*limit:
		return int64(uint64(x)), nil
	}
	return 0, misfit(x, t)
}

func (l *leaf) wholeDecimal(i int, t reflect.Type, signed bool) (w int64, _ error) {
	text, err := l.decimalText(i)
	whole, fraction, _ := strings.Cut(text, ".")
	switch {
	case err != nil:
		return 0, err
	case strings.Trim(fraction, "0") != "":
		return 0, notWhole(text)
	case signed:
		w, err = strconv.ParseInt(whole, 10, t.Bits())
	default:
		var u uint64
		u, err = strconv.ParseUint(whole, 10, t.Bits())
		w = int64(u)
	}
	if err != nil {
		return 0, misfit(text, t)
	}
	return w, nil
}

// floats fills fields of a floating-point type. A fraction is rounded to the nearest, but an integer must be exact.
func (l *leaf) floats(t reflect.Type) filler {
	narrow := t.Kind() == reflect.Float32
	var get func(i int) (float64, error)
	switch {
	case l.kind == floatKind && !l.holdsBytes() && !narrow:
		return func(to slots) { storeWords[uint64](to, l.words) }
	case l.kind == floatKind:
		get = func(i int) (float64, error) { return l.float(i), nil }
	case l.kind == decimalKind:
		get = l.decimalFloat
	case l.kind == intKind || l.kind == uintKind:
		get = func(i int) (float64, error) { return l.exactFloat(i, t, narrow) }
	default:
		return nil
	}
	if !narrow {
		return each(get)
	}
	return each(func(i int) (float32, error) {
		x, err := get(i)
		y := float32(x)
		if float64(y) != x && (y == 0 || math.IsInf(float64(y), 0)) {
			return 0, misfit(x, t)
		}
		return y, err
	})
}

func (l *leaf) exactFloat(i int, t reflect.Type, narrow bool) (float64, error) {
	negative, size := l.integer(i)
	if digits := bits.Len64(size) - bits.TrailingZeros64(size); digits > 53 || narrow && digits > 24 {
		return 0, fmt.Errorf("%s would be rounded as %v", spell(negative, size), t)
	} else if negative {
		return -float64(size), nil
	}
	return float64(size), nil
}

func (l *leaf) float(i int) float64 {
	if !l.holdsBytes() {
		return math.Float64frombits(uint64(l.words[i]))
	}
	half := int(l.texts[i][0]) | int(l.texts[i][1])<<8
	sign, exponent, fraction := float64(1-half>>15*2), half>>10&31, float64(half&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// unscaled returns the digits of a decimal if they fit in a word.
func (l *leaf) unscaled(i int) (w int64, fits bool) {
	if !l.holdsBytes() {
		return l.words[i], true
	}
	raw := l.texts[i] // Big-endian, in two's complement.
	if raw != "" && raw[0] >= 0x80 {
		w = -1
	}
	for j := range len(raw) {
		if w<<8>>8 != w {
			return 0, false
		}
		w = w<<8 | int64(raw[j])
	}
	return w, true
}

// decimalText spells a decimal exactly, with all its places.
func (l *leaf) decimalText(i int) (string, error) {
	var text string
	if w, fits := l.unscaled(i); fits {
		text = strconv.FormatInt(w, 10)
	} else if raw := l.texts[i]; len(raw) > maxDigits {
		return "", errors.New("the decimal has too many digits")
	} else {
		n := new(big.Int).SetBytes([]byte(raw))
		if raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		text = n.String()
	}
	if l.scale == 0 {
		return text, nil
	}
	digits := strings.TrimPrefix(text, "-")
	sign := text[:len(text)-len(digits)]
	digits = strings.Repeat("0", max(0, l.scale+1-len(digits))) + digits
	return sign + digits[:len(digits)-l.scale] + "." + digits[len(digits)-l.scale:], nil
}

func (l *leaf) decimalFloat(i int) (float64, error) {
	// The quotient of two numbers that are exact is the nearest.
	if w, fits := l.unscaled(i); fits && w < 1<<53 && w > -1<<53 && l.scale <= 22 {
		return float64(w) / math.Pow10(l.scale), nil
	}
	text, err := l.decimalText(i)
	if err != nil {
		return 0, err
	}
	x, err := strconv.ParseFloat(text, 64)
	if err == nil && l.scale == 0 && strconv.FormatFloat(x, 'f', 0, 64) != text {
		err = fmt.Errorf("%s would be rounded; make the field a string", text)
	}
	return x, err
}
