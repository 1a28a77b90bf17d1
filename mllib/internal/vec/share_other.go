package vec

func Share(x, matrix []float32, rows []int32, counts, xSum, rowSums []float32) float64 {
	return shareGo(x, matrix, rows, counts, xSum, rowSums)
}
func ShareColumns(x, panel, counts, ratios, xSum []float32) {
	shareColumnsGo(x, panel, counts, ratios, xSum)
}
func ExpDigammaRows(dst, x, offset, peaks []float32) { expDigammaRowsGo(dst, x, offset, peaks) }
func ShiftScaleRows(dst, x []float32, shift float32, scale []float32) {
	shiftScaleRowsGo(dst, x, shift, scale)
}
func AddLanes(dst, x []float32) { addLanesGo(dst, x) }
func MulLanes(dst, x []float32) { mulLanesGo(dst, x) }
