package als

// Rating is one user's opinion of one product.
type Rating struct {
	User    int
	Product int
	Rating  float64
}
