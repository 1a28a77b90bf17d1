package replay

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/dataflow/site"
)

// unknownLine is the user's part of a site where the log has none, as for most DataFrame actions in PySpark.
const unknownLine = "an unlogged line"

// A call is a method of Spark's, and where it was called.
type call struct {
	method string
	site.Site
}

func (c call) mark() site.Mark {
	if c.Site == (site.Site{}) {
		return site.Known(site.Site{User: unknownLine})
	}
	return site.Known(c.Site)
}

// calls reads call sites. That of an RDD has only a file's name, so it learns from stacks whose each file is.
type calls struct{ ofUser map[string]bool }

var (
	// plumbing has the files that Spark takes for the user's when it is called from another language or thread.
	plumbing = regexp.MustCompile(`^(\w*MethodAccessor\w*\.java|DirectMethodHandle\w*\.java|Method\.java|(PythonRDD|SerDeUtil|RRDD|` +
		`RBackendHandler|SQLExecution)\.scala|(CompletableFuture|FutureTask|ThreadPoolExecutor|ForkJoinTask|Thread)\.java|<unknown>)$`)
	// graphX has the files whose RDDs appear after the call that made them has returned, and so may be in no stack.
	graphX = regexp.MustCompile(`^((Edge|Vertex)RDD(Impl)?|Graph(Impl|Ops|Loader)|ReplicatedVertexView|Pregel)\.scala$`)

	libraryFrame = regexp.MustCompile(`^org\.apache\.spark\.(ml|mllib|graphx)\.`)
	systemFrame  = regexp.MustCompile(`^(org\.apache\.spark|org\.sparkproject|scala|java|javax|jdk|sun|py4j|io\.grpc)\.`)

	place = regexp.MustCompile(`^(.*[/\\])?(.+):(\d+)$`)
	frame = regexp.MustCompile(`^(?:\S*/)?([^\s(/]+)\(([^():]+):(\d+)\)$`)
)

// split parses "map at /jobs/a.py:12". It gives no file unless the line is one of somebody's program.
func split(short string) (method, file, line string) {
	method, where, _ := strings.Cut(tidy(short), " at ")
	m := place.FindStringSubmatch(where)
	if m == nil || m[3] == "0" || plumbing.MatchString(m[2]) {
		return method, "", ""
	}
	return method, m[2], m[2] + ":" + m[3]
}

// ofStack parses a call site in its short and long forms.
func (c calls) ofStack(short, stack string) call {
	method, file, line := split(short)
	var user, library string
	for i, text := range strings.Split(stack, "\n") {
		m := frame.FindStringSubmatch(strings.TrimSpace(text))
		if m == nil || plumbing.MatchString(m[2]) {
			continue
		}
		if libraryFrame.MatchString(m[1]) {
			if _, known := c.ofUser[m[2]]; !known {
				c.ofUser[m[2]] = false
			}
			if i > 0 { // The first frame is the method that was called.
				library = cmp.Or(library, tidy(m[2]+":"+m[3]))
			}
		} else if !systemFrame.MatchString(m[1]) || strings.HasPrefix(m[1], "org.apache.spark.examples.") {
			c.ofUser[m[2]], user = true, tidy(m[2]+":"+m[3])
			break
		}
	}
	if library == "" || strings.HasSuffix(file, ".py") { // Python's line is only in the short form.
		user = line
	}
	return call{method, site.Site{User: user, Library: library}}
}

// ofQuery uses a description only if it is the call site. One of the user's own may be anything, such as SQL.
func (c calls) ofQuery(description, stack string) call {
	if method, _, _ := split(description); !strings.Contains(description, " at ") || strings.Contains(method, " ") {
		description = "query"
		if frames := strings.SplitN(stack, "\n", 3); len(frames) > 1 {
			if called, caller := frame.FindStringSubmatch(frames[0]), frame.FindStringSubmatch(frames[1]); called != nil && caller != nil {
				description = called[1][strings.LastIndexByte(called[1], '.')+1:] + " at " + caller[2] + ":" + caller[3]
			}
		}
	}
	return c.ofStack(description, stack)
}

// ofRDD says where an RDD was made. If the log does not, it is not exact, and has the site of a stage that needs it.
func (c calls) ofRDD(short string, stage call) (made call, exact bool) {
	method, file, line := split(short)
	users, known := c.ofUser[file]
	switch {
	case file == "":
		return call{method, stage.Site}, false
	case !users && !strings.HasSuffix(file, ".py") && (known || stage.Library != "" || graphX.MatchString(file)):
		return call{method, site.Site{User: stage.User, Library: line}}, true
	}
	return call{method, site.Site{User: line}}, true
}

var credentials = regexp.MustCompile(`(?i)(://)[^/\s]*:[^@\s]*(@)|((?:password|pwd|secret|token|sig|signature|credential|access_?key)\w*=)[^&;,\s)\]]+`)

// tidy makes anybody's text one short line, with no terminal codes and no password that is part of an address.
func tidy(text string) string {
	const read, longest = 2048, 200
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), read)]), " "))
	text = string(slices.DeleteFunc(runes, func(r rune) bool { return !unicode.IsGraphic(r) }))
	if strings.ContainsAny(text, "@=") {
		text = credentials.ReplaceAllString(text, "$1$3***$2")
	}
	return clip(text, longest)
}

func clip(text string, length int) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return text
}
