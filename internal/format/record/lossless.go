package record

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// These checks hold later rows to the rules by which a type was inferred from the first.

// keptWhole fails if a number that has been read is really a code, such as 01234 or +4722000000, which it would change.
func keptWhole(text string) error {
	digits := strings.TrimPrefix(text, "-")
	if len(digits) > 1 && (digits[0] == '0' && isDigit(digits[1]) || digits[0] == '+' && len(digits) > 7 && strings.Trim(digits[1:], "0123456789 ") == "") {
		return fmt.Errorf("%.40q would lose its first character as a number", text)
	}
	return nil
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// keptFraction also fails if x has lost digits of its text.
func keptFraction(text string, x float64) error {
	const alwaysKept = 15
	if len(text) <= alwaysKept && (x != 0 || len(text) < len("1e-324")) {
		return keptWhole(text)
	}
	digits := significant(text)
	if digits != "" && digits != significant(strconv.FormatFloat(x, 'e', -1, 64)) && digits != significant(strconv.FormatFloat(x, 'e', len(digits)-1, 64)) {
		return fmt.Errorf("%.40q would lose digits as a float64", text)
	}
	return keptWhole(text)
}

func significant(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, mantissa), "0")
}

func isTruth(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

var errNoField = errors.New("no field takes this value")

// withMend says what to do about a row that does not fit an inferred type.
func (s *scalars) withMend(err error) error {
	if err == nil || !s.lossless || errors.Is(err, errEncoding) {
		return err
	}
	return fmt.Errorf("%w; the row's type does not suit this row: edit the struct, or add AllRows to %%table or sluice schema", err)
}
