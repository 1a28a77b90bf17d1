package text_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/text"
)

func folder(t *testing.T, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), "notes [old]")
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestWholeTextFiles(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	long := strings.Repeat("a long text\n", 200_000)
	if _, err := w.Write([]byte(long)); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	sc, dir := mltest.Context(t), folder(t, map[string]string{
		"a.txt": "\uFEFFone\r\ntwo\n", "b/c/deep.txt.gz": packed.String(), "b/empty": "", "wide.txt": "\xff\xfeh\x00\xe9\x00",
		".git/config": "hidden", "b/.DS_Store": "\x00", "b/.ipynb_checkpoints/a.txt": "hidden",
	})
	_ = os.Symlink(dir, filepath.Join(dir, "b", "loop")) // Not every system allows it.
	want := []engine.Pair[string, string]{
		{Key: "a.txt", Value: "one\r\ntwo\n"}, {Key: "b/c/deep.txt.gz", Value: long}, {Key: "b/empty"}, {Key: "wide.txt", Value: "hé"},
	}
	for i := range want {
		want[i].Key = filepath.Join(dir, want[i].Key)
	}
	for _, n := range []int{1, 2, 99} {
		if got, err := sc.WholeTextFiles(dir, engine.Partitions(n)).Collect(); !slices.Equal(got, want) {
			t.Errorf("in %d partitions: %.200v, %v", n, got, err)
		}
	}
	if got, err := sc.WholeTextFiles(filepath.Join(dir, "..", "*", "**", "*.gz")).Count(); got != 1 {
		t.Errorf("the pattern matches %d: %v", got, err)
	}
	if _, err := sc.WholeTextFiles(t.TempDir()).Count(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty folder: %v", err)
	}
	_, err := sc.WholeTextFiles(folder(t, map[string]string{"x/picture.png": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00"})).Count()
	mltest.WantError(t, err, "picture.png")
	_, _, err = text.Vectorize(sc.WholeTextFiles(folder(t, map[string]string{"latin.txt": "caf\xe9"})))
	mltest.WantError(t, err, "latin.txt is not UTF-8")
}

func TestNamesAndPairsSurviveSaving(t *testing.T) {
	sc := mltest.Context(t)
	files := sc.WholeTextFiles(folder(t, map[string]string{
		"a": "New York has 42 b52 in it. Cats of war, tea.", "b/b": "In NEW york: cats of war, 東京都 owl hen", "c": "york new ox 2024 東京都 fig elm",
	}))
	docs, fitted, err := text.Vectorize(files, text.StopWords("of", "has"), text.MinLength(3), text.NoNumbers, text.Pairs(2))
	if err != nil {
		t.Fatal(err)
	}
	const want = "cats new york war 京都 東京 b52 elm fig hen new owl tea york|cats1 new york1 war1 b521 tea1|" +
		"cats1 new york1 war1 京都1 東京1 hen1 owl1|京都1 東京1 elm1 fig1 new1 york1"
	squeezed := strings.NewReplacer(" ", "").Replace
	if got := spell(t, docs, fitted); squeezed(got) != squeezed(want) || fitted.Index("new york") != 1 {
		t.Errorf("got %s\nwant %s", got, want)
	}
	dir := t.TempDir()
	if err := fitted.Save(dir); err != nil {
		t.Fatal(err)
	}
	loaded, err := text.Load(sc, dir)
	if err != nil {
		t.Fatal(err)
	}
	first, _ := docs.Collect()
	if again, err := loaded.Transform(files).Collect(); !reflect.DeepEqual(first, again) || !strings.HasSuffix(first[1].Name, filepath.Join("b", "b")) {
		t.Errorf("got %v, and then %v, %v", first, again, err)
	}
	_, _, err = text.Vectorize(sc.Range(0, 3))
	mltest.WantError(t, err, "[]int", "map them to strings")
	_, _, err = text.Vectorize(files, text.Pairs(1))
	mltest.WantError(t, err, "at least 2")
	if _, _, err = text.Vectorize(nil); err == nil {
		t.Error("no texts are no error")
	}
}

func ExamplePairs() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	texts := engine.Parallelize(sc, []engine.Pair[string, string]{
		{Key: "trip", Value: "To New York in 2024"}, {Key: "home", Value: "New York is my new home"},
	})
	docs, vocabulary, _ := text.Vectorize(texts, text.Pairs(2), text.MinLength(3), text.NoNumbers)
	fmt.Println(vocabulary)
	fmt.Println(docs.Collect())
	// Output:
	// vocabulary of 3 terms: "new york", "home", "new"
	// ["trip":{0 [0] [1]} "home":{0 [0 1 2] [1 1 1]}] <nil>
}
