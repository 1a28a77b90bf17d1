package render

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/internal/output/numeral"
)

// A larger matrix is shown by its corners.
const (
	maxMatrixRows    = 40
	maxMatrixColumns = 12
	matrixDigits     = 6
)

// gap stands for the indices that are left out.
const gap = -1

// rows is a matrix that is not empty, as slices of one length.
type rows [][]float64

func (r rows) Dims() (int, int)    { return len(r), len(r[0]) }
func (r rows) At(i, j int) float64 { return r[i][j] }
func (r rows) T() mat.Matrix       { return mat.Transpose{Matrix: r} }

func realMatrix(m mat.Matrix) table {
	rows, columns := m.Dims()
	return matrixTable(rows, columns, m.At, numeral.Floats)
}

func complexMatrix(m mat.CMatrix) table {
	rows, columns := m.Dims()
	return matrixTable(rows, columns, m.At, func(values []complex128) (texts []string) {
		for _, v := range values {
			texts = append(texts, strconv.FormatComplex(v, 'g', matrixDigits, 128))
		}
		return texts
	})
}

func matrixTable[T any](rows, columns int, at func(i, j int) T, write func(column []T) []string) table {
	t := table{summary: fmt.Sprintf("%d×%d matrix", rows, columns)}
	if rows == 0 || columns == 0 {
		t.summary += " (empty)"
		return t
	}
	if rows > maxMatrixRows || columns > maxMatrixColumns {
		t.summary += ", cut short"
	}
	shown := ends(rows, maxMatrixRows)
	t.rows, t.columns = len(shown), []column{{kind: figures}}
	for _, i := range shown {
		t.columns[0].cells = append(t.columns[0].cells, indexLabel(i))
	}
	for _, j := range ends(columns, maxMatrixColumns) {
		var values []T
		for _, i := range shown {
			if i != gap && j != gap {
				values = append(values, at(i, j))
			}
		}
		cells := write(values)
		for len(cells) < len(shown) {
			cells = slices.Insert(cells, min(len(cells), maxMatrixRows/2), "…")
		}
		t.columns = append(t.columns, column{name: indexLabel(j), kind: figures, cells: cells})
	}
	return t
}

// ends returns the indices below n or, if there are more than limit, the first and last ones around a gap.
func ends(n, limit int) []int {
	var indices []int
	for i := 0; i < n; i++ {
		if n > limit && i == limit/2 {
			indices = append(indices, gap)
			i = n - limit/2
		}
		indices = append(indices, i)
	}
	return indices
}

func indexLabel(i int) string {
	if i == gap {
		return "…"
	}
	return "[" + strconv.Itoa(i) + "]"
}
