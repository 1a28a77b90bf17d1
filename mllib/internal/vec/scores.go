package vec

// Dots32 sets dst[i] to [Dot32] of x and row i of the matrix, to the last bit. Each sum has to wait for its previous
// term, so four rows are summed side by side.
func Dots32(dst, x, matrix []float32) {
	k, i := len(x), 0
	for ; i+4 <= len(dst); i += 4 {
		r0, r1, r2, r3 := matrix[i*k:][:k], matrix[(i+1)*k:][:k], matrix[(i+2)*k:][:k], matrix[(i+3)*k:][:k]
		var s0, s1, s2, s3 float32
		for j, v := range x {
			s0 += float32(v * r0[j])
			s1 += float32(v * r1[j])
			s2 += float32(v * r2[j])
			s3 += float32(v * r3[j])
		}
		dst[i], dst[i+1], dst[i+2], dst[i+3] = s0, s1, s2, s3
	}
	for ; i < len(dst); i++ {
		dst[i] = Dot32(x, Row(matrix, i, k))
	}
}
