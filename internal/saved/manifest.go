package saved

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	manifestName = "_MANIFEST.json"
	formatName   = "sluice-rdd"
	version      = 1
)

type heading struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type manifest struct {
	heading
	Type       string `json:"type"`
	Partitions int    `json:"partitions"`
	Parts      []Part `json:"parts"`
}

// Part is what the manifest says of a part file.
type Part struct {
	Rows     int64  `json:"rows"`
	Bytes    int64  `json:"bytes"`
	Checksum uint32 `json:"checksum"`
}

// PartName returns the name of the file that holds a partition of typed rows.
func PartName(partition int) string { return fmt.Sprintf("part-%05d.rows", partition) }

// Describe adds the manifest of a typed data set.
func (d *Draft) Describe(l *Layout, parts []Part) error {
	text, err := json.MarshalIndent(manifest{heading{formatName, version}, l.description, len(parts), parts}, "", "  ")
	if err != nil {
		return err
	}
	return d.Write(manifestName, append(text, '\n'))
}

// Folder is a typed data set on disk.
type Folder struct {
	name     string // As the user spelled it.
	absolute string
	layout   *Layout
	parts    []Part
}

// Open checks that a folder holds rows of the given layout, and that its parts are there.
func Open(path string, l *Layout) (*Folder, error) {
	m, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	if m.Type != l.description {
		return nil, fmt.Errorf("%s holds rows of type %s, not %s", path, m.Type, l.description)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	for i := range m.Parts {
		if _, err := os.Stat(filepath.Join(path, PartName(i))); err != nil {
			return nil, fmt.Errorf("%s is incomplete: %w", path, err)
		}
	}
	return &Folder{path, absolute, l, m.Parts}, nil
}

// Partitions returns the number of partitions.
func (f *Folder) Partitions() int { return len(f.parts) }

func readManifest(path string) (m manifest, err error) {
	if info, err := os.Stat(path); err != nil {
		return m, fmt.Errorf("cannot read %q: %w", path, errors.Unwrap(err))
	} else if !info.IsDir() {
		return m, fmt.Errorf("%s is a file; name the folder that Save wrote", path)
	}
	name := filepath.Join(path, manifestName)
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("%s has no %s, so Save did not write it; read text with TextFile", path, manifestName)
	} else if err != nil {
		return m, err
	}
	// The version comes first, since a later one may give the other fields other types.
	if json.Unmarshal(text, &m.heading) == nil && m.Format == formatName && m.Version > version {
		return m, fmt.Errorf("%s has format version %d, and this Sluice reads up to %d; upgrade Sluice", path, m.Version, version)
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, fmt.Errorf("%s is damaged: %w", name, err)
	}
	if m.Format != formatName || m.Version < 1 || m.Parts == nil || m.Partitions != len(m.Parts) {
		return m, fmt.Errorf("%s is damaged: its format, version or list of parts is wrong", name)
	}
	return m, nil
}
