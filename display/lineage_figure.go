package display

import (
	"cmp"
	"image/color"
	"maps"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sluice/sluice/internal/output/render"
)

// The nodes form one column. Edges that skip nodes pass on its left, and those that loop back on its right.
const (
	cardLeft   = 180
	cardRight  = 770
	cardHeight = 42
	cardGap    = 18
	bandGap    = 34
	loopGap    = 10 // extra, around a loop
	spine      = cardLeft + 36
)

type graphLayout struct {
	graph
	cards []box
}

func lineageFigure(g graph) render.Figure {
	l, y := graphLayout{graph: g}, float64(headerHeight-8)
	for i := range g.nodes {
		gap := cardGap
		if slices.ContainsFunc(g.bands, func(b band) bool { return b.first == i }) {
			gap = bandGap
		}
		if slices.ContainsFunc(g.loops, func(s span) bool { return s.first == i || s.last == i-1 }) {
			gap += loopGap
		}
		y += float64(gap) + cardHeight
		l.cards = append(l.cards, box{cardLeft, y - cardHeight, cardRight, y})
	}
	return figure(lineageTitle, y+56, func(p page) {
		p.text(regular(13, ink), 102, 32, fitted(regular(13, ink), g.subject, 560))
		p.text(alignRight(regular(12, muted)), figureWidth-margin, 32, g.totals)
		l.drawBands(p)
		l.drawLoops(p)
		l.drawEdges(p)
		for i, n := range g.nodes {
			drawNode(p, l.cards[i], n)
		}
		drawEdgeKey(p, y+40)
	})
}

func (l graphLayout) drawBands(p page) {
	for _, b := range l.bands {
		top := l.cards[b.first].top
		p.card(tint(muted, 0.07), nil, box{margin, top - 11, figureWidth - margin, l.cards[b.last].bottom + 11}, 8)
		p.text(bold(12, muted), margin+12, top+12, "Stage "+grouped(b.stage))
		p.text(regular(11, muted), margin+12, top+27, b.recurrence())
	}
}

func (l graphLayout) drawLoops(p page) {
	for _, s := range l.loops {
		frame := box{cardLeft - 7, l.cards[s.first].top - 7, figureWidth - margin - 4, l.cards[s.last].bottom + 7}
		p.card(translucent(purple, 0.07), tint(purple, 0.55), frame, 9)
		p.text(alignRight(bold(12, purple)), frame.right-9, frame.top+19, "Loop")
		size := regular(10, purple)
		p.text(alignRight(size), frame.right-9, frame.top+33, fitted(size, l.size(s), 86))
	}
}

func edgeLine(e edge) draw.LineStyle {
	style := stroke(muted, 1.25)
	if e.shuffle {
		style = stroke(orange, 1.75)
		style.Dashes = []vg.Length{4 * px, 2.5 * px}
	}
	if e.loops() {
		style.Color = purple
	}
	return style
}

func (l graphLayout) drawEdges(p page) {
	forward, forwardTracks := tracks(l.edges, func(e edge) bool { return e.to > e.from+1 })
	back, backTracks := tracks(l.edges, edge.loops)
	for _, e := range l.edges {
		from, to := l.cards[e.from], l.cards[e.to]
		out, in := from.bottom-12, to.top+12
		switch {
		case e.loops():
			x := cardRight + 16 + float64(back[e.from])*min(9, 24/float64(backTracks))
			p.arrow(edgeLine(e), xy{cardRight, out}, xy{x, out}, xy{x, in}, xy{cardRight, in})
		case e.to == e.from+1:
			p.arrow(edgeLine(e), xy{spine, from.bottom}, xy{spine, to.top})
		default:
			if e.shuffle {
				in += 8 // apart from a narrow edge into the same node
			}
			x := cardLeft - 22 - float64(forward[e.from])*min(12, 50/float64(forwardTracks))
			p.arrow(edgeLine(e), xy{cardLeft, out}, xy{x, out}, xy{x, in}, xy{cardLeft, in})
		}
	}
}

// tracks gives each node that some of the chosen edges leave a track for them all, the shortest nearest the nodes.
func tracks(edges []edge, chosen func(edge) bool) (trackOf map[int]int, count int) {
	reach := map[int]span{}
	for _, e := range edges {
		if !chosen(e) {
			continue
		}
		s, ok := reach[e.from]
		if !ok {
			s = span{e.from, e.from}
		}
		reach[e.from] = span{min(s.first, e.to), max(s.last, e.to)}
	}
	trackOf = map[int]int{}
	var taken [][]span
	for _, from := range slices.SortedFunc(maps.Keys(reach), func(a, b int) int {
		return cmp.Or(cmp.Compare(reach[a].last-reach[a].first, reach[b].last-reach[b].first), cmp.Compare(a, b))
	}) {
		s := reach[from]
		overlaps := func(t span) bool { return s.first <= t.last && t.first <= s.last }
		track := slices.IndexFunc(taken, func(spans []span) bool { return !slices.ContainsFunc(spans, overlaps) })
		if track < 0 {
			track, taken = len(taken), append(taken, nil)
		}
		trackOf[from], taken[track] = track, append(taken[track], s)
	}
	return trackOf, len(taken)
}

func drawNode(p page, b box, n node) {
	outline := tint(muted, 0.45)
	if len(n.marks) > 0 {
		outline = n.marks[len(n.marks)-1].color
	}
	if n.count > 1 {
		p.card(color.White, tint(outline, 0.6), box{b.left + 4, b.top + 6, b.right - 4, b.bottom + 3}, 6)
	}
	p.card(color.White, outline, b, 6)

	// Marks take the right of the first line and, if they are many, of the second.
	left, right := b.left+12, [2]float64{b.right - 8, b.right - 8}
	for i, m := range n.marks {
		line, style := i*2/max(len(n.marks), 3), centred(bold(10.5, m.color))
		width, top := textWidth(style, m.text)*1.05+14, b.top+4+float64(line)*18
		p.card(tint(m.color, 0.13), nil, box{right[line] - width, top, right[line], top + 16}, 8)
		p.text(style, right[line]-width/2, top+12, m.text)
		right[line] -= width + 5
	}
	p.text(bold(13, ink), left, b.top+17, n.operator)
	nameLeft := left + textWidth(bold(13, ink), n.operator)*1.05 + 7
	p.text(regular(13, ink), nameLeft, b.top+17, fitted(regular(13, ink), n.name, right[0]-nameLeft-4))
	detail := n.detail
	if n.site != "" {
		detail = n.site + " · " + detail
	}
	p.text(regular(11, muted), left, b.top+34, fitted(regular(11, muted), detail, right[1]-left-4))
}

func drawEdgeKey(p page, y float64) {
	x := float64(margin)
	for _, item := range []struct {
		edge edge
		text string
	}{{edge{to: 1}, "no shuffle"}, {edge{to: 1, shuffle: true}, "shuffle"}, {edge{}, "to a later round"}} {
		p.arrow(edgeLine(item.edge), xy{x, y - 4}, xy{x + 28, y - 4})
		p.text(regular(11, muted), x+34, y, item.text)
		x += 58 + textWidth(regular(11, muted), item.text)
	}
}
