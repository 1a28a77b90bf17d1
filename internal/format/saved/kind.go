package saved

import (
	"path"
	"regexp"

	"github.com/sluice/sluice/internal/format/files"
)

// kind tells the folders that a save may replace from all others. Its patterns match slash-separated paths within the
// folder, with the files that Hadoop and the Finder add.
type kind struct {
	noun           string
	success        string // The empty file that says that the folder is complete.
	folders, files *regexp.Regexp
	mark           *regexp.Regexp // One file must match.
}

var dataSet = kind{
	noun:    "data set",
	success: "_SUCCESS",
	folders: regexp.MustCompile(`^$`), // None.
	files:   regexp.MustCompile(`^(\.?(part-\d{5,}(\.rows)?|_SUCCESS|_MANIFEST\.json)(\.crc)?|\.DS_Store)$`),
	mark:    regexp.MustCompile(`^(_SUCCESS|_MANIFEST\.json)$`),
}

var model = kind{
	noun:    "model",
	success: "metadata/_SUCCESS",
	folders: regexp.MustCompile(`^(metadata|data|(user|item)Factors|rated|words|oldModel(/metadata|/data(/globalTopicTotals|/topicCounts|/tokenCounts)?)?)$`),
	files:   regexp.MustCompile(`(/\.?(part-\d{5,}[^/]*|(_SUCCESS|_COMPLETE)(\.crc)?)|(^|/)\.DS_Store)$`),
	mark:    regexp.MustCompile(`^metadata/`),
}

// inspect returns the first entry of a folder that no save wrote, if any, and whether the folder has the kind's mark.
func (k kind) inspect(folder string) (foreign string, marked bool, _ error) {
	for todo := []string{""}; len(todo) > 0; todo = todo[1:] {
		entries, err := files.ReadDir(files.Join(folder, todo[0]))
		if err != nil {
			return "", false, err
		}
		for _, entry := range entries {
			switch name := path.Join(todo[0], entry.Name()); {
			case entry.IsDir() && k.folders.MatchString(name):
				todo = append(todo, name)
			case entry.Type().IsRegular() && k.files.MatchString(name):
				marked = marked || k.mark.MatchString(name)
			default:
				return name, marked, nil
			}
		}
	}
	return "", marked, nil
}
