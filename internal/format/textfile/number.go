package textfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Numbers is how a file writes numbers. The zero value expects decimal points.
type Numbers struct {
	// Comma says that the decimal mark is a comma.
	Comma bool
	// Stated says that the user chose the mark, so that the other one separates thousands.
	Stated bool
	// assumed says that numbers such as 1.234 were read on a guess, which one with the other mark would disprove.
	assumed bool
}

// longestNumber is more than the exact digits of any float64.
const longestNumber = 1100

var (
	exponential = regexp.MustCompile(`^([-+]?)(\d+)\.?(\d*)([eE]\+?)(-?\d{1,3})$`)
	// eitherWay matches a number whose one mark may be decimal or separate thousands.
	eitherWay    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	groupedPoint = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,'’\p{Zs}]\d{3})+(\.\d+)?$`)
	groupedComma = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.'’\p{Zs}]\d{3})+(,\d+)?$`)
	fraction     = regexp.MustCompile(`^[-+]?[\d.,]*\d([.,])\d+$`)
)

// Infer takes the decimal mark from some of a file's numbers, unless it was stated. Where they do not tell, semicolons
// between fields suggest decimal commas.
func (n Numbers) Infer(separator string, samples []string) Numbers {
	if n.Stated {
		return n
	}
	point, either := false, false
	for _, s := range samples {
		if len(s) > longestNumber {
			continue
		}
		either = either || eitherWay.MatchString(s)
		m := fraction.FindStringSubmatch(s)
		if m == nil || eitherWay.MatchString(s) || strings.Count(s, m[1]) > 1 {
			continue
		}
		if m[1] == "," {
			return Numbers{Comma: true}
		}
		point = true
	}
	return Numbers{Comma: !point && separator == ";", assumed: either && !point}
}

// plain respells a number as strconv wants it. For a whole number, only the user can say what 1.000 means.
func (n Numbers) plain(s string, integer bool) (string, error) {
	s = strings.Replace(strings.TrimSpace(s), "−", "-", 1)
	mark, other, grouped, otherGrouped := ".", ",", groupedPoint, groupedComma
	if n.Comma {
		mark, other, grouped, otherGrouped = other, mark, otherGrouped, grouped
	}
	foreign := strings.Contains(s, other)
	switch {
	case len(s) > longestNumber || strings.ContainsAny(s, "_xX"): // Go's own spellings.
		return "", nil
	case !foreign && !integer && strings.Count(s, mark) < 2 && !strings.ContainsAny(s, " '’\u00a0\u202f\u2009"):
	case n.assumed && foreign && !eitherWay.MatchString(s):
		return "", fmt.Errorf("%.40q puts the decimal mark of earlier rows in doubt: pass engine.DecimalPoint or engine.DecimalComma", s)
	case !n.Stated && eitherWay.MatchString(s):
		return "", fmt.Errorf("%q is ambiguous, as its mark may separate thousands or decimals: pass engine.DecimalPoint or engine.DecimalComma", s)
	case grouped.MatchString(s):
		s = ungroup(s, mark)
	case n.Stated && foreign:
		return "", fmt.Errorf("%.40q is not a number with the decimal mark %q", s, mark)
	case otherGrouped.MatchString(s):
		s, mark = ungroup(s, other), other
	case foreign:
		mark = other
	}
	return strings.Replace(s, mark, ".", 1), nil
}

func ungroup(s, mark string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r == '-' || r == rune(mark[0]) {
			return r
		}
		return -1
	}, s)
}

// digits is the quick way for the commonest numbers, which any type of 64 bits holds exactly.
func digits(s string) (n int64, ok bool) {
	if s == "" || len(s) > 15 {
		return 0, false
	}
	for _, c := range []byte(s) {
		if c -= '0'; c > 9 {
			return 0, false
		}
		n = 10*n + int64(c)
	}
	return n, true
}

// decimal is the quick way for a number with a point. Both terms of its quotient are exact, so it is rounded rightly.
func decimal(s string) (float64, bool) {
	if len(s) < 2 || len(s) > 15 {
		return 0, false
	}
	var n int64
	point := -1
	for i, c := range []byte(s) {
		if digit := c - '0'; digit <= 9 {
			n = 10*n + int64(digit)
		} else if c == '.' && point < 0 {
			point = i
		} else {
			return 0, false
		}
	}
	if point < 0 {
		return float64(n), true
	}
	return float64(n) / math.Pow10(len(s)-1-point), true
}

// Float reads a number for a type of so many bits. Each error starts with the text.
func (n Numbers) Float(s string, bits int) (float64, error) {
	if x, ok := decimal(s); ok && bits == 64 && !n.Comma {
		return x, nil
	}
	if whole, ok := digits(s); ok {
		return float64(whole), nil
	}
	if !n.Comma && !strings.ContainsAny(s, "_xX") {
		if x, err := strconv.ParseFloat(s, bits); err == nil {
			return x, nil
		}
	}
	text, err := n.plain(s, false)
	if err != nil {
		return 0, err
	}
	x, err := strconv.ParseFloat(text, bits)
	return x, numberFault(err, s, bits, errNotNumber)
}

// Int reads an integer, which may be written as 7.0, as data frames do once a column has held a missing value, or as
// 1e+05, as R does.
func (n Numbers) Int(s string, bits int) (int64, error) {
	if i, ok := digits(s); ok && i>>(bits-1) == 0 {
		return i, nil
	}
	if i, err := strconv.ParseInt(s, 10, bits); err == nil {
		return i, nil
	}
	text, err := n.integer(s)
	if err != nil {
		return 0, err
	}
	i, err := strconv.ParseInt(text, 10, bits)
	return i, numberFault(err, s, bits, errNotInteger)
}

// Uint is [Numbers.Int] without a sign.
func (n Numbers) Uint(s string, bits int) (uint64, error) {
	if i, err := strconv.ParseUint(s, 10, bits); err == nil {
		return i, nil
	}
	text, err := n.integer(s)
	if err != nil {
		return 0, err
	}
	i, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, bits)
	return i, numberFault(err, s, bits, errNotNatural)
}

func (n Numbers) integer(s string) (string, error) {
	text, err := n.plain(s, true)
	if m := exponential.FindStringSubmatch(text); m != nil {
		return withoutExponent(s, m[1], m[2], m[3], m[4], m[5])
	}
	if whole, decimals, _ := strings.Cut(text, "."); strings.Trim(decimals, "0") == "" {
		text = whole
	}
	return text, err
}

// withoutExponent spells out a number such as 1.5e+06, unless its writer has rounded off digits.
func withoutExponent(s, sign, whole, decimals, e, exponent string) (string, error) {
	shift, _ := strconv.Atoi(exponent) // It has three digits at most.
	all, zeros := whole+decimals, shift-len(decimals)
	if zeros <= 0 {
		point := max(0, len(all)+zeros)
		if strings.Trim(all[point:], "0") != "" {
			return "", fmt.Errorf("%.40q %w", s, errNotInteger)
		}
		return sign + "0" + all[:point], nil
	}
	// A spreadsheet shows an id of 12 digits or more as 1.23457E+11, and a float64 keeps only 15 for certain.
	if e == "E+" && shift >= 11 || len(strings.Trim(all, "0")) >= 15 && shift >= 16 {
		return "", fmt.Errorf("%.40q has lost its last digits: export the column as text, or read it as a float64", s)
	}
	return sign + all + strings.Repeat("0", zeros), nil
}

var (
	errNotInteger = errors.New("is not an integer")
	errNotNumber  = errors.New("is not a number")
	errNotNatural = errors.New("is not an integer from 0 up")
)

func numberFault(err error, s string, bits int, kind error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%.40q does not fit in %d bits", s, bits)
	}
	return fmt.Errorf("%.40q %w", s, kind)
}
