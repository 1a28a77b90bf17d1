package bridge

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed java/sluice/*.java
var java embed.FS

// bridgeJar returns the bridge as compiled against this Spark, from the cache if it is there.
func (in installation) bridgeJar(ctx context.Context, folder string) (string, error) {
	sources, _ := fs.Glob(java, "java/sluice/*.java")
	hash := sha256.New()
	for _, name := range sources {
		text, _ := java.ReadFile(name)
		_, _ = fmt.Fprintln(hash, in.core, name, string(text))
	}
	name := fmt.Sprintf("bridge-%x.jar", hash.Sum(nil)[:12])
	cache, err := os.UserCacheDir()
	if cache = filepath.Join(cache, "sluice", "spark"); err != nil || os.MkdirAll(cache, 0o700) != nil {
		cache = folder
	}
	jar := filepath.Join(cache, name)
	if _, err := os.Stat(jar); err == nil {
		return jar, nil
	}
	data, err := in.compile(ctx, folder, sources)
	if err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(cache, "draft-")
	if err != nil {
		return "", err
	}
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Close()); err != nil {
		return "", errors.Join(err, os.Remove(draft.Name()))
	}
	return jar, os.Rename(draft.Name(), jar)
}

func (in installation) compile(ctx context.Context, folder string, sources []string) ([]byte, error) {
	javac, err := in.tool("javac")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(folder, java); err != nil {
		return nil, err
	}
	arguments := []string{"--release", "17", "-proc:none", "-nowarn", "-J-XX:TieredStopAtLevel=1",
		"-cp", filepath.Join(in.home, "jars", "*"), "-d", "classes"}
	cmd := exec.CommandContext(ctx, javac, append(arguments, sources...)...)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("the bridge does not compile against %s: %w\n%s", in.core, err, output)
	}
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	err = errors.Join(archive.AddFS(os.DirFS(filepath.Join(folder, "classes"))), archive.Close())
	return jar.Bytes(), err
}
