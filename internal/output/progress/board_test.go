package progress

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
)

// cell records what is shown under it.
type cell struct {
	host.Cell
	ctx       context.Context
	interrupt context.CancelFunc
	board     *Board

	mu    sync.Mutex
	shown []mime.Bundle
}

func (c *cell) Context() context.Context { return c.ctx }
func (c *cell) Progress() *Board         { return c.board }

// inCell runs a test on a clock of its own.
func inCell(t *testing.T, test func(*testing.T, *cell)) {
	synctest.Test(t, func(t *testing.T) {
		c := &cell{}
		c.ctx, c.interrupt = context.WithCancel(context.Background())
		c.board = NewBoard(func(b mime.Bundle) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.shown = append(c.shown, b)
		})
		host.Enter(c)
		test(t, c)
	})
}

// expect checks the text that each display has now.
func (c *cell) expect(t *testing.T, want ...string) {
	t.Helper()
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	var ids, got []string
	for _, b := range c.shown {
		if b.Update != slices.Contains(ids, b.ID) {
			t.Fatalf("Update is %v on %s", b.Update, b.Data[mime.Text])
		}
		if !b.Update {
			ids, got = append(ids, b.ID), append(got, "")
		}
		got[slices.Index(ids, b.ID)] = b.Progress.Title + ": " + b.Progress.Detail
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func (c *cell) last() mime.Bundle {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown[len(c.shown)-1]
}

// job runs one stage of tasks, one after another.
func job(title string, tasks int, each time.Duration, result error) {
	w, began := Begin(title), time.Now()
	defer w.End(&result)
	w.Follow(func() []Stage {
		done := min(tasks, int(time.Since(began)/each))
		return []Stage{{Name: title, Done: done, Total: tasks, Began: began, Advanced: began.Add(time.Duration(done) * each)}}
	})
	time.Sleep(time.Duration(tasks) * each)
}

func TestQuickJobsShowNothing(t *testing.T) {
	inCell(t, func(t *testing.T, c *cell) {
		for range 100 {
			job("Count", 1, 499*time.Millisecond, nil)
		}
		c.board.EndCell()
		time.Sleep(time.Hour)
		c.expect(t)
	})
}

func TestRunningTasksShowBeforeAnyHasEnded(t *testing.T) {
	now := time.Now()
	s := snapshot{title: "Count", began: now, now: now, jobs: 1, stages: []Stage{{Running: 2, Total: 8, Began: now}}}
	if b := s.live(nil); b.Progress.Detail != "stage 1/1 · 0/8 tasks · 2 running · 0.0 s" || !strings.Contains(string(b.Data[mime.HTML]), "width:25.0%") {
		t.Errorf("running work shows as %q and %s", b.Progress.Detail, b.Data[mime.HTML])
	}
	if kept := string(s.live(nil).Data[mime.Text]); !strings.Contains(kept, "last seen at") || strings.Contains(kept, "running") {
		t.Errorf("a saved notebook would say %q for good", kept)
	}
	if got := s.final(interrupted).Progress.Detail; got != "interrupted after 0.0 s · stage 1/1 · 0/8 tasks" {
		t.Errorf("interrupted work shows as %q", got)
	}
}

func TestSlowJobUpdatesAndFolds(t *testing.T) {
	inCell(t, func(t *testing.T, c *cell) {
		go job("Count", 10, time.Second, nil)
		time.Sleep(4 * time.Second)
		c.expect(t, "Count: stage 1/1 · 4/10 tasks · about 6 s left · 4.0 s")
		if p := c.last().Progress; p.Fraction != 0.4 || p.Done {
			t.Errorf("the state is %+v", p)
		}
		c.board.EndCell() // The job is in the background, and goes on.
		time.Sleep(time.Hour)
		c.expect(t, "Count: done in 10.0 s · 1 stage · 10 tasks")
		if n := len(c.shown); n < 20 || n > 50 || !c.last().Progress.Done {
			t.Errorf("%d updates in ten seconds, the last being %+v", n, c.last().Progress)
		}
	})
}

func TestEndings(t *testing.T) {
	inCell(t, func(t *testing.T, c *cell) {
		job("A", 1, time.Second, errors.New("bad row"))
		job("B", 1, time.Second, fmt.Errorf("B: %w", context.Canceled))
		go job("C", 4, time.Second, nil)
		time.Sleep(2100 * time.Millisecond)
		c.interrupt()
		c.board.EndCell()
		want := []string{
			"A: failed after 1.0 s · stage 1/1 · 1/1 tasks",
			"B: stopped after 1.0 s · stage 1/1 · 1/1 tasks",
			"C: interrupted after 2.1 s · stage 1/1 · 2/4 tasks",
		}
		c.expect(t, want...)
		time.Sleep(time.Hour)
		c.expect(t, want...)
	})
}

func TestFitIsOneDisplay(t *testing.T) {
	inCell(t, func(t *testing.T, c *cell) {
		var err error
		w := Begin("als.Fit")
		w.Iterate(100)
		for i := range 100 {
			job("Reduce", 2, time.Second, nil)
			w.Step()
			w.Measure("loss", 1/float64(i+1))
			if i == 3 {
				time.Sleep(250 * time.Millisecond)
				c.expect(t, "als.Fit: iteration 5/100 · loss 0.25 · about 3 min 12 s left · stage 1/1 · 2/2 tasks · 8.2 s")
			}
		}
		w.End(&err)
		c.expect(t, "als.Fit: done in 3 min 20 s · 100 iterations · loss 0.01")
	})
}

func TestManyJobsDoNotFlood(t *testing.T) {
	own := slices.Repeat([]string{"Count: done in 1.0 s · 1 stage · 1 task"}, ownDisplays)
	inCell(t, func(t *testing.T, c *cell) {
		for range 99 {
			job("Count", 1, time.Second, nil)
		}
		job("Count", 1, time.Second, errors.New("bad row"))
		c.board.EndCell()
		c.expect(t, append(own, "Count: 96 more, 1 min 36 s in all · 1 failed")...)
		if kept := slices.DeleteFunc(c.shown, func(b mime.Bundle) bool { return !b.Progress.Done }); len(kept) != ownDisplays+1 {
			t.Errorf("a terminal would keep %d lines", len(kept))
		}
	})
	inCell(t, func(t *testing.T, c *cell) {
		var all sync.WaitGroup
		for range 50 {
			all.Go(func() { job("Count", 1, time.Second, nil) })
		}
		all.Wait()
		c.board.EndCell()
		c.expect(t, append(own, "Count: 46 more, 46.0 s in all")...)
	})
}

func TestNamesStayText(t *testing.T) {
	inCell(t, func(t *testing.T, c *cell) {
		var err error
		w := Begin("<i>\x1b[2J\n")
		w.Converge(0)
		w.Measure("<i>", math.Inf(1))
		w.Measure("<i>", math.NaN())
		job("<i>\x1b", 1, time.Second, nil)
		w.End(&err)
		for _, b := range c.shown {
			all := string(b.Data[mime.HTML]) + string(b.Data[mime.Text]) + b.Progress.Title + b.Progress.Detail
			if strings.Contains(string(b.Data[mime.HTML]), "<i>") || strings.ContainsAny(all, "\x1b\n") {
				t.Errorf("markup in %q", all)
			}
		}
		c.expect(t, `<i>\x1b[2J\n: done in 1.0 s · 0 iterations · <i> NaN`)
	})
}

func BenchmarkQuickJob(b *testing.B) {
	c := &cell{ctx: context.Background(), board: NewBoard(func(mime.Bundle) {})}
	host.Enter(c)
	var err error
	for b.Loop() {
		w := Begin("Count")
		w.Follow(func() []Stage { return nil })
		w.End(&err)
	}
}
