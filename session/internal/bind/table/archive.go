package table

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// EntryName turns an import path into a file's name, so that a package and those below it share no folder.
func EntryName(importPath string) string { return strings.ReplaceAll(importPath, "/", "+") }

// Archives hold entries with names such as NAME, NAME@windows_amd64, NAME@go1.27 and NAME@go1.27@windows_amd64. An
// entry with a suffix exists only where it differs, and is compressed against what its name gives without that suffix.
type Archives []fs.FS

// Open returns the archives with one more, given its bytes.
func (a Archives) Open(data []byte) (Archives, error) {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	return append(slices.Clip(a), r), err
}

// Variants returns the names to look for, in order. The release is empty for the oldest that is supported.
func Variants(name, release, platform string) []string {
	names := []string{name + "@" + platform, name}
	if release != "" {
		return append(Variants(name+"@"+release, "", platform), names...)
	}
	return names
}

// Find returns the first of the names that has an entry, or "".
func (a Archives) Find(names ...string) string {
	for _, name := range names {
		if slices.ContainsFunc(a, func(archive fs.FS) bool { _, err := fs.Stat(archive, name); return err == nil }) {
			return name
		}
	}
	return ""
}

// Read returns an entry, or nil if there is none.
func (a Archives) Read(name string) []byte {
	for _, archive := range a {
		data, err := fs.ReadFile(archive, name)
		if err != nil {
			continue
		}
		if !strings.Contains(name, "@") {
			return data
		}
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderDictRaw(1, base(name, a.Read)), zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil
		}
		defer decoder.Close()
		data, _ = decoder.DecodeAll(data, nil)
		return data
	}
	return nil
}

// base returns what an entry is compressed against.
func base(name string, read func(string) []byte) (data []byte) {
	for data == nil && strings.Contains(name, "@") {
		name = name[:strings.LastIndex(name, "@")]
		data = read(name)
	}
	return data
}

// Pack returns the bytes of an archive that is to be opened after a.
func (a Archives) Pack(entries map[string][]byte) ([]byte, error) {
	read := func(name string) []byte {
		if data, ok := entries[name]; ok {
			return data
		}
		return a.Read(name)
	}
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		data, header := entries[name], &zip.FileHeader{Name: name, Method: zip.Deflate}
		if strings.Contains(name, "@") {
			encoder, err := zstd.NewWriter(nil, zstd.WithEncoderDictRaw(1, base(name, read)),
				zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithEncoderConcurrency(1))
			if err != nil {
				return nil, err
			}
			data, header.Method = encoder.EncodeAll(data, nil), zip.Store
		}
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return content.Bytes(), err
}
