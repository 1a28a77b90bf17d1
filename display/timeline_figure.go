package display

import (
	"image/color"
	"strconv"

	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/output/render"
)

const (
	stageHeading = 46 // above a stage's lanes
	stagePadding = 12 // below them

	timelineKey = "A bar is a task, numbered by partition. Pale bars are many short tasks, and the dark one is the slowest. Skew = slowest / mean."
)

func laneHeight(s stageRow) float64 { return min(20, 160/float64(len(s.lanes))) }

func stageHeight(s stageRow) float64 {
	return stageHeading + laneHeight(s)*float64(len(s.lanes)) + stagePadding
}

func timelineFigure(t timeline) render.Figure {
	bottom := float64(headerHeight)
	for _, s := range t.stages {
		bottom += stageHeight(s)
	}
	return figure(timelineTitle, bottom+56, func(p page) {
		const right = figureWidth - margin
		p.text(regular(13, ink), 148, 32, fitted(regular(13, ink), t.subject, 460))
		p.text(alignRight(regular(12, muted)), right, 32, t.totals)
		axis, top := timeAxis{margin, right, t.span}, float64(headerHeight)
		for _, s := range t.stages {
			drawStage(p, axis, top, s)
			top += stageHeight(s)
			p.line(stroke(faint, 1), xy{margin, top}, xy{right, top})
		}
		axis.drawTicks(p, bottom, bottom)
		p.text(regular(11, muted), margin, bottom+42, timelineKey)
		p.text(alignRight(regular(11, muted)), right, bottom+42, t.omission())
	})
}

func drawStage(p page, axis timeAxis, top float64, s stageRow) {
	p.text(bold(13, ink), axis.left, top+21, capitalized(s.name))
	p.text(regular(11, muted), axis.left, top+37, fitted(regular(11, muted), s.site, 400))
	skew, slowest := regular(13, ink), blue
	if s.straggles() {
		skew, slowest = bold(13, alarm), orange
	}
	p.text(alignRight(skew), axis.right, top+21, s.skewText())
	p.text(alignRight(regular(11, muted)), axis.right, top+37, s.sizeText()+", "+s.slowestText())

	height := laneHeight(s)
	for i, tasks := range s.lanes {
		y := top + stageHeading + float64(i)*height
		l := lane{p, axis, y, y + height*0.88}
		p.rectangle(tint(muted, 0.06), box{axis.left, l.top, axis.right, l.bottom})
		l.drawTasks(tasks)
		for _, task := range tasks {
			if task.Failed {
				l.drawBar(task, alarm, color.White, "failed")
			} else if task == s.slowest {
				l.drawBar(task, slowest, color.White, strconv.Itoa(int(task.Partition)))
			}
		}
	}
}

type lane struct {
	page        page
	axis        timeAxis
	top, bottom float64
}

// drawTasks joins tasks that are too short to tell apart, so the drawing grows with its width and not with the job.
func (l lane) drawTasks(tasks []scheduler.TaskTime) {
	narrow := func(t scheduler.TaskTime) bool { return l.axis.x(t.End)-l.axis.x(t.Start) < 3 }
	for len(tasks) > 0 {
		run, n := tasks[0], 1
		for ; n < len(tasks) && narrow(tasks[0]) && narrow(tasks[n]) && l.axis.x(tasks[n].Start)-l.axis.x(run.End) <= 2; n++ {
			run.End = tasks[n].End
		}
		if tasks = tasks[n:]; n == 1 {
			l.drawBar(run, tint(blue, 0.5), ink, strconv.Itoa(int(run.Partition)))
		} else {
			l.drawBar(run, tint(blue, 0.25), ink, counted(n, "task"))
		}
	}
}

func (l lane) drawBar(task scheduler.TaskTime, fill, lettering color.Color, label string) {
	left := l.axis.x(task.Start)
	right := max(l.axis.x(task.End)-1, left+1.5)
	l.page.rectangle(fill, box{left, l.top, right, l.bottom})
	if style := centred(regular(10, lettering)); label != "" && l.bottom-l.top >= 11 && textWidth(style, label)+4 < right-left {
		l.page.text(style, (left+right)/2, (l.top+l.bottom)/2+3.5, label)
	}
}
