package sparkml

import (
	"encoding/json"
	"strconv"
)

// Series is a history of scores. Its JSON is a list of strings, since JSON has no number for an infinite score.
type Series []float64

// MarshalJSON implements json.Marshaler.
func (s Series) MarshalJSON() ([]byte, error) {
	texts := make([]string, len(s))
	for i, value := range s {
		texts[i] = strconv.FormatFloat(value, 'g', -1, 64)
	}
	return json.Marshal(texts)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Series) UnmarshalJSON(data []byte) error {
	var texts []string
	if err := json.Unmarshal(data, &texts); err != nil {
		return err
	}
	*s = nil
	for _, text := range texts {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return err
		}
		*s = append(*s, value)
	}
	return nil
}
