package repl

import (
	"fmt"
	"os"
	"path/filepath"
)

// save writes a picture to a temporary folder, which outlives the session so that the picture can still be opened.
func (e *evaluator) save(png []byte) (path string, err error) {
	if e.pictures == "" {
		if e.pictures, err = os.MkdirTemp("", "sluice-pictures-"); err != nil {
			return "", err
		}
	}
	e.saved++
	path = filepath.Join(e.pictures, fmt.Sprintf("%d.png", e.saved))
	return path, os.WriteFile(path, png, 0o666)
}
