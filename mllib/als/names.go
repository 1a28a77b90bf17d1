package als

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/mllib/internal/sparkml"
)

// NamedModel is a model whose lists of products have their names. Its other methods are the [Model]'s.
type NamedModel struct {
	*Model
	catalog *catalog
}

// Recommendation is a product with its name and predicted rating.
type Recommendation struct {
	Product int
	Name    string
	Rating  float64
}

// NamedSimilar is a [Similar] with the product's name.
type NamedSimilar struct {
	Product int
	Name    string
	Cosine  float64
}

// WithNames attaches a copy of the products' names, such as [ReadNames] gives. A product that has none is named by its
// id. Unpersisting either model frees the factors of both.
func (m *Model) WithNames(products map[int]string) *NamedModel {
	return &NamedModel{m, &catalog{names: maps.Clone(products)}}
}

// Name returns a product's name.
func (m *NamedModel) Name(product int) string { return m.catalog.name(product) }

// RecommendProducts is [Model.RecommendProducts] with names.
func (m *NamedModel) RecommendProducts(user, k int, options ...RecommendOption) ([]Recommendation, error) {
	list, err := m.Model.RecommendProducts(user, k, options...)
	return m.catalog.label(list), err
}

// RecommendProductsForUsers is [Model.RecommendProductsForUsers] with names.
func (m *NamedModel) RecommendProductsForUsers(k int, options ...RecommendOption) engine.RDD[engine.Pair[int, []Recommendation]] {
	return engine.MapValues(m.Model.RecommendProductsForUsers(k, options...), m.catalog.label)
}

// SimilarProducts is [Model.SimilarProducts] with names.
func (m *NamedModel) SimilarProducts(product, k int, filters ...Filter) (named []NamedSimilar, _ error) {
	similar, err := m.Model.SimilarProducts(product, k, filters...)
	for _, s := range similar {
		named = append(named, NamedSimilar{s.Product, m.Name(s.Product), s.Cosine})
	}
	return named, err
}

// NamedUser is a [NewUser] whose recommendations have names.
type NamedUser struct {
	*NewUser
	catalog *catalog
}

// FoldIn is [Model.FoldIn] for recommendations with names.
func (m *NamedModel) FoldIn(ratings []Rating, options ...Option) (*NamedUser, error) {
	user, err := m.Model.FoldIn(ratings, options...)
	if err != nil {
		return nil, err
	}
	return &NamedUser{user, m.catalog}, nil
}

// RecommendProducts is [NewUser.RecommendProducts] with names.
func (u *NamedUser) RecommendProducts(k int, options ...RecommendOption) ([]Recommendation, error) {
	list, err := u.NewUser.RecommendProducts(k, options...)
	return u.catalog.label(list), err
}

// Save is [Model.Save] with the names, which [LoadNamed] reads. [Load] and Spark pass over them.
func (m *NamedModel) Save(dir string, options ...SaveOption) error {
	return m.save(dir, m.catalog, options)
}

// LoadNamed is [Load] for a folder that [NamedModel.Save] wrote.
func LoadNamed(sc *engine.Context, dir string) (_ *NamedModel, err error) {
	defer algo.Begin("als.LoadNamed").End(&err)
	folder, fit, err := open(dir)
	if err != nil {
		return nil, err
	}
	if !fit.Names {
		return nil, fmt.Errorf("als: %s was saved without names: read it with als.Load, and call WithNames", dir)
	}
	c := &catalog{names: map[int]string{}}
	if err := sparkml.ReadTable(folder, nameTable, c.add); err != nil {
		return nil, fmt.Errorf("als: %w", err)
	}
	m, err := load(sc, dir, folder, fit)
	if err != nil {
		return nil, err
	}
	return &NamedModel{m, c}, nil
}

// A catalog goes once to each of a cluster's workers.
type catalog struct {
	_     udf.Shared
	names map[int]string
}

func (c *catalog) name(product int) string {
	if name, ok := c.names[product]; ok {
		return name
	}
	return strconv.Itoa(product)
}

func (c *catalog) label(list []Rating) []Recommendation {
	named := make([]Recommendation, len(list))
	for i, r := range list {
		named[i] = Recommendation{r.Product, c.name(r.Product), r.Rating}
	}
	return named
}

type savedName struct {
	ID   int64  `parquet:"id"`
	Name string `parquet:"name"`
}

func (c *catalog) add(row savedName) error {
	c.names[int(row.ID)] = row.Name
	return nil
}

func (c *catalog) write(w *sparkml.Writer) error {
	return sparkml.WriteTable(w, nameTable, func(yield func(savedName, error) bool) {
		for _, id := range slices.Sorted(maps.Keys(c.names)) {
			if !yield(savedName{int64(id), c.names[id]}, nil) {
				return
			}
		}
	})
}
