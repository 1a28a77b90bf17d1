package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// explain puts a group into words. The evidence is that of its first member.
func explain(g *group, variables map[int]string) Finding {
	members := slices.SortedFunc(slices.Values(g.members), func(a, b *claim) int { return a.id - b.id })
	f := Finding{Kind: g.kind, Site: g.mark.Resolve(), Source: g.mark.Source(), Count: g.count, Time: g.time, Bytes: g.bytes, Serious: g.serious()}
	for _, c := range members {
		f.IDs = append(f.IDs, c.id)
	}
	w := wording{group: g, first: members[0], variables: variables, subject: members[0].in(variables), was: "was", is: "is", it: "it"}
	if g.count > 1 {
		w.subject, w.was, w.is, w.it = fmt.Sprintf("%s and %d more", w.subject, g.count-1), "were", "are", "them"
	}
	f.Message, f.Evidence, f.Fix = wordings[g.kind](w)
	return f
}

type wording struct {
	*group
	first                *claim
	variables            map[int]string
	subject, was, is, it string
}

var wordings = map[Kind]func(wording) (message, evidence, fix string){
	DifferentRows: wording.differentRows, MissingUnpersist: wording.missingUnpersist,
	PrematureUnpersist: wording.prematureUnpersist, LaggingPersist: wording.laggingPersist,
	EvictionThrash: wording.evictionThrash, MissingPersist: wording.missingPersist,
	UnnecessaryPersist: wording.unnecessaryPersist, LaggingUnpersist: wording.laggingUnpersist,
	EmptyUnpersist: wording.emptyUnpersist,
}

func (w wording) action() string { return fmt.Sprintf("%s at %s", w.first.action, w.first.other) }

func (w wording) redone() string { return Plural(w.partitions, "partition") + " computed again" }

func (w wording) children() string {
	var names []string
	for _, child := range w.first.children {
		names = append(names, child.in(w.variables))
	}
	return strings.Join(names, ", ")
}

func (w wording) differentRows() (message, evidence, fix string) {
	return w.subject + " gave different rows when computed again",
		fmt.Sprintf("In %s, partition %d had other rows than before, or another order. No input of it was seen to differ.",
			w.action(), w.first.partition),
		"Make the function repeatable (seed it, sort map keys), or Checkpoint its result before the first use."
}

func (w wording) missingUnpersist() (message, evidence, fix string) {
	message = fmt.Sprintf("%s %s still persisted (%s), but can never be read again", w.subject, w.is, Size(w.bytes))
	evidence = fmt.Sprintf("No variable or live model holds %s, and nothing that is held would read %[1]s.", w.it)
	fix = fmt.Sprintf("Call Unpersist after the last use; sc.UnpersistDead() frees %s now.", w.it)
	if w.first.owner != "" {
		evidence += fmt.Sprintf(" The owner was a %s, which is gone.", w.first.owner)
		fix = fmt.Sprintf("Call the model's Unpersist before dropping it; sc.UnpersistDead() frees %s now.", w.it)
	} else if w.site.Library != "" {
		evidence += fmt.Sprintf(" The call at %s has finished with %s.", w.mark.Resolve().User, w.it)
	}
	if i := slices.IndexFunc(w.members, func(c *claim) bool { return c.missedBy != nil }); i >= 0 {
		m := w.members[i].missedBy
		evidence += fmt.Sprintf(" The Unpersist at %s missed %s: it was called on a descendant that was never persisted, %s.",
			m.site, w.it, m.target.in(w.variables))
		fix = fmt.Sprintf("Make the Unpersist at %s release what was persisted; sc.UnpersistDead() frees %s now.", m.site, w.it)
	}
	return message, evidence, fix
}

func (w wording) prematureUnpersist() (message, evidence, fix string) {
	message, fix = fmt.Sprintf("%s %s released and then needed again", w.subject, w.was), "Move the Unpersist after the last use."
	if len(w.first.children) > 0 {
		message = fmt.Sprintf("%s %s released before computing %s", w.subject, w.was, w.children())
		fix = "Run an action on the children first, and then Unpersist."
	}
	if w.first.partitions == 0 {
		return message, "The children are persisted but not computed, so their first action will compute the parent again.", fix
	}
	return message, fmt.Sprintf("%s after the release, as in %s.", w.redone(), w.action()), fix
}

func (w wording) laggingPersist() (message, evidence, fix string) {
	return fmt.Sprintf("%s %s persisted only after an action had computed %s", w.subject, w.was, w.it),
		fmt.Sprintf("%s to fill the cache, first in %s.", w.redone(), w.action()),
		"Move the Persist before the first action."
}

func (w wording) evictionThrash() (message, evidence, fix string) {
	cause := "for lack of room"
	if w.first.evictor != nil {
		cause = "by " + w.first.evictor.String()
	}
	return fmt.Sprintf("%s %s evicted %s, and computed again", w.subject, w.was, cause),
		w.redone() + " because the memory budget could not keep them.",
		"Release what is no longer needed, persist at MemoryAndDisk, or raise the memory budget."
}

func (w wording) missingPersist() (message, evidence, fix string) {
	evidence = fmt.Sprintf("%s, first in %s.", w.redone(), w.action())
	if w.bytes > 0 { // An event log has no size for what was never cached.
		evidence += fmt.Sprintf(" A cache would take about %s.", Size(w.bytes))
	}
	return fmt.Sprintf("%s %s computed more than once", w.subject, w.was), evidence,
		"Call Cache or Persist before the first action, and Unpersist after the last."
}

func (w wording) unnecessaryPersist() (message, evidence, fix string) {
	message = fmt.Sprintf("%s %s persisted but never read from the cache", w.subject, w.was)
	evidence = fmt.Sprintf("Released at %s with %s cached and no hit.", w.first.other, Plural(w.partitions, "partition"))
	if len(w.first.children) > 0 {
		return message, fmt.Sprintf("%s That was before computing %s.", evidence, w.children()),
			"Run an action on the children before the Unpersist, or remove the Persist."
	}
	return message, evidence, "Remove the Persist and the Unpersist."
}

func (w wording) laggingUnpersist() (message, evidence, fix string) {
	evidence = "After the last hit, " + w.action() + " ran without " + w.it + "."
	if n := int(w.first.evictions); n > 0 {
		evidence = fmt.Sprintf("After the last hit, other data sets lost %s to eviction.", Plural(n, "partition"))
	}
	return fmt.Sprintf("%s %s kept after the last use", w.subject, w.was), evidence, "Move the Unpersist up, to just after the last use."
}

func (w wording) emptyUnpersist() (message, evidence, fix string) {
	message = fmt.Sprintf("Unpersist freed nothing: %s %s never persisted", w.subject, w.was)
	if len(w.first.children) > 0 {
		return message, fmt.Sprintf("The ancestor %s was persisted, and stayed so.", w.children()),
			"Keep the data set that Persist was called on, and Unpersist that one."
	}
	return message, "There was no cache to release.", "Remove the Unpersist, or call it on the data set that was persisted."
}

// Plural returns "1 thing" or "2 things".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Size spells bytes in decimal units, as tables do.
func Size(bytes int64) string {
	const units = "kMGTPE"
	if bytes < 1000 {
		return fmt.Sprintf("%d B", bytes)
	}
	n, unit := float64(bytes)/1000, 0
	for ; n >= 999.95; unit++ {
		n /= 1000
	}
	return fmt.Sprintf("%.1f %cB", n, units[unit])
}

// Duration spells a time to about three figures.
func Duration(d time.Duration) string {
	step := time.Duration(1)
	for d/step >= 1000 {
		step *= 10
	}
	return d.Round(step).String()
}

// Quote returns an indented line that shows a site's source, or "" if there is none.
func Quote(source string) string {
	const longest = 74
	if source == "" {
		return ""
	}
	if runes := []rune(source); len(runes) > longest {
		source = string(runes[:longest-1]) + "…"
	}
	return "    | " + source + "\n"
}

// Wrap fits a line of a finding in 80 columns, which is less than a notebook has: that would break a longer line
// again, and anywhere.
func Wrap(line, indent string) string { return WrapAt(80, line, indent) }

// WrapAt breaks a line between words, and indents the rest.
func WrapAt(most int, line, indent string) string {
	var out strings.Builder
	width := 0
	for i, word := range strings.Split(line, " ") {
		n := utf8.RuneCountInString(word)
		if i > 0 && width+1+n > most && width > len(indent) {
			out.WriteString("\n" + indent)
			width = len(indent)
		} else if i > 0 {
			out.WriteByte(' ')
			width++
		}
		out.WriteString(word)
		width += n
	}
	return out.String()
}
