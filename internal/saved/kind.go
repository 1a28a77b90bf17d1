package saved

import (
	"io/fs"
	"os"
	"regexp"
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
	folders: regexp.MustCompile(`^\.$`),
	files:   regexp.MustCompile(`^(\.?(part-\d{5,}(\.rows)?|_SUCCESS)(\.crc)?|_MANIFEST\.json|\.DS_Store)$`),
	mark:    regexp.MustCompile(`^(_SUCCESS|_MANIFEST\.json)$`),
}

var model = kind{
	noun:    "model",
	success: "metadata/_SUCCESS",
	folders: regexp.MustCompile(`^(\.|metadata|data|(user|item)Factors|rated|words|oldModel(/metadata|/data(/globalTopicTotals|/topicCounts|/tokenCounts)?)?)$`),
	files:   regexp.MustCompile(`(/\.?(part-\d{5,}[^/]*|_SUCCESS(\.crc)?|_COMPLETE)|(^|/)\.DS_Store)$`),
	mark:    regexp.MustCompile(`^metadata/`),
}

// inspect returns the first entry of a folder that no save wrote, if any, and whether the folder has the kind's mark.
func (k kind) inspect(folder string) (foreign string, marked bool, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && k.folders.MatchString(path):
		case entry.Type().IsRegular() && k.files.MatchString(path):
			marked = marked || k.mark.MatchString(path)
		default:
			foreign = path
			return fs.SkipAll
		}
		return nil
	})
	return foreign, marked, err
}
