package als

import (
	"fmt"
	"math"
)

// Rating is one user's opinion of one product.
type Rating struct {
	User    int
	Product int
	Rating  float64
}

func (r Rating) fits() bool { return math.Abs(r.Rating) <= math.MaxFloat32 }

func (r Rating) check() error {
	if r.fits() {
		return nil
	}
	return fmt.Errorf("als: user %d gave product %d the rating %v, but ratings must be finite and fit in a float32",
		r.User, r.Product, r.Rating)
}
