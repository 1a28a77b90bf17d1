package als

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/sparkml"
)

const (
	userTable         = "userFactors"
	productTable      = "itemFactors"
	ratedTable        = "rated"
	userCountTable    = "userCounts"
	productCountTable = "itemCounts"
	nameTable         = "itemNames"
)

type savedFactor[ID int32 | int64] struct {
	ID       ID        `parquet:"id"`
	Features []float32 `parquet:"features"`
}

type savedCount struct {
	ID      int64 `parquet:"id"`
	Ratings int64 `parquet:"ratings"`
}

type savedRated struct {
	User     int64   `parquet:"user"`
	Products []int64 `parquet:"items"`
}

// savedFit is what a model knows of its fit. Spark saves none of it.
type savedFit struct {
	MaxIter       int            `json:"maxIter"`
	RegParam      float64        `json:"regParam"`
	Alpha         float64        `json:"alpha"`
	Implicit      bool           `json:"implicitPrefs"`
	Nonnegative   bool           `json:"nonnegative"`
	Seed          int64          `json:"seed"`
	UserBlocks    int            `json:"numUserBlocks"`
	ProductBlocks int            `json:"numItemBlocks"`
	Loss          sparkml.Series `json:"loss"`
	Rated         bool           `json:"rated"`
	// Foreign means that the model came from Spark, so the options above are only defaults.
	Foreign bool `json:"foreign,omitempty"`

	// These came with version 2.
	Biases     bool    `json:"biases,omitempty"`
	Mean       float64 `json:"mean,omitempty"`
	Popularity bool    `json:"popularity,omitempty"`
	Counts     bool    `json:"counts,omitempty"`
	Names      bool    `json:"names,omitempty"`
}

func (m *Model) savedFit(rated, names bool) savedFit {
	s := m.settings
	return savedFit{
		s.maxIter, s.regParam, s.alpha, s.implicit, s.nonnegative, s.seed, s.userBlocks, s.productBlocks, m.loss, rated, m.foreign,
		s.biases, m.mean, s.popularity, m.knowsCounts, names,
	}
}

func (f savedFit) apply(s *settings) {
	s.maxIter, s.regParam, s.alpha, s.implicit, s.nonnegative = f.MaxIter, f.RegParam, f.Alpha, f.Implicit, f.Nonnegative
	s.seed, s.userBlocks, s.productBlocks = f.Seed, f.UserBlocks, f.ProductBlocks
	if s.biases, s.popularity = f.Biases, f.Popularity; s.biases {
		s.rank -= biasFeatures // Spark's rank counts them.
	}
}

// SaveOption is [engine.Overwrite] or [SaveRated].
type SaveOption interface {
	// Overwrites reports whether the option lets a save replace an earlier one.
	Overwrites() bool
}

// SaveRated also saves which products each user rated, though not the ratings, so that the loaded model leaves those
// out of its recommendations. Anyone who is given the folder can read that record.
var SaveRated SaveOption = saveRated{}

type saveRated struct{}

func (saveRated) Overwrites() bool { return false }

// Save writes the factors as a folder that [Load] reads, and that Spark reads as an ALSModel unless an id needs more
// than 32 bits. The folder appears whole or not at all. If the path is taken, the error matches fs.ErrExist.
func (m *Model) Save(dir string, options ...SaveOption) error { return m.save(dir, nil, options) }

func (m *Model) save(dir string, names *catalog, options []SaveOption) (err error) {
	defer algo.Begin("Save").End(&err)
	if slices.Contains(options, nil) {
		return errNilOption
	}
	rated := slices.Contains(options, SaveRated)
	if rated && !m.knowsRated {
		return errors.New("als: SaveRated: the model was loaded without a record of who rated what")
	}
	var replace []engine.SaveOption
	if slices.ContainsFunc(options, SaveOption.Overwrites) {
		replace = append(replace, engine.Overwrite)
	}
	write := func(w *sparkml.Writer) (sparkml.Description, error) { return m.write(w, rated, names) }
	if err := sparkml.Save(dir, replace, write); err != nil {
		return fmt.Errorf("als: %w", err)
	}
	return nil
}

func (m *Model) write(w *sparkml.Writer, rated bool, names *catalog) (sparkml.Description, error) {
	d := sparkml.Description{Class: sparkml.ALS, Rank: m.width(), Own: m.savedFit(rated, names != nil), Params: sparkml.Params{
		"userCol": "user", "itemCol": "item", "predictionCol": "prediction", "coldStartStrategy": "nan", "blockSize": 4096,
	}}
	wideBlocks, err := engine.Union(m.users.blocks, m.products.blocks).Filter(hasWideID).Count()
	if err != nil {
		return d, err
	}
	writeSide := writeFactors
	if wideBlocks > 0 {
		d.Class, writeSide = sparkml.WideALS, writeWideFactors
	}
	if err := writeSide(w, userTable, m.UserFactors()); err != nil {
		return d, err
	}
	err = writeSide(w, productTable, m.ProductFactors())
	if err == nil && m.knowsCounts {
		err = m.writeCounts(w)
	}
	if err == nil && rated {
		err = sparkml.WriteRDD(w, ratedTable, engine.FlatMap(m.rated.blocks, savedLists))
	}
	if err == nil && names != nil {
		err = names.write(w)
	}
	return d, err
}

// writeCounts makes tables of their own, since Spark cannot recommend from factors that have a third column.
func (m *Model) writeCounts(w *sparkml.Writer) error {
	if err := sparkml.WriteRDD(w, userCountTable, engine.FlatMap(m.users.blocks, savedCounts)); err != nil {
		return err
	}
	return sparkml.WriteRDD(w, productCountTable, engine.FlatMap(m.products.blocks, savedCounts))
}

func savedCounts(b factorBlock) []savedCount {
	rows := make([]savedCount, len(b.IDs))
	for i, id := range b.IDs {
		rows[i] = savedCount{int64(id), int64(b.Counts[i])}
	}
	return rows
}

func hasWideID(b factorBlock) bool {
	return slices.ContainsFunc(b.IDs, func(id int) bool { return id < math.MinInt32 || id > math.MaxInt32 })
}

func writeFactors(w *sparkml.Writer, table string, rows engine.RDD[Factor]) error {
	return sparkml.WriteRDD(w, table, engine.Map(rows, func(f Factor) savedFactor[int32] { return savedFactor[int32]{int32(f.ID), f.Features} }))
}

func writeWideFactors(w *sparkml.Writer, table string, rows engine.RDD[Factor]) error {
	return sparkml.WriteRDD(w, table, engine.Map(rows, func(f Factor) savedFactor[int64] { return savedFactor[int64]{int64(f.ID), f.Features} }))
}

func savedLists(b ratedBlock) []savedRated {
	rows := make([]savedRated, len(b.Users))
	var products []int
	for i, user := range b.Users {
		products = b.appendProducts(products[:0], user)
		slices.Sort(products)
		rows[i] = savedRated{int64(user), make([]int64, len(products))}
		for j, product := range products {
			rows[i].Products[j] = int64(product)
		}
	}
	return rows
}
