package sparkml

import (
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/sluice/sluice/internal/format/files"
)

const (
	// completeName is the file by which a user vouches for a table.
	completeName = "_COMPLETE"
	// With fewer rows to a part, a block may well be empty by chance.
	telltaleRows = 12
	maxBlocks    = 100_000
)

// Census notices a lost part of Spark's ALS factors. Spark records no list of parts, but part i of n holds the ids that
// are i modulo n, so the ids that remain tell n.
type Census struct {
	present map[int64]bool
	modulus int64 // The greatest common divisor of each id less its part's number.
	rows    int

	part   string
	number int64
}

// Add records an id of a part.
func (c *Census) Add(part string, id int64) {
	if part != c.part {
		if c.present == nil {
			c.present = map[int64]bool{}
		}
		c.part, c.number = part, 0
		_, _ = fmt.Sscanf(path.Base(part), "part-%d", &c.number) // An unnumbered part just spoils the pattern.
		c.present[c.number] = true
	}
	c.rows++
	c.modulus = gcd(c.modulus, id-c.number)
}

// MergeCensus returns the census of the parts of both. It may update c.
func MergeCensus(c, other Census) Census {
	if c.present == nil {
		c.present = map[int64]bool{}
	}
	maps.Copy(c.present, other.present)
	c.modulus, c.rows = gcd(c.modulus, other.modulus), c.rows+other.rows
	return c
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Check fails if the ids show that a part is absent, and nothing shows that it never existed.
func (c *Census) Check(f *Folder, table string) error {
	n := max(c.modulus, -c.modulus)
	if f.FromSluice() || n > maxBlocks || c.rows < telltaleRows*len(c.present) || f.vouchedFor(table) {
		return nil
	}
	for number := range n {
		if !c.present[number] && number > 0 {
			return fmt.Errorf("%w, which would hold the ids that are %d modulo %d; if there never were any, add an empty file %s",
				f.missing(fmt.Sprintf("%s/part-%05d", table, number)), number, n, f.path(path.Join(table, completeName)))
		}
	}
	return nil
}

// vouchedFor reports whether the user's word or Hadoop's checksum files, which outlive their parts, are there.
func (f *Folder) vouchedFor(table string) bool {
	entries, _ := files.ReadDir(f.find(table)) // It has just been read.
	for _, entry := range entries {
		if entry.Name() == completeName || strings.HasPrefix(entry.Name(), ".part-") {
			return true
		}
	}
	return false
}
