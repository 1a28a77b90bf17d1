package saved

import (
	"path"
	"regexp"
	"strings"

	"github.com/sluice/sluice/internal/format/files"
)

// kind tells the folders that a save may replace from all others. Its patterns match slash-separated paths within the
// folder, with the files that Hadoop adds.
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
	files:   regexp.MustCompile(`^(\.?(part-\d{5,}(\.(rows|csv|jsonl|parquet))?|_SUCCESS|_MANIFEST\.json)(\.crc)?)$`),
	mark:    regexp.MustCompile(`^(_SUCCESS|_MANIFEST\.json)$`),
}

var model = kind{
	noun:    "model",
	success: "metadata/_SUCCESS",
	folders: regexp.MustCompile(`^(metadata|data|(user|item)(Factors|Counts)|itemNames|rated|words|oldModel(/metadata|/data(/globalTopicTotals|/topicCounts|/tokenCounts)?)?)$`),
	files:   regexp.MustCompile(`(/\.?(part-\d{5,}[^/]*|(_SUCCESS|_COMPLETE)(\.crc)?))$`),
	mark:    regexp.MustCompile(`^metadata/`),
}

// JupyterLab copies each file that is opened into a folder beside it, as NAME-checkpoint.EXT.
const checkpoints = ".ipynb_checkpoints"

// contents is what a folder holds, leaving out what JupyterLab and file managers add to one that they show.
type contents struct {
	foreign string // The first entry that no save wrote.
	saved   bool   // Whether any entry is one that a save writes.
	marked  bool
}

func (k kind) inspect(folder string) (c contents, _ error) {
	for todo := []string{""}; len(todo) > 0; todo = todo[1:] {
		dir := todo[0]
		entries, err := files.ReadDir(files.Join(folder, dir))
		if err != nil {
			return c, err
		}
		for _, entry := range entries {
			original := path.Join(path.Dir(dir), strings.Replace(entry.Name(), "-checkpoint", "", 1))
			switch name, regular := path.Join(dir, entry.Name()), entry.Type().IsRegular(); {
			case entry.IsDir() && (k.folders.MatchString(name) || entry.Name() == checkpoints):
				todo = append(todo, name)
			case regular && (files.Litter(entry.Name()) || path.Base(dir) == checkpoints && k.files.MatchString(original)):
			case regular && k.files.MatchString(name):
				c.saved, c.marked = true, c.marked || k.mark.MatchString(name)
			default:
				c.foreign = name
				return c, nil
			}
		}
	}
	return c, nil
}
