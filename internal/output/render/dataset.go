package render

import (
	"fmt"
	"html"
	"strings"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/mime"
)

// maxLineage is how many data sets are listed under an RDD.
const maxLineage = 12

// dataset shows an RDD's type, partitions and nearest ancestors. It runs no job.
func dataset(d *lineage.Dataset) mime.Bundle {
	heading := mime.Lines(d.String())
	if d.Err != nil {
		return mime.Plain(heading)
	}
	lines, whole := d.Outline(maxLineage)
	if !whole {
		lines = append(lines, fmt.Sprintf("(cut short to %d data sets: DebugString lists all, and display.Lineage draws them)", maxLineage))
	}
	for i, line := range lines {
		lines[i] = mime.Line(line)
	}
	outline := strings.Join(lines, "\n")
	b := mime.Plain(heading + "\n" + outline)
	b.Data[mime.HTML] = fmt.Appendf(nil,
		`<details open class="tex2jax_ignore mathjax_ignore"><summary><b>%s</b></summary><pre style="margin:0.3em 0 0 1.2em;opacity:0.8">%s</pre></details>`,
		html.EscapeString(heading), html.EscapeString(outline))
	return b
}
