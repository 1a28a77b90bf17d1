package display

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/mllib/als"
)

const blockTimeTitle = "ALS time per block"

// BlockTime charts the result of [als.Model.BlockTimes]: a bar for the time that each block took to solve, and a mark
// at the time that its arithmetic predicts. Where they agree, the counts of [BlockLoad] explain the slow blocks.
//
// If times has an unknown category or a negative time, the chart shows that error and Save returns it.
func BlockTime(times []als.BlockTime) Chart {
	sides := []timedSide{{category: "user", colors: userColors}, {category: "product", colors: productColors}}
	for _, b := range slices.SortedStableFunc(slices.Values(times), func(a, b als.BlockTime) int { return cmp.Compare(a.Index, b.Index) }) {
		at := slices.IndexFunc(sides, func(s timedSide) bool { return strings.EqualFold(s.category, b.Category) })
		if at < 0 {
			return Chart{err: fmt.Errorf(`display: block %d has category %q, not "user" or "product"`, b.Index, b.Category)}
		}
		if least := min(b.Measured, b.Predicted); least < 0 {
			return Chart{err: fmt.Errorf("display: %s block %d has the time %v", sides[at].category, b.Index, least)}
		}
		sides[at].blocks = append(sides[at].blocks, b)
	}
	if sides = slices.DeleteFunc(sides, func(s timedSide) bool { return len(s.blocks) == 0 }); len(sides) == 0 {
		return notice(blockTimeTitle, noBlocks)
	}
	f := figure(blockTimeTitle, headerHeight+310, func(p page) {
		const right = figureWidth - margin
		p.rectangle(userColors.usual, box{right - 330, 22, right - 318, 34})
		p.text(regular(12, muted), right-312, 32, "measured")
		p.line(stroke(ink, 2), xy{right - 230, 28}, xy{right - 210, 28})
		p.text(regular(12, muted), right-204, 32, "predicted from the arithmetic")
		width := float64(figureWidth-2*margin+panelGap) / float64(len(sides))
		for i, s := range sides {
			left := margin + float64(i)*width
			p.text(bold(14, s.colors.busiest), left, headerHeight+24, s.title())
			p.text(regular(11, muted), left, headerHeight+41, s.summary())
			s.draw(p, box{left + 52, headerHeight + 60, left + width - panelGap, headerHeight + 260})
		}
	})
	f.Text = blockTimeTitle
	for _, s := range sides {
		f.Text += "\n\n" + s.text()
	}
	return Chart{figure: f}
}

// A timedSide is the blocks of the users, or of the products, in index order.
type timedSide struct {
	category string
	colors   barColors
	blocks   []als.BlockTime
}

func (s timedSide) title() string { return capitalized(s.category) + "s" }

func byMeasured(a, b als.BlockTime) int { return cmp.Compare(a.Measured, b.Measured) }

// longest is at least a nanosecond, since it is a scale.
func (s timedSide) longest() time.Duration {
	longest := time.Nanosecond
	for _, b := range s.blocks {
		longest = max(longest, b.Measured, b.Predicted)
	}
	return longest
}

func (s timedSide) summary() string {
	var total, missed float64
	for _, b := range s.blocks {
		total, missed = total+float64(b.Measured), missed+math.Abs(float64(b.Measured-b.Predicted))
	}
	text := counted(len(s.blocks), "block")
	if total == 0 {
		return text
	}
	skew := float64(slices.MaxFunc(s.blocks, byMeasured).Measured) * float64(len(s.blocks)) / total
	return fmt.Sprintf("%s, skew %.2f×, prediction off by %.0f%% on average", text, skew, 100*missed/total)
}

func (s timedSide) draw(p page, area box) {
	top := float64(s.longest()) * 1.04
	y := func(t time.Duration) float64 { return area.bottom - float64(t)/top*(area.bottom-area.top) }
	for t, tick := 0.0, roundStep(top/5); t <= top; t += tick {
		drawLevel(p, area, y(time.Duration(t)), brief(time.Duration(t)))
	}
	slot, label := (area.right-area.left)/float64(len(s.blocks)), centred(regular(11, muted))
	half := min(slot*0.38, 24)
	if slot < 3 {
		half = max(slot, 1) / 2
	}
	x := func(i int) float64 { return area.left + (float64(i)+0.5)*slot }
	slowest := slices.MaxFunc(s.blocks, byMeasured).Measured
	for i, b := range s.blocks {
		fill := s.colors.usual
		if b.Measured == slowest {
			fill = s.colors.busiest
		}
		p.rectangle(fill, box{x(i) - half, y(b.Measured), x(i) + half, area.bottom})
	}
	step := int(roundStep((textWidth(label, strconv.Itoa(s.blocks[len(s.blocks)-1].Index)) + 10) / slot))
	for i, b := range s.blocks {
		p.line(stroke(ink, 2), xy{x(i) - half*1.15, y(b.Predicted)}, xy{x(i) + half*1.15, y(b.Predicted)})
		if i%step == 0 {
			p.text(label, x(i), area.bottom+17, strconv.Itoa(b.Index))
		}
	}
	p.line(stroke(muted, 1), xy{area.left, area.bottom}, xy{area.right, area.bottom})
	p.text(label, (area.left+area.right)/2, area.bottom+35, "block")
}

func (s timedSide) text() string {
	const barWidth = 44
	lines, listed := []string{s.title() + ": " + s.summary()}, s.blocks
	if len(listed) > maxTextBlocks {
		listed = slices.SortedStableFunc(slices.Values(listed), func(a, b als.BlockTime) int { return byMeasured(b, a) })[:busiestBlocks]
		lines = append(lines, fmt.Sprintf("The slowest %d:", busiestBlocks))
	}
	lines = append(lines, fmt.Sprintf("%5s %10s %10s", "block", "measured", "predicted"))
	column := func(t time.Duration) int { return int(math.Round(float64(t) / float64(s.longest()) * barWidth)) }
	for _, b := range listed {
		bar := []rune(fmt.Sprintf("%-*s", barWidth+1, strings.Repeat("█", column(b.Measured))))
		bar[column(b.Predicted)] = '│'
		line := fmt.Sprintf("%5d %10s %10s  %s", b.Index, brief(b.Measured), brief(b.Predicted), string(bar))
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return strings.Join(lines, "\n")
}
