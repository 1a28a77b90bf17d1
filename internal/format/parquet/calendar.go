package parquet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/format"
)

// calendar is how a writer counts time.
type calendar uint8

const (
	gregorian calendar = iota
	// duckDB is Gregorian, with the largest numbers for infinity.
	duckDB
	// hybrid is that of Spark 2 and of later versions in their LEGACY mode, which is Julian before October 1582.
	hybrid
	// hybridZoned is hybrid in a zone other than UTC, whose offset before 1900 was also another than it is now taken for.
	hybridZoned
)

var utcNames = []string{"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"}

func calendarOf(c *column, notes map[string]string, writer string) calendar {
	if strings.HasPrefix(writer, "DuckDB") {
		return duckDB
	}
	key, since := "org.apache.spark.legacyDateTime", "3.0"
	if c.physical == format.Int96 {
		key, since = "org.apache.spark.legacyINT96", "3.1"
	}
	_, legacy := notes[key]
	if version, stated := notes["org.apache.spark.version"]; stated {
		legacy = legacy || strings.Index(version, ".") == 1 && version < since
	} else if notes[sparkSchemaKey] != "" && strings.HasPrefix(writer, "parquet-mr") {
		legacy = true // Spark has stated its version since 2.4.
	}
	switch {
	case !legacy:
		return gregorian
	case c.unit == day || slices.Contains(utcNames, notes["org.apache.spark.timeZone"]):
		return hybrid
	}
	return hybridZoned
}

// These are in seconds from 1970.
const (
	gregorianStart = -141427 * secondsPerDay // 15 October 1582.
	zonesAgree     = -25567 * secondsPerDay  // 1 January 1900.
)

// correct returns the time that has the date and the clock which the writer was given.
func (c calendar) correct(t time.Time) (time.Time, error) {
	switch {
	case c == hybridZoned && t.Unix() < zonesAgree:
		return t, fmt.Errorf("a time of about %d is in the legacy calendar and a local zone, which only Spark can undo: "+
			"have it write the file again in the CORRECTED rebase mode", t.Year())
	case c != hybrid || t.Unix() >= gregorianStart:
		return t, nil
	}
	// Julian years repeat in fours, as Gregorian ones do from 1 March 1904. Julian 1 March 1904 is Gregorian 14 March.
	const cycle = (4*365 + 1) * secondsPerDay
	since := t.Unix() - time.Date(1904, 3, 14, 0, 0, 0, 0, time.UTC).Unix()
	cycles := (since - cycle + 1) / cycle
	like := time.Date(1904, 3, 1, 0, 0, int(since-cycles*cycle), 0, time.UTC)
	return time.Date(like.Year()+4*int(cycles), like.Month(), like.Day(), like.Hour(), like.Minute(), like.Second(), t.Nanosecond(), time.UTC), nil
}
