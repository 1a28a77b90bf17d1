package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
)

// screenWidth is the number of columns that reports fit in.
const screenWidth = 120

// alike is entries that differ only in their figures and in the numbers in their names.
type alike struct {
	PersistentRDD // The first, with the sums of the figures.
	count, lastID int
}

type persistentRow struct {
	ID, Name, Level, Cached     string
	Size                        int64 `display:"bytes"`
	Hits, Recomputes, Evictions int64
	Owner                       string
}

// unsizedRow is persistentRow for an event log that has no sizes.
type unsizedRow struct {
	ID, Name, Level, Cached     string
	Size                        int64 `display:"-"`
	Hits, Recomputes, Evictions int64
	Owner                       string
}

func (list PersistentRDDs) unsized() bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(p PersistentRDD) bool { return !p.Logged || p.MemoryBytes+p.DiskBytes > 0 })
}

// DisplayTable is how a cell shows the list. Its layout is for people and may change.
func (list PersistentRDDs) DisplayTable() (rows any, notes []string, summary string) {
	var table []persistentRow
	for _, g := range list.groups() {
		row := persistentRow{
			strconv.Itoa(g.ID), g.Name, g.Level.String(), fmt.Sprintf("%d/%d", g.CachedPartitions, g.Partitions),
			g.MemoryBytes + g.DiskBytes, g.Hits, g.Recomputes, g.Evictions, clip(g.Owner, 14),
		}
		if g.count > 1 {
			row.ID, row.Name = fmt.Sprintf("%d…%d", g.ID, g.lastID), fmt.Sprintf("%d × %s", g.count, cmp.Or(g.Name, "unnamed"))
		}
		table, notes = append(table, row), append(notes, g.note())
	}
	if fitNames(table); list.unsized() {
		var narrower []unsizedRow
		for _, row := range table {
			narrower = append(narrower, unsizedRow(row))
		}
		return narrower, notes, list.summary()
	}
	return table, notes, list.summary()
}

// fitNames gives the names the room that the other columns leave.
func fitNames(table []persistentRow) {
	const fixed = len("999.9 MB"+"Recomputes"+"Evictions") + 8*len("  ")
	widths := []int{len("ID"), len("Level"), len("Cached"), len("Hits"), len("Owner")}
	for _, row := range table {
		for i, cell := range []string{row.ID, row.Level, row.Cached, strconv.FormatInt(row.Hits, 10), row.Owner} {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	room := screenWidth - fixed
	for _, width := range widths {
		room -= width
	}
	for i := range table {
		table[i].Name = clip(table[i].Name, max(room, 8))
	}
}

func clip(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}

// pattern replaces each number in a name with a star.
func pattern(name string) string {
	var out strings.Builder
	inNumber := false
	for _, r := range name {
		if !unicode.IsDigit(r) {
			out.WriteRune(r)
		} else if !inNumber {
			out.WriteByte('*')
		}
		inNumber = unicode.IsDigit(r)
	}
	return out.String()
}

func (list PersistentRDDs) groups() []*alike {
	var groups []*alike
	byLikeness := map[PersistentRDD]*alike{}
	for _, p := range list {
		likeness := PersistentRDD{Name: pattern(p.Name), Level: p.Level, Owner: pattern(p.Owner), Site: p.Site, Made: p.Made, Reason: p.Reason}
		g := byLikeness[likeness]
		if g == nil {
			g = &alike{p, 1, p.ID}
			groups, byLikeness[likeness] = append(groups, g), g
			continue
		}
		g.add(p)
	}
	return groups
}

func (g *alike) add(p PersistentRDD) {
	if p.Name != g.Name {
		g.Name = pattern(p.Name)
	}
	if p.Owner != g.Owner {
		g.Owner = pattern(p.Owner)
	}
	if p.EvictedBy != "" {
		g.EvictedBy = p.EvictedBy
	}
	g.count, g.lastID = g.count+1, p.ID
	g.Partitions += p.Partitions
	g.CachedPartitions += p.CachedPartitions
	g.MemoryBytes += p.MemoryBytes
	g.DiskBytes += p.DiskBytes
	g.Hits += p.Hits
	g.Recomputes += p.Recomputes
	g.RecomputeTime += p.RecomputeTime
	g.Evictions += p.Evictions
}

func (g *alike) note() string {
	note := fmt.Sprintf("made at %s, persisted at %s", g.Made, g.Site)
	if g.Logged {
		note = "at " + g.Site.String()
	} else if g.Made == g.Site {
		note = fmt.Sprintf("made and persisted at %s", g.Site)
	}
	if g.Automatic {
		note += "; automatic, because " + g.Reason
	}
	if g.DiskBytes > 0 {
		note += fmt.Sprintf("; %s on disk", diagnosis.Size(g.DiskBytes))
	}
	if g.EvictedBy != "" {
		note += "; evicted by " + g.EvictedBy
	}
	if g.Evictions > 0 && g.Recomputes > 0 {
		note += "; recomputing took " + diagnosis.Duration(g.RecomputeTime)
	}
	const margin = 4
	return diagnosis.WrapAt(screenWidth-margin, note, "")
}

func (list PersistentRDDs) summary() string {
	var bytes int64
	dead := 0
	for _, p := range list {
		if bytes += p.MemoryBytes + p.DiskBytes; p.Dead {
			dead++
		}
	}
	summary := fmt.Sprintf("%d persisted, %s", len(list), diagnosis.Size(bytes))
	if len(list) == 0 {
		summary = "Nothing is persisted"
	} else if list.unsized() {
		summary = fmt.Sprintf("%d persisted, of sizes that were not logged", len(list))
	}
	if dead > 0 && list[0].Logged {
		summary += fmt.Sprintf(" (%d never read again)", dead)
	} else if dead > 0 {
		summary += fmt.Sprintf(" (%d dead: sc.UnpersistDead())", dead)
	}
	if all := list[:cap(list)]; len(all) > len(list) && all[len(all)-1].storage != nil {
		s := all[len(all)-1].storage
		summary += fmt.Sprintf("; shuffle output %s, checkpoints %s", diagnosis.Size(s.ShuffleBytes), diagnosis.Size(s.CheckpointBytes))
	}
	return summary
}
