package render

import (
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/mat"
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
	return matrixTable(rows, columns, func(i, j int) string { return strconv.FormatFloat(m.At(i, j), 'g', matrixDigits, 64) })
}

func complexMatrix(m mat.CMatrix) table {
	rows, columns := m.Dims()
	return matrixTable(rows, columns, func(i, j int) string { return strconv.FormatComplex(m.At(i, j), 'g', matrixDigits, 128) })
}

func matrixTable(rows, columns int, at func(i, j int) string) table {
	t := table{summary: fmt.Sprintf("%d×%d matrix", rows, columns)}
	if rows == 0 || columns == 0 {
		t.summary += " (empty)"
		return t
	}
	if rows > maxMatrixRows || columns > maxMatrixColumns {
		t.summary += ", cut short"
	}
	shownColumns := ends(columns, maxMatrixColumns)
	t.columns = []column{{right: true}}
	for _, j := range shownColumns {
		t.columns = append(t.columns, column{name: indexLabel(j), right: true})
	}
	for _, i := range ends(rows, maxMatrixRows) {
		row := []string{indexLabel(i)}
		for _, j := range shownColumns {
			if i == gap || j == gap {
				row = append(row, "…")
			} else {
				row = append(row, at(i, j))
			}
		}
		t.rows = append(t.rows, row)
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
