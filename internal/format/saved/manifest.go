package saved

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/value/udf"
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

// WrittenPart is a part on a desk.
type WrittenPart struct {
	File Written
	Part Part
}

// KeepParts adds the parts of a typed data set, and their manifest.
func (d *Draft) KeepParts(l *Layout, written []WrittenPart) error {
	names, parts := make([]Written, len(written)), make([]Part, len(written))
	for i, w := range written {
		names[i], parts[i] = w.File, w.Part
	}
	if err := d.KeepAll(names, PartName); err != nil {
		return err
	}
	text, err := json.MarshalIndent(manifest{heading{formatName, version}, l.description, len(parts), parts}, "", "  ")
	if err != nil {
		return err
	}
	return d.Write(manifestName, append(text, '\n'))
}

// Folder is a typed data set on disk. It can travel to a worker.
type Folder struct {
	_        udf.Shared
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
	if earlier, err := earlierLayoutOf(l.typ); err == nil && m.Type == earlier.description {
		l = earlier
	} else if m.Type != l.description {
		return nil, fmt.Errorf("%s holds rows of type %s, not %s", path, m.Type, l.description)
	}
	absolute, err := files.Abs(path)
	if err != nil {
		return nil, err
	}
	for i := range m.Parts {
		if _, err := files.Stat(files.Join(path, PartName(i))); err != nil {
			return nil, fmt.Errorf("%s is incomplete: %w", path, err)
		}
	}
	return &Folder{name: path, absolute: absolute, layout: l, parts: m.Parts}, nil
}

// Partitions returns the number of partitions.
func (f *Folder) Partitions() int { return len(f.parts) }

func readManifest(path string) (m manifest, err error) {
	if info, err := files.Stat(path); err != nil {
		return m, fmt.Errorf("cannot read %q: %w", path, errors.Unwrap(err))
	} else if !info.IsDir() {
		return m, fmt.Errorf("%s is a file; name the folder that Save wrote", path)
	}
	name := files.Join(path, manifestName)
	text, err := files.ReadFile(name)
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
