package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPaths(t *testing.T) {
	for name, want := range map[string][3]string{
		"hdfs://host:8020/a//b/": {"hdfs://host:8020/a", "b", "hdfs://host:8020/a/b/x/y"},
		"hdfs:///a":              {"hdfs:///", "a", "hdfs:///a/x/y"},
		"s3a://bucket":           {"s3a://bucket/", "/", "s3a://bucket/x/y"},
		"file:/a b/%20#?":        {"file:/a b", "%20#?", "file:/a b/%20#?/x/y"},
	} {
		if got := [3]string{Dir(name), Base(name), Join(name, "x/y")}; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	for _, plain := range []string{`C:\data`, "C:/data", "at:noon.csv", "./hdfs://x", "a/b:/c", ""} {
		if HasScheme(plain) {
			t.Errorf("%q is taken for a URL", plain)
		}
	}
}

func TestOtherSchemesNeedSpark(t *testing.T) {
	for name, want := range map[string]string{"hdfs:///x": "use a Spark master", "file://data/x": "write file:///data/x"} {
		if _, err := Open(name); err == nil || !strings.Contains(err.Error(), want) || missing(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFileURLsMatchPlainPaths(t *testing.T) {
	dir := t.TempDir()
	url := "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/")
	for _, name := range []string{"a/x/1.csv", "a/x/2.txt", "b c/x/3.csv", "b c/y/4.csv", "d.csv"} {
		must(t, MkdirAll(Dir(Join(url, name))))
		file, err := Create(Join(url, name))
		must(t, err)
		must(t, file.Close())
	}
	if _, err := Create(Join(url, "d.csv")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	for _, pattern := range []string{"*", "*/x/*.csv", "*/*/[1-3].*", "?/x", "*/z/*", "absent/*", "d.csv/*", "*/y/4.csv"} {
		want, err := filepath.Glob(filepath.Join(dir, pattern))
		must(t, err)
		got, err := Glob(Join(url, pattern))
		must(t, err)
		for i := range got {
			got[i], _ = OnDisk(got[i])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	must(t, MkdirAll("~/a/.ipynb_checkpoints/x"))
	must(t, os.WriteFile(filepath.Join(dir, "a", ".ipynb_checkpoints", "x", "1.csv"), nil, 0o600))
	for pattern, want := range map[string]string{
		"**/*.csv": "a/x/1.csv,b c/x/3.csv,b c/y/4.csv,d.csv", "a/**": "a/x/1.csv,a/x/2.txt", "**/**/x/*.csv": "a/x/1.csv,b c/x/3.csv",
		"a/*/x/*": "", "a/.*/x/*": "a/.ipynb_checkpoints/x/1.csv",
	} {
		for _, root := range []string{url, dir, "~"} {
			got, err := Glob(Join(root, pattern))
			for i := range got {
				local, _ := OnDisk(got[i])
				got[i] = filepath.ToSlash(local[len(dir)+1:])
			}
			if err != nil || strings.Join(got, ",") != want {
				t.Errorf("%s in %s: got %q, %v", pattern, root, got, err)
			}
		}
	}
	if _, err := Glob(Join(dir, "**.csv")); err == nil {
		t.Error("** within a name is taken for *")
	}
	must(t, RemoveAll(Join(url, "a")))
	if _, err := os.Stat(filepath.Join(dir, "a")); !missing(err) {
		t.Errorf("got %v", err)
	}
}

// TestReadAhead has a bridge serve one file from memory. The cluster tests use Hadoop itself.
func TestReadAhead(t *testing.T) {
	content, fetches := make([]byte, 9<<20), 0
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	defer SetBridge(func(asked []byte) ([]byte, error) {
		ok, fields := request{statusOK}, &reply{asked[1:]}
		if operation(asked[0]) == opOpen {
			return ok.number(1).text("x").number(0).number(int64(len(content))).number(0), nil
		}
		fetches++
		_, at, n := fields.number(), fields.number(), fields.number()
		return append(ok, content[at:at+n]...), nil
	})()
	file, err := Open("memory:/x")
	must(t, err)
	if got, err := io.ReadAll(file); err != nil || !bytes.Equal(got, content) || fetches > 9 {
		t.Errorf("read %d bytes in %d fetches: %v", len(got), fetches, err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		at, p := random.IntN(len(content)+10), make([]byte, random.IntN(300<<10))
		n, err := file.ReadAt(p, int64(at))
		want := content[min(at, len(content)):min(at+len(p), len(content))]
		if !bytes.Equal(p[:n], want) || errors.Is(err, io.EOF) != (n < len(p)) {
			t.Fatalf("%d bytes at %d: got %d, %v", len(p), at, n, err)
		}
	}
	must(t, file.Close())
	if _, err := file.ReadAt(make([]byte, 1), 0); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
