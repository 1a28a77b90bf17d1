package matrix

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/format/saved"
)

const maxMetadata = 16 << 20

var trailingComma = regexp.MustCompile(`("(?:[^"\\]|\\.)*")|,\s*([}\]])`)

// readMetadata fills what the options left open from the SystemDS file beside path, if there is one.
func (s *settings) readMetadata(path string) error {
	name := files.Clean(path) + ".mtd"
	if text, ok := saved.Pledged(path, name); ok {
		return s.parseMetadata(string(text))
	}
	if info, err := files.Stat(name); errors.Is(err, fs.ErrNotExist) || err != nil && strings.ContainsAny(path, "*?") {
		return nil
	} else if err == nil && info.Size() > maxMetadata {
		return fmt.Errorf("%s is over the limit of %d MB", name, maxMetadata>>20)
	}
	text, err := files.ReadFile(name)
	if err == nil {
		err = s.parseMetadata(string(text))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// parseMetadata allows trailing commas, any letter case, quoted numbers, and -1 for a size that is not known.
func (s *settings) parseMetadata(text string) error {
	var m struct {
		DataType            string `json:"data_type"`
		Format, Sep         string
		Rows, Cols, Default json.Number
		Header, Fill        json.RawMessage
		NaStrings           []string
	}
	text = trailingComma.ReplaceAllString(strings.TrimPrefix(text, "\uFEFF"), "$1$2")
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return err
	}
	if strings.EqualFold(m.DataType, "scalar") {
		return errors.New("it describes a scalar, not a matrix")
	}
	for i, number := range []json.Number{m.Rows, m.Cols} {
		n, err := strconv.ParseFloat(cmp.Or(string(number), "-1"), 64)
		if err != nil || n > maxDimension || n != float64(int(n)) {
			return fmt.Errorf("the size %s is not a whole number up to %d", number, maxDimension)
		}
		if n >= 0 {
			s.declared[i] = new(int(n))
		}
	}
	if header, err := strconv.ParseBool(strings.Trim(string(m.Header), `"`)); err == nil && s.header == nil {
		s.header = &header
	}
	if fill, _ := strconv.ParseBool(strings.Trim(string(m.Fill), `"`)); fill {
		value, _ := m.Default.Float64() // Zero if there is none.
		s.fill = &value
	}
	if s.missing = m.NaStrings; s.separator == 0 && m.Sep != "" {
		s.separator, _ = utf8.DecodeRuneInString(m.Sep)
	}
	if s.format == "" && m.Format != "" {
		return Format(strings.ToLower(m.Format)).apply(s)
	}
	return nil
}

func metadata(d dims, format Format) []byte {
	kind, _, _ := strings.Cut(string(format), " ")
	return fmt.Appendf(nil, `{"data_type": "matrix", "value_type": "double", "rows": %d, "cols": %d, "format": %q}`+"\n", d.rows, d.cols, kind)
}
