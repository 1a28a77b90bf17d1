package display

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/live"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/render"
)

func enterCell() *recordingCell {
	cell := &recordingCell{}
	host.Enter(cell)
	return cell
}

func (c *recordingCell) texts() (texts []string) {
	for _, b := range c.shown {
		texts = append(texts, string(b.Data[mime.Text]))
	}
	return texts
}

func TestUpdatesArePacedAndEndWithTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cell := enterCell()
		h := Live("start")
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				for i := range 1000 {
					time.Sleep(time.Millisecond)
					h.Update(i)
				}
			})
		}
		all.Wait()
		state := []int{1}
		h.Update(state)
		state[0] = 2
		time.Sleep(time.Second)
		synctest.Wait()
		if got := cell.texts(); len(got) < 10 || len(got) > 12 || got[0] != "start" || got[len(got)-1] != "[1]" {
			t.Errorf("the states are %q", got)
		}
		for i, b := range cell.shown {
			if b.ID == "" || b.ID != cell.shown[0].ID || b.Update != (i > 0) {
				t.Errorf("state %d has the ID %q, and Update %v", i, b.ID, b.Update)
			}
		}
	})
}

func TestUpdateFromALaterCell(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := enterCell()
		var h Handle
		h.Update(1)
		h.Update(2)
		live.Flush()
		second := enterCell()
		h.Update(Bar([]int{3}))
		live.Flush()
		if !slices.Equal(first.texts(), []string{"1", "2"}) || len(second.shown) != 1 {
			t.Fatalf("the cells were sent %q and %q", first.texts(), second.texts())
		}
		if b := second.shown[0]; b.ID != first.shown[0].ID || !b.Update || b.Data[mime.PNG] == nil {
			t.Errorf("the later cell was sent %q under %q", b.Data[mime.Text], b.ID)
		}
	})
}

func TestMarkup(t *testing.T) {
	const page = "<style>p{}</style><h1 title='a>b'>A &amp; B</h1><!-- c --><p>1 < 2, <b>yes</b>&#27;\x1b<table><tr><td>x<td>y</table>"
	if b := render.Value(HTML(page)); string(b.Data[mime.HTML]) != page || string(b.Data[mime.Text]) != "A & B\n1 < 2, yes\\x1b\\x1b\nx y" {
		t.Errorf("got %q", b.Data)
	}
	if b := render.Value(Markdown("# a\n\x1b")); string(b.Data[mime.Markdown]) != "# a\n\x1b" || string(b.Data[mime.Text]) != "# a\n\\x1b" {
		t.Errorf("got %q", b.Data)
	}
}
