package als

// BlockStats is the load that training puts on one block of users or products.
type BlockStats struct {
	// Category is "user" or "product".
	Category string
	// Index is the block's number within its category.
	Index int
	// Count is the number of distinct ids in the block: the least-squares problems it solves each iteration.
	Count int
	// NumRatings is the number of ratings in the block, duplicates included.
	NumRatings int
	// NumInLinks is the number of factor vectors the block receives each iteration.
	NumInLinks int
	// NumOutLinks is the number of factor vectors the block sends each iteration.
	NumOutLinks int
}
