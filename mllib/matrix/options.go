package matrix

import (
	"fmt"
	"slices"

	"github.com/sluice/sluice/engine"
)

// Option is a setting of [Read]: a [Format], [BlockSize], [Header], [Separator], [Size] or [ZeroBased].
type Option interface{ apply(*settings) error }

type settings struct {
	format    Format
	size      int
	header    *bool
	separator rune
	dims      *dims
	zeroBased bool
	// These come only from a .mtd file.
	declared [2]*int
	fill     *float64
	missing  []string
}

// Format is a layout of a file.
type Format string

// The formats. [Read] takes the kind of a MatrixMarket file from its first line.
const (
	MatrixMarket          Format = "mm"
	MatrixMarketSymmetric Format = "mm symmetric"
	MatrixMarketPattern   Format = "mm pattern"
	MatrixMarketArray     Format = "mm array"
	// Text has a row, a column and a value on each line, counted from 1.
	Text Format = "text"
	CSV  Format = "csv"
	// LibSVM has the label as the matrix's last column.
	LibSVM Format = "libsvm"
	// Binary is a folder of blocks.
	Binary Format = "binary"
)

func (f Format) market() bool {
	return slices.Contains([]Format{MatrixMarket, MatrixMarketSymmetric, MatrixMarketPattern, MatrixMarketArray}, f)
}

func (f Format) apply(s *settings) error {
	if s.format = f; !f.market() && !slices.Contains([]Format{Text, CSV, LibSVM, Binary}, f) {
		return fmt.Errorf("the format %q is not one of mm, text, csv, libsvm and binary", string(f))
	}
	return nil
}

// BlockSize is the side of a block, from 1 to 4096. The default is 1000, or what a binary folder was written with.
type BlockSize int

func (b BlockSize) apply(s *settings) error {
	if s.size = int(b); b < 1 || b > maxBlockSize {
		return fmt.Errorf("the block size is %d, but must be from 1 to %d", b, maxBlockSize)
	}
	return nil
}

// Header says whether a row of names comes before the numbers. By default, leading rows with no number are skipped,
// and a first row of 0, 1, 2… is refused, since pandas writes such a header. A first column that the header leaves
// unnamed holds the labels of the rows, and is passed over.
type Header bool

func (h Header) apply(s *settings) error {
	s.header = new(bool(h))
	return nil
}

// Separator is what stands between fields. A space stands for any run of blanks. By default it is found in the file.
type Separator rune

func (r Separator) apply(s *settings) error {
	s.separator = rune(r)
	return nil
}

// ZeroBased says that the indices of a [Text] or [LibSVM] file count from 0, as scikit-learn writes them.
var ZeroBased Option = zeroBased{}

type zeroBased struct{}

func (zeroBased) apply(s *settings) error {
	s.zeroBased = true
	return nil
}

// Size gives the rows and columns of a file that does not declare them.
func Size(rows, cols int) Option { return dims{rows, cols} }

func (d dims) apply(s *settings) error {
	s.dims = &d
	return d.check()
}

func settle[O Option](sc *engine.Context, options []O) (s settings, err error) {
	if sc == nil {
		return s, errNoContext
	}
	for i := 0; i < len(options) && err == nil; i++ {
		if Option(options[i]) != nil {
			err = options[i].apply(&s)
		}
	}
	return s, err
}
