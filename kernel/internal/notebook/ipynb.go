package notebook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/kernel/internal/wire"
)

// object is a JSON object. Its keys are written in order, as nbformat writes them.
type object = map[string]any

// multiline is text that a notebook may store whole or as a list of lines.
type multiline string

func (m *multiline) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(m))
	}
	*m = multiline(strings.Join(lines, ""))
	return nil
}

// savedRun is what a file holds of a cell's earlier run.
type savedRun struct {
	Count   any   `json:"execution_count"`
	Outputs []any `json:"outputs"`
	times   any
}

func parseIPYNB(data []byte) (*Notebook, error) {
	var file struct {
		Format   int    `json:"nbformat"`
		Metadata object `json:"metadata"`
		Cells    []struct {
			ID          string            `json:"id"`
			Kind        string            `json:"cell_type"`
			Source      multiline         `json:"source"`
			Metadata    object            `json:"metadata"`
			Attachments map[string]object `json:"attachments"`
			savedRun
		} `json:"cells"`
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(&file); err != nil {
		return nil, fmt.Errorf("not a notebook: %w", err)
	}
	if file.Format != 4 {
		return nil, fmt.Errorf("not a notebook of format 4: its nbformat is %d", file.Format)
	}
	kernelspec, _ := file.Metadata["kernelspec"].(object)
	if language, _ := kernelspec["language"].(string); language != "" && !strings.EqualFold(language, "go") {
		return nil, fmt.Errorf("the notebook is in %s, not Go", language)
	}
	nb := &Notebook{Metadata: file.Metadata}
	for i, c := range file.Cells {
		if !slices.Contains([]string{Code, Markdown, Raw}, c.Kind) {
			return nil, fmt.Errorf("cell %d is of the unknown type %q", i+1, c.Kind)
		}
		c.times = c.Metadata["execution"]
		delete(c.Metadata, "execution")
		nb.Cells = append(nb.Cells, &Cell{
			ID: c.ID, Kind: c.Kind, Source: string(c.Source), Metadata: c.Metadata, Attachments: c.Attachments, saved: c.savedRun,
		})
	}
	return nb, nil
}

// encodeIPYNB writes nbformat 4.5 in Jupyter's own layout, with nothing that varies from run to run.
func encodeIPYNB(nb *Notebook) ([]byte, error) {
	metadata := object{}
	maps.Copy(metadata, nb.Metadata)
	metadata["kernelspec"] = object{"name": "sluice", "display_name": "Go (Sluice)", "language": "go"}
	metadata["language_info"] = wire.Go
	cells := []object{}
	for i, id := range cellIDs(nb.Cells) {
		cells = append(cells, encodeCell(nb.Cells[i], id, nb.InPlace))
	}
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", " ")
	err := enc.Encode(object{"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})
	return buf.Bytes(), err
}

var validID = regexp.MustCompile(`^[\w-]{1,64}$`)

// cellIDs keeps each id that is valid and unique, and numbers the other cells.
func cellIDs(cells []*Cell) []string {
	ids, taken := make([]string, len(cells)), map[string]bool{"": true}
	for i, c := range cells {
		if validID.MatchString(c.ID) && !taken[c.ID] {
			ids[i], taken[c.ID] = c.ID, true
		}
	}
	for i := range ids {
		fresh := ""
		for n := i + 1; ids[i] == "" && taken[fresh]; n++ {
			fresh = fmt.Sprintf("cell-%d", n)
		}
		ids[i], taken[fresh] = cmp.Or(ids[i], fresh), true
	}
	return ids
}

func encodeCell(c *Cell, id string, inPlace bool) object {
	metadata := object{}
	maps.Copy(metadata, c.Metadata)
	cell := object{"cell_type": c.Kind, "id": id, "metadata": metadata, "source": lines(c.Source)}
	if c.Kind != Code {
		if len(c.Attachments) > 0 {
			cell["attachments"] = c.Attachments
		}
		return cell
	}
	if inPlace && c.Count == 0 {
		cell["outputs"], cell["execution_count"] = append([]any{}, c.saved.Outputs...), c.saved.Count
		if c.saved.times != nil {
			metadata["execution"] = c.saved.times
		}
		return cell
	}
	outputs := []object{}
	for _, o := range c.Outputs {
		outputs = append(outputs, encodeOutput(o))
	}
	cell["outputs"], cell["execution_count"] = outputs, nil
	if c.Count > 0 {
		cell["execution_count"] = c.Count
	}
	return cell
}

func encodeOutput(content wire.Content) (output object) {
	switch o := content.(type) {
	case wire.Stream:
		output = object{"name": o.Name, "text": lines(o.Text)}
	case wire.Display:
		output = encodeDisplay(o)
	case wire.ExecuteResult:
		output = encodeDisplay(o.Display)
		output["execution_count"] = o.Count
	case wire.Error:
		output = object{"ename": o.Name, "evalue": o.Value, "traceback": append([]string{}, o.Traceback...)}
	default:
		panic(fmt.Sprintf("notebook: %T is not an output", content))
	}
	output["output_type"] = content.Type()
	return output
}

func encodeDisplay(d wire.Display) object {
	data := object{}
	for kind, value := range d.Data {
		switch {
		case wire.IsJSON(kind) && json.Valid([]byte(value)):
			data[kind] = decodeJSON(value)
		case strings.HasPrefix(kind, "text/") || kind == mime.SVG || kind == "application/javascript":
			data[kind] = lines(value)
		default:
			data[kind] = value
		}
	}
	return object{"data": data, "metadata": d.Metadata}
}

// decodeJSON lets valid JSON be written again with its keys in order and its numbers unchanged.
func decodeJSON(text string) (value any) {
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	_ = dec.Decode(&value)
	return value
}

func lines(text string) []string { return slices.AppendSeq([]string{}, strings.Lines(text)) }
