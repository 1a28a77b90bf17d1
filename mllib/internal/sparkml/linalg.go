package sparkml

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
)

// dense is the type of every vector and matrix in the models that Sluice reads.
const dense = 1

// Vector is Spark's vector as a column.
type Vector struct {
	Type    int8      `parquet:"type"`
	Size    *int32    `parquet:"size"`
	Indices []int32   `parquet:"indices"`
	Values  []float64 `parquet:"values"`
}

// NewVector returns a dense vector.
func NewVector(values []float64) *Vector { return &Vector{Type: dense, Values: values} }

// SparkClasses implements parquet.UserDefined.
func (Vector) SparkClasses() (scala, python string) {
	return "org.apache.spark.ml.linalg.VectorUDT", "pyspark.ml.linalg.VectorUDT"
}

// Dense returns the values of a vector, which must have n.
func (v *Vector) Dense(n int) ([]float64, error) {
	if v == nil || v.Type != dense || len(v.Values) != n {
		return nil, fmt.Errorf("a vector is not a dense one of %d values", n)
	}
	return v.Values, nil
}

// Matrix is Spark's matrix as a column.
type Matrix struct {
	Type       int8      `parquet:"type"`
	Rows       int32     `parquet:"numRows"`
	Columns    int32     `parquet:"numCols"`
	Starts     []int32   `parquet:"colPtrs"`
	RowIndices []int32   `parquet:"rowIndices"`
	Values     []float64 `parquet:"values"`
	ByRow      bool      `parquet:"isTransposed"`
}

// NewMatrix returns a dense matrix, stored by column.
func NewMatrix(m mat.Matrix) *Matrix {
	rows, columns := m.Dims()
	return &Matrix{Type: dense, Rows: int32(rows), Columns: int32(columns), Values: mat.DenseCopyOf(m.T()).RawMatrix().Data}
}

// SparkClasses implements parquet.UserDefined.
func (Matrix) SparkClasses() (scala, python string) {
	return "org.apache.spark.ml.linalg.MatrixUDT", "pyspark.ml.linalg.MatrixUDT"
}

// Dense returns the matrix, which must not be empty.
func (m *Matrix) Dense() (*mat.Dense, error) {
	if m == nil || m.Type != dense {
		return nil, fmt.Errorf("its matrix is not a dense one")
	}
	rows, columns := int(m.Rows), int(m.Columns)
	if rows < 1 || columns < 1 || len(m.Values) != rows*columns {
		return nil, fmt.Errorf("its matrix of %d by %d has %d values", rows, columns, len(m.Values))
	}
	if m.ByRow {
		return mat.NewDense(rows, columns, m.Values), nil
	}
	return mat.DenseCopyOf(mat.NewDense(columns, rows, m.Values).T()), nil
}
