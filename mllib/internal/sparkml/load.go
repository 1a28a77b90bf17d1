package sparkml

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/internal/value/udf"
)

// The classes that Sluice reads. Spark knows all but WideALS, and so refuses ids that it would cut short.
const (
	ALS             = "org.apache.spark.ml.recommendation.ALSModel"
	WideALS         = "sluice.ALSModelWith64BitIds"
	LocalLDA        = "org.apache.spark.ml.clustering.LocalLDAModel"
	DistributedLDA  = "org.apache.spark.ml.clustering.DistributedLDAModel"
	CountVectorizer = "org.apache.spark.ml.feature.CountVectorizerModel"
	StringIndexer   = "org.apache.spark.ml.feature.StringIndexerModel"
)

var loaders = map[string]string{
	ALS: "als.Load", WideALS: "als.Load", LocalLDA: "lda.Load", DistributedLDA: "lda.Load",
	CountVectorizer: "text.Load", StringIndexer: "text.LoadIDs",
}

// Folder is a saved model. It can travel, so tasks may read its parts.
type Folder struct {
	_        udf.Shared
	dir      string // As the user spelled it.
	absolute string
	metadata metadata
}

// Open reads the metadata of a model, which must be of one of the classes.
func Open(dir string, classes ...string) (*Folder, error) {
	if info, err := files.Stat(dir); err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", dir, errors.Unwrap(err))
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the model's folder", dir)
	}
	absolute, err := files.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, absolute: absolute}
	if _, err := files.Stat(f.find("metadata")); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a saved model: it has no metadata folder", dir)
	}
	if err := f.readMetadata(); err != nil {
		return nil, err
	}
	switch class := f.metadata.Class; {
	case slices.Contains(classes, class):
		return f, nil
	case class == "":
		return nil, f.Damaged("metadata", errors.New("it names no class"))
	case loaders[class] != "":
		return nil, fmt.Errorf("%s holds a model of class %s; read it with %s", dir, class, loaders[class])
	default:
		return nil, fmt.Errorf("%s holds a model of class %s, and %s reads %s", dir, class, loaders[classes[0]], classes[0])
	}
}

func (f *Folder) readMetadata() error {
	// The version comes first, since a later one may give the other fields other types.
	var heading struct{ Sluice struct{ Version int } }
	if err := f.ReadJSON("metadata", &heading); err != nil {
		return err
	}
	if found := heading.Sluice.Version; found > version {
		return fmt.Errorf("%s has format version %d, and this Sluice reads up to %d; upgrade Sluice", f.dir, found, version)
	}
	if err := f.ReadJSON("metadata", &f.metadata); err != nil {
		return err
	}
	if own := f.metadata.Sluice; own != nil && (own.Version < 1 || len(own.Checksums) == 0) {
		return f.Damaged("metadata", errors.New("its version or its list of parts is wrong"))
	}
	return nil
}

func (f *Folder) path(name string) string { return files.Join(f.dir, name) }

// find returns the name by which to open a file, from any working folder.
func (f *Folder) find(name string) string { return files.Join(f.absolute, name) }

// Damaged returns the error for a table or a file that cannot be right.
func (f *Folder) Damaged(name string, cause error) error {
	return fmt.Errorf("%s is damaged: %w", f.path(name), cause)
}

// Class returns the name of the model's class.
func (f *Folder) Class() string { return f.metadata.Class }

// Rank returns the rank of an ALS model.
func (f *Folder) Rank() int { return f.metadata.Rank }

// FromSluice reports whether Sluice wrote the folder.
func (f *Folder) FromSluice() bool { return f.metadata.Sluice != nil }

// Decode fills params with Spark's parameters and, if Sluice wrote the folder, own with the rest. Either may be nil.
func (f *Folder) Decode(params, own any) error {
	var err error
	for _, text := range []json.RawMessage{f.metadata.Defaults, f.metadata.Params} {
		if params != nil && text != nil && err == nil {
			err = json.Unmarshal(text, params)
		}
	}
	if own != nil && f.FromSluice() && err == nil {
		err = json.Unmarshal(f.metadata.Sluice.Model, own)
	}
	if err != nil {
		return f.Damaged("metadata", err)
	}
	return nil
}

// ReadJSON decodes a table that is one line of JSON.
func (f *Folder) ReadJSON(table string, into any) error {
	parts, err := f.list(table)
	if err != nil {
		return err
	}
	if len(parts) > 1 {
		return f.Damaged(table, fmt.Errorf("it has %d parts, not one", len(parts)))
	}
	text, err := files.ReadFile(f.find(parts[0]))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return f.Damaged(parts[0], err)
	}
	return nil
}

// Parts returns the paths of a table's parts within the folder, in order.
func (f *Folder) Parts(table string) ([]string, error) {
	if !f.FromSluice() {
		return f.list(table)
	}
	for _, name := range slices.Sorted(maps.Keys(f.metadata.Sluice.Checksums)) {
		if path.Dir(name) != table {
			continue
		}
		if _, err := files.Stat(f.find(name)); errors.Is(err, fs.ErrNotExist) {
			return nil, f.missing(name)
		}
	}
	return f.list(table)
}

func (f *Folder) missing(name string) error {
	return fmt.Errorf("%s is incomplete: %s is missing", f.dir, name)
}

// list finds the parts that are there. Spark always writes the first, and leaves out any other that has no rows.
func (f *Folder) list(table string) ([]string, error) {
	entries, err := files.ReadDir(f.find(table))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, f.missing(table)
	} else if err != nil {
		return nil, err
	}
	var parts, checksummed []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "_temporary":
			return nil, fmt.Errorf("%s is incomplete: Spark did not finish writing %s", f.dir, table)
		case strings.HasPrefix(name, "part-"):
			parts = append(parts, path.Join(table, name))
		case strings.HasPrefix(name, ".part-") && strings.HasSuffix(name, ".crc"):
			checksummed = append(checksummed, path.Join(table, strings.TrimSuffix(name[1:], ".crc")))
		}
	}
	for _, name := range checksummed {
		if _, found := slices.BinarySearch(parts, name); !found {
			return nil, f.missing(name)
		}
	}
	if first := path.Join(table, "part-00000"); len(parts) == 0 || !strings.HasPrefix(parts[0], first) {
		return nil, f.missing(first)
	}
	return parts, nil
}

// ReadPart passes each row of a part to use. An error from that means that the part is damaged.
func ReadPart[T any](f *Folder, part string, use func(T) error) error {
	file, err := files.OpenShared(f.find(part))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It was only read.
	checksum := crc32.NewIEEE()
	size, err := io.Copy(checksum, file)
	if err != nil {
		return err
	}
	if f.FromSluice() {
		if want, ok := f.metadata.Sluice.Checksums[part]; !ok {
			return fmt.Errorf("%s is no part of the model that was saved", f.path(part))
		} else if checksum.Sum32() != want {
			return f.Damaged(part, errors.New("its checksum is wrong"))
		}
	}
	if err := parquet.Read(file, size, use); err != nil {
		return f.Damaged(part, err)
	}
	return nil
}

// ReadTable calls ReadPart for each part.
func ReadTable[T any](f *Folder, table string, use func(T) error) error {
	parts, err := f.Parts(table)
	for i := 0; i < len(parts) && err == nil; i++ {
		err = ReadPart(f, parts[i], use)
	}
	return err
}

// ReadRow reads a table of one row.
func ReadRow[T any](f *Folder, table string) (T, error) {
	var only T
	rows := 0
	err := ReadTable(f, table, func(row T) error {
		only = row
		rows++
		return nil
	})
	if err == nil && rows != 1 {
		err = f.Damaged(table, fmt.Errorf("it has %d rows, not one", rows))
	}
	return only, err
}
