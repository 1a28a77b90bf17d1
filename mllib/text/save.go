package text

import (
	"fmt"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/sparkml"
)

const dataTable = "data"

type vocabularyRow struct {
	Terms []string `parquet:"vocabulary"`
}

// idsRow has a list for each column that Spark indexed.
type idsRow struct {
	Columns [][]string `parquet:"labelsArray"`
}

// Save writes a folder that [Load] reads, and that Spark reads as a CountVectorizerModel from the column "words" to
// "features". The folder appears whole or not at all. If the path is taken, the error matches fs.ErrExist. It takes
// [engine.Overwrite].
func (v *Vocabulary) Save(dir string, options ...engine.SaveOption) error {
	s := v.settings
	return named(sparkml.Save(dir, options, func(w *sparkml.Writer) (sparkml.Description, error) {
		params := sparkml.Params{
			"inputCol": "words", "outputCol": "features",
			"vocabSize": s.VocabSize, "minDF": sparkml.Double(s.MinDF), "maxDF": sparkml.Double(s.MaxDF),
			"minTF": sparkml.Double(s.MinTF), "binary": s.Binary,
		}
		description := sparkml.Description{Class: sparkml.CountVectorizer, Params: params, Own: s.tokenizing}
		return description, sparkml.WriteRow(w, dataTable, vocabularyRow{v.terms.names})
	}))
}

// Load reads a vocabulary that [Vocabulary.Save] wrote, or a CountVectorizerModel of Spark's. That says nothing of how
// its words were made, so it splits texts as [Verbatim] does.
func Load(_ *engine.Context, dir string) (*Vocabulary, error) {
	folder, err := sparkml.Open(dir, sparkml.CountVectorizer)
	if err != nil {
		return nil, named(err)
	}
	s := defaultSettings()
	s.Verbatim = true
	if err := folder.Decode(&s.limits, &s.tokenizing); err != nil {
		return nil, named(err)
	}
	if err := s.validate(); err != nil {
		return nil, named(folder.Damaged("metadata", err))
	}
	row, err := sparkml.ReadRow[vocabularyRow](folder, dataTable)
	if err != nil {
		return nil, named(err)
	}
	v, err := newVocabulary(row.Terms, s)
	if err != nil {
		return nil, named(folder.Damaged(dataTable, err))
	}
	return v, nil
}

// Save writes a folder that [LoadIDs] reads, and that Spark reads as a StringIndexerModel from the column "id" to
// "index". It treats the folder as [Vocabulary.Save] does.
func (x *IDs) Save(dir string, options ...engine.SaveOption) error {
	return named(sparkml.Save(dir, options, func(w *sparkml.Writer) (sparkml.Description, error) {
		description := sparkml.Description{Class: sparkml.StringIndexer, Params: sparkml.Params{"inputCol": "id", "outputCol": "index"}}
		return description, sparkml.WriteRow(w, dataTable, idsRow{[][]string{x.ids.names}})
	}))
}

// LoadIDs reads the ids that [IDs.Save] wrote, or a StringIndexerModel of Spark's for one column.
func LoadIDs(_ *engine.Context, dir string) (*IDs, error) {
	folder, err := sparkml.Open(dir, sparkml.StringIndexer)
	if err != nil {
		return nil, named(err)
	}
	row, err := sparkml.ReadRow[idsRow](folder, dataTable)
	if err != nil {
		return nil, named(err)
	}
	if len(row.Columns) != 1 {
		return nil, fmt.Errorf("text: %s indexes %d columns, and LoadIDs reads one", dir, len(row.Columns))
	}
	numbered, err := number(row.Columns[0])
	if err != nil {
		return nil, named(folder.Damaged(dataTable, err))
	}
	return &IDs{ids: numbered}, nil
}

func named(err error) error {
	if err != nil {
		return fmt.Errorf("text: %w", err)
	}
	return nil
}
