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
	folder, fit, err := open(dir)
	if err != nil {
		return nil, err
	}
	return load(sc, dir, folder, fit)
}

// A partFault names its file, so the task that met it is of no interest.
type partFault struct{ error }

func faultOf(err error) error {
	if err == nil {
		return nil
	}
	return partFault{err}
}

func open(dir string) (*sparkml.Folder, savedFit, error) {
	var fit savedFit
	folder, err := sparkml.Open(dir, sparkml.ALS, sparkml.WideALS)
	if err == nil {
		err = folder.Decode(nil, &fit)
	}
	if err != nil {
		return nil, fit, fmt.Errorf("als: %w", err)
	}
	return folder, fit, nil
}

func load(sc *engine.Context, dir string, folder *sparkml.Folder, fit savedFit) (*Model, error) {
	options := []Option{Rank(folder.Rank())}
	if folder.FromSluice() {
		options = append(options, fit)
	}
	s, err := newSettings(options)
	if err != nil {
		return nil, fmt.Errorf("als: %w", folder.Damaged("metadata", err))
	}
	m := &Model{
		settings: s, foreign: !folder.FromSluice() || fit.Foreign, loss: fit.Loss, mean: fit.Mean,
		knowsRated: fit.Rated, knowsCounts: fit.Counts || fit.Rated,
	}
	if err := (loader{sc, dir, folder, fit}).fill(m); err != nil {
		m.Unpersist()
		if fault, ok := errors.AsType[partFault](err); ok {
			err = fault.error
		}
		return nil, fmt.Errorf("als: %w", err)
	}
	return m, nil
}

type loader struct {
	sc     *engine.Context
	dir    string
	folder *sparkml.Folder
	fit    savedFit
}

func (l loader) fill(m *Model) error {
	if l.fit.Rated {
		parts, err := partsOf(l.sc, l.folder, ratedTable)
		if err != nil {
			return err
		}
		lists := engine.TryMapPartitions(parts, partReader{l.folder}.rated)
		if m.rated.blocks, m.releaseRated, err = keepRated(packRated(lists, m.settings.userBlocks)); err != nil {
			return err
		}
	}
	userReader, productReader := newFactorReader(l.folder), newFactorReader(l.folder)
	users, userErr := l.entries(m, userReader, userTable, userCountTable, ratedBlock.userCounts)
	products, productErr := l.entries(m, productReader, productTable, productCountTable, ratedBlock.productCounts)
	if err := cmp.Or(userErr, productErr); err != nil {
		return err
	}
	if err := m.assemble(users, products); err != nil {
		return fmt.Errorf("cannot load %s: %w", l.dir, err)
	}
	return cmp.Or(userReader.check(userTable), productReader.check(productTable))
}

// entries returns one side's factors and numbers of ratings. Version 1 has those only in the record of who rated what.
func (l loader) entries(m *Model, r factorReader, table, countTable string, count func(ratedBlock) []entry) (all engine.RDD[entry], _ error) {
	parts, err := partsOf(l.sc, l.folder, table)
	if err != nil {
		return all, err
	}
	switch all = engine.TryMapPartitions(parts, r.read); {
	case l.fit.Counts:
		if parts, err = partsOf(l.sc, l.folder, countTable); err != nil {
			return all, err
		}
		return all.Union(engine.TryMapPartitions(parts, partReader{l.folder}.counts)), nil
	case l.fit.Rated:
		return all.Union(engine.FlatMap(m.rated.blocks, count)), nil
	}
	return all, nil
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

func (r factorReader) read(ctx context.Context, _ int, parts []string) ([]entry, error) {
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

func readFactors[ID int32 | int64](ctx context.Context, folder *sparkml.Folder, part string) (rows []entry, err error) {
	err = sparkml.ReadPart(folder, part, func(row savedFactor[ID]) error {
		if len(row.Features) != folder.Rank() {
			return fmt.Errorf("id %d has %d factors, but the metadata gives the rank %d", row.ID, len(row.Features), folder.Rank())
		}
		rows = append(rows, entry{Factor: Factor{int(row.ID), row.Features}})
		return ctx.Err()
	})
	return rows, err
}

// A partReader reads the tables that Spark ignores.
type partReader struct{ folder *sparkml.Folder }

func (r partReader) counts(ctx context.Context, _ int, parts []string) (rows []entry, err error) {
	err = sparkml.ReadPart(r.folder, parts[0], func(row savedCount) error {
		rows = append(rows, entry{Factor{ID: int(row.ID)}, int(row.Ratings)})
		return ctx.Err()
	})
	return rows, cmp.Or(ctx.Err(), faultOf(err))
}

func (r partReader) rated(ctx context.Context, _ int, parts []string) (lists []ratedList, err error) {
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
