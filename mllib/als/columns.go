package als

import (
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/format/textfile"
)

// columns holds the positions of the user, the product and the rating in a row; -1 is unknown.
type columns [3]int

var positional = columns{0, 1, 2}

func (c columns) complete() bool { return !slices.Contains(c[:], -1) }

// roles lists the names that each column goes by, the most telling first.
var roles = [3]struct {
	name    string
	aliases []string
}{
	{"user", append(withIDs("user", "customer", "member", "reviewer", "visitor", "account"), "uid", "u")},
	{"product", append(withIDs("product", "item", "movie", "film", "book", "song", "track", "artist", "article",
		"game", "anime", "business"), "iid", "pid", "mid", "sku", "i")},
	{"rating", []string{"rating", "ratings", "bookrating", "score", "stars", "rate", "preference", "value", "weight",
		"count", "playcount", "plays", "clicks", "views", "quantity", "r"}},
}

// neverData lists names of columns that hold numbers but none of the three.
var neverData = []string{"", "id", "index", "row", "unnamed0", "timestamp", "time", "ts", "date", "datetime", "year"}

// withIDs puts "userid" before "user": where a file has both, the second is a name.
func withIDs(nouns ...string) []string {
	var names []string
	for _, suffix := range []string{"id", "idx", "index", "no", "number", "", "s"} {
		for _, noun := range nouns {
			names = append(names, noun+suffix)
		}
	}
	return names
}

// canonical drops letter case, punctuation and spaces.
func canonical(header []string) []string {
	names := make([]string, len(header))
	for i, name := range header {
		names[i] = textfile.Canonical(name)
	}
	return names
}

// namedColumns returns the columns that a header names.
func namedColumns(header []string) columns {
	names := canonical(header)
	found := columns{-1, -1, -1}
	for i, role := range roles {
		for _, alias := range role.aliases {
			if found[i] = slices.Index(names, alias); found[i] >= 0 {
				break
			}
		}
	}
	return found
}

// resolveColumns finds all three columns in a header. Those it does not name are taken in order from the rest, but
// only when that leaves no choice or agrees with the usual order.
func resolveColumns(header []string) (columns, error) {
	names, found := canonical(header), namedColumns(header)
	var spare, missing []int
	for i, name := range names {
		if !slices.Contains(found[:], i) && !slices.Contains(neverData, name) {
			spare = append(spare, i)
		}
	}
	for role, column := range found {
		if column < 0 {
			missing = append(missing, role)
		} else if slices.Contains(names[column+1:], names[column]) {
			return found, fmt.Errorf("the header has two columns named %q", header[column])
		}
	}
	if len(missing) == 0 {
		return found, nil
	}
	if len(spare) >= len(missing) {
		for i, role := range missing {
			found[role] = spare[i]
		}
		if len(spare) == 1 || found == positional {
			return found, nil
		}
	}
	return found, fmt.Errorf("cannot tell which column of %q holds the %s: name it %q, or pass engine.Columns", header,
		roles[missing[0]].name, roles[missing[0]].name)
}
