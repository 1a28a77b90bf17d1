package als

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/sparkml"
)

// Load reads a model that [Model.Save] or Spark's ALSModel wrote. It reads the whole folder at once, and persists the
// factors as [Fit] does. If it fails, nothing stays persisted.
func Load(sc *engine.Context, dir string) (_ *Model, err error) {
	defer algo.Begin("als.Load").End(&err)
	m, err := load(sc, dir)
	if fault, ok := errors.AsType[partFault](err); ok {
		err = fault.error
	}
	if err != nil {
		return nil, fmt.Errorf("als: %w", err)
	}
	return m, nil
}

// A partFault names its file, so the task that met it is of no interest.
type partFault struct{ error }

func faultOf(err error) error {
	if err == nil {
		return nil
	}
	return partFault{err}
}

func load(sc *engine.Context, dir string) (*Model, error) {
	folder, err := sparkml.Open(dir, sparkml.ALS, sparkml.WideALS)
	if err != nil {
		return nil, err
	}
	var fit savedFit
	if err := folder.Decode(nil, &fit); err != nil {
		return nil, err
	}
	options := []Option{Rank(folder.Rank())}
	if folder.FromSluice() {
		options = append(options, fit)
	}
	if _, err := newSettings(options); err != nil {
		return nil, folder.Damaged("metadata", err)
	}
	userParts, userErr := partsOf(sc, folder, userTable)
	productParts, productErr := partsOf(sc, folder, productTable)
	if err := cmp.Or(userErr, productErr); err != nil {
		return nil, err
	}
	users, products := newFactorReader(folder), newFactorReader(folder)
	m, err := newModel(folder.Rank(), engine.TryMapPartitions(userParts, users.read), engine.TryMapPartitions(productParts, products.read), options...)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", dir, err)
	}
	m.foreign, m.loss = !folder.FromSluice() || fit.Foreign, fit.Loss
	if err = cmp.Or(users.check(userTable), products.check(productTable)); err == nil && fit.Rated {
		err = m.readRated(sc, folder)
	}
	if err != nil {
		m.Unpersist()
		return nil, err
	}
	return m, nil
}

// partsOf returns the names of a table's parts, one in each partition.
func partsOf(sc *engine.Context, folder *sparkml.Folder, table string) (engine.RDD[string], error) {
	parts, err := folder.Parts(table)
	if err != nil {
		return engine.RDD[string]{}, err
	}
	return engine.Parallelize(sc, parts, engine.Partitions(len(parts))), nil
}

// A factorReader reads the parts of one table of factors.
type factorReader struct {
	folder   *sparkml.Folder
	censuses *engine.AccumulatorVar[sparkml.Census]
}

func newFactorReader(folder *sparkml.Folder) factorReader {
	return factorReader{folder, engine.AccumulatorFunc(sparkml.Census{}, sparkml.MergeCensus)}
}

func (r factorReader) read(ctx context.Context, _ int, parts []string) ([]Factor, error) {
	read := readFactors[int32]
	if r.folder.Class() == sparkml.WideALS {
		read = readFactors[int64]
	}
	rows, err := read(ctx, r.folder, parts[0])
	var census sparkml.Census
	for _, row := range rows {
		census.Add(parts[0], int64(row.ID))
	}
	r.censuses.Add(census)
	return rows, cmp.Or(ctx.Err(), faultOf(err))
}

// check fails if the ids that were read show that a part is missing.
func (r factorReader) check(table string) error {
	census := r.censuses.Value()
	return census.Check(r.folder, table)
}

func readFactors[ID int32 | int64](ctx context.Context, folder *sparkml.Folder, part string) (rows []Factor, err error) {
	err = sparkml.ReadPart(folder, part, func(row savedFactor[ID]) error {
		if len(row.Features) != folder.Rank() {
			return fmt.Errorf("id %d has %d factors, but the metadata gives the rank %d", row.ID, len(row.Features), folder.Rank())
		}
		rows = append(rows, Factor{int(row.ID), row.Features})
		return ctx.Err()
	})
	return rows, err
}

func (m *Model) readRated(sc *engine.Context, folder *sparkml.Folder) error {
	parts, err := partsOf(sc, folder, ratedTable)
	if err != nil {
		return err
	}
	return m.keepRated(packRated(engine.TryMapPartitions(parts, ratedReader{folder}.read), m.users.blocks.NumPartitions()))
}

// A ratedReader reads who rated what.
type ratedReader struct{ folder *sparkml.Folder }

func (r ratedReader) read(ctx context.Context, _ int, parts []string) (lists []ratedList, err error) {
	err = sparkml.ReadPart(r.folder, parts[0], func(row savedRated) error {
		products := make([]int, len(row.Products))
		for i, product := range row.Products {
			products[i] = int(product)
		}
		lists = append(lists, ratedList{Key: int(row.User), Value: products})
		return ctx.Err()
	})
	return lists, cmp.Or(ctx.Err(), faultOf(err))
}
