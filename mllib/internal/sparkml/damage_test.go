package sparkml_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
)

const metadataPart = "metadata/part-00000.txt"

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	succeed(t, err)
	return string(content)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	succeed(t, os.WriteFile(path, []byte(content), 0o666))
}

func copyOf(t *testing.T, dir string) string {
	copied := filepath.Join(t.TempDir(), "model")
	succeed(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func partsOf(t *testing.T, dir string) (parts []string) {
	succeed(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "part-") {
			parts = append(parts, path)
		}
		return err
	}))
	return parts
}

// lastingMetadata leaves out what differs at each save.
func lastingMetadata(t *testing.T, dir string) string {
	var fields map[string]json.RawMessage
	succeed(t, json.Unmarshal([]byte(read(t, filepath.Join(dir, metadataPart))), &fields))
	delete(fields, "timestamp")
	delete(fields, "uid")
	return string(must(json.Marshal(fields)))
}

// damageEachPart checks that a part that is lost, empty or cut short is an error that names it.
func damageEachPart(t *testing.T, name, original string) {
	sc, dir := mltest.Context(t), copyOf(t, original)
	for _, part := range partsOf(t, dir) {
		whole := read(t, part)
		for _, content := range []string{"", whole[:len(whole)/2], "not a model"} {
			write(t, part, content)
			_, err := load(sc, name, dir)
			mltest.WantError(t, err, part, "damaged")
		}
		succeed(t, os.Remove(part))
		_, err := load(sc, name, dir)
		mltest.WantError(t, err, filepath.Base(filepath.Dir(part))+"/"+filepath.Base(part)[:len("part-00000")], "missing")
		write(t, part, whole)
	}
	mltest.WantPersisted(t, sc)
}

func TestDamagedParts(t *testing.T) {
	for _, name := range []string{"als", "als-wide", "lda-em", "vocabulary", "ids"} {
		damageEachPart(t, name, filepath.Join(fixtures, name))
	}
	sc, dir := mltest.Context(t), copyOf(t, fixtures+"/als")
	users := read(t, dir+"/userFactors/part-00000.snappy.parquet")
	write(t, dir+"/userFactors/part-00001.snappy.parquet", users)
	_, err := load(sc, "als", dir)
	mltest.WantError(t, err, "part-00001", "no part of the model")
	succeed(t, os.Remove(dir+"/userFactors/part-00001.snappy.parquet"))
	write(t, dir+"/itemFactors/part-00000.snappy.parquet", users)
	_, err = load(sc, "als", dir)
	mltest.WantError(t, err, "itemFactors", "checksum")
}

func TestWrongMetadata(t *testing.T) {
	sc := mltest.Context(t)
	for _, c := range []struct{ name, old, new, want string }{
		{"als", `"version":1,"checksums":`, `"version":3,"checksums":[],"other":`, "format version 3"},
		{"als", `"version":1`, `"version":0`, "metadata is damaged"},
		{"als", `"rank":2`, `"rank":3`, "gives the rank 3"},
		{"als", `"rank":2`, `"rank":-1`, "rank is -1"},
		{"als", `"rank":2`, `"rank":"2"`, "is damaged"},
		{"als", `"numUserBlocks":3`, `"numUserBlocks":0`, "0 user blocks"},
		{"als", `"class"`, `"klass"`, "names no class"},
		{"als", `recommendation.ALSModel`, `PipelineModel`, "ml.PipelineModel, and als.Load reads"},
		{"als-wide", `sluice.ALSModelWith64BitIds`, `org.apache.spark.ml.recommendation.ALSModel`, "does not fit in int32"},
		{"lda-em", `"k":2`, `"k":3`, "2 topics"},
		{"lda-em", `"em"`, `"gibbs"`, "gibbs"},
		{"lda-em", `LocalLDA`, `DistributedLDA`, "oldModel/metadata is missing"},
		{"vocabulary", `"minTF":2`, `"minTF":-2`, "MinTF is -2"},
	} {
		dir := copyOf(t, filepath.Join(fixtures, c.name))
		path := filepath.Join(dir, metadataPart)
		write(t, path, strings.Replace(read(t, path), c.old, c.new, 1))
		_, err := load(sc, c.name, dir)
		mltest.WantError(t, err, dir, c.want)
	}
	mltest.WantPersisted(t, sc)
}

func TestWrongFolder(t *testing.T) {
	sc := mltest.Context(t)
	for _, c := range []struct{ name, dir, want string }{
		{"als", "lda-em", "read it with lda.Load"},
		{"lda", "als-wide", "read it with als.Load"},
		{"vocabulary", "ids", "read it with text.LoadIDs"},
		{"als", "absent", "cannot read"},
		{"als", "als.txt", "is a file"},
		{"als", "als/userFactors", "no metadata folder"},
	} {
		_, err := load(sc, c.name, fixtures+"/"+c.dir)
		mltest.WantError(t, err, c.dir, c.want)
	}
}

func TestSaveReplacesOnlyModelsAndOnlyWhenAsked(t *testing.T) {
	sc, dir := mltest.Context(t), copyOf(t, fixtures+"/als")
	topics, before := must(lda.Load(sc, fixtures+"/lda-em")), lastingMetadata(t, dir)
	if err := topics.Save(dir); !errors.Is(err, fs.ErrExist) {
		t.Errorf("error %v, want fs.ErrExist", err)
	}
	mltest.WantError(t, sc.Range(0, 1).Save(dir, engine.Overwrite), "never replaced")
	write(t, dir+"/rated/notes.txt", "mine")
	mltest.WantError(t, topics.Save(dir, engine.Overwrite), "rated/notes.txt is no part of a saved model")
	equal(t, "after refusals", lastingMetadata(t, dir), before)

	succeed(t, os.Remove(dir+"/rated/notes.txt"))
	ratings := must(als.Load(sc, dir))
	succeed(t, topics.Save(dir, engine.Overwrite))
	equal(t, "parts", len(partsOf(t, dir)), 3)

	succeed(t, sc.Close())
	mltest.WantError(t, ratings.Save(dir, engine.Overwrite), "cannot save")
	equal(t, "after a failed save", contents(must(load(sc, "lda", dir))), contents(topics))
	equal(t, "entries beside the model", len(must(os.ReadDir(filepath.Dir(dir)))), 1)
}
