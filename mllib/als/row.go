package als

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A rowParser reads the lines of one file. It belongs to one task.
type rowParser struct {
	format
	// start is the offset of firstRow in the file.
	start  int64
	fields []string
}

// parse returns the rating on a line, or false if the line rightly holds none.
func (p *rowParser) parse(line string, offset int64) (r Rating, ok bool, err error) {
	if offset < p.start || ignorable(line) || line == p.header {
		return Rating{}, false, nil
	}
	if p.fields, err = split(p.fields[:0], line, p.separator); err != nil {
		return Rating{}, false, err
	}
	n := len(p.fields)
	for n > p.maxFields && p.fields[n-1] == "" {
		n--
	}
	if n < p.minFields || n > p.maxFields {
		return Rating{}, false, fmt.Errorf("want %d fields separated by %q, with a user, a product and a rating; found %d in %.60q",
			p.minFields, p.separator, n, line)
	}
	if r.User, err = parseID("user", p.fields[p.columns[0]]); err != nil {
		return Rating{}, false, err
	}
	if r.Product, err = parseID("product", p.fields[p.columns[1]]); err != nil {
		return Rating{}, false, err
	}
	r.Rating, err = p.parseRating(p.fields[p.columns[2]])
	return r, err == nil, err
}

func parseID(role, field string) (int, error) {
	// Data frames write whole numbers as 7.0 once a column has held a missing value.
	id, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSuffix(field, ".0"), ",0"))
	switch {
	case err == nil:
		return id, nil
	case field == "":
		return 0, fmt.Errorf("the %s id is missing", role)
	case groupedDigits.MatchString(field):
		return 0, fmt.Errorf("the %s id %.40q is not an integer: save ids without thousands separators", role, field)
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("the %s id %.40s does not fit in %d bits", role, field, strconv.IntSize)
	}
	return 0, fmt.Errorf("the %s id %.40q is not an integer: give each %s a number first", role, field, role)
}

// groupedDigits matches what may be a whole number with thousands separators.
var groupedDigits = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,.'\p{Zs}]\d{3})+$`)

func (f *format) parseRating(field string) (float64, error) {
	if field == "" {
		return 0, errors.New("the rating is missing")
	}
	// A mark that the file gives no reason to take for the decimal one may separate thousands.
	comma := strings.Contains(field, ",")
	if (comma && f.separator != ";" || !comma && f.decimalCommas) && groupedDigits.MatchString(field) {
		return 0, fmt.Errorf("the rating %q is ambiguous: save ratings with decimal points and no thousands separators", field)
	}
	rating, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
	if err != nil || math.IsNaN(rating) || math.IsInf(rating, 0) {
		return 0, fmt.Errorf("the rating %.40q is not a finite number", field)
	}
	return rating, nil
}
