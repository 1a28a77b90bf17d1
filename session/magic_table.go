package session

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"strings"

	"github.com/sluice/sluice/session/internal/schema"
	"github.com/sluice/sluice/session/internal/script"
)

// Schema returns the Go that declares a struct for the rows of a CSV, JSON Lines or Parquet file, folder or pattern,
// with a comment on how to read them. It is what "sluice schema" prints, and takes the options of %table.
func Schema(ctx context.Context, path string, options ...string) (string, error) {
	parsed, err := schema.ParseOptions(strings.Join(options, " "))
	if err != nil {
		return "", err
	}
	table, err := schema.Infer(ctx, path, parsed)
	if err != nil {
		return "", err
	}
	row := schema.TypeName(schema.NameOf(path))
	declaration, err := table.Declaration(row)
	return fmt.Sprintf("%s\n\n// rows := %s\n", declaration, table.Call(row)), err
}

func tableMagic() magic {
	return magic{
		usage: "%table name path [option...]", summary: "Declare a data set, and its row type, from a file.",
		details: "The path is a CSV, JSON Lines or Parquet file, folder or pattern. Types are inferred from the first 8 MB of text, " +
			"or with AllRows from all of it. The other options are those of engine.ReadCSV, such as NoHeader.",
		run: declareTable, divides: true,
		validate: func(argument string) error {
			_, _, _, err := tableArguments(argument)
			return err
		},
	}
}

var tableWords = regexp.MustCompile(`^(\S+)\s+("[^"]*"|'[^']*'|` + "`[^`]*`" + `|\S+)\s*(.*)$`)

func tableArguments(argument string) (name, path string, options schema.Options, err error) {
	words := tableWords.FindStringSubmatch(argument)
	if words == nil {
		return "", "", options, errors.New("needs a name and a path")
	} else if !token.IsIdentifier(words[1]) || words[1] == "_" || words[1] == "sc" || words[1] == "engine" {
		return "", "", options, fmt.Errorf("cannot name a data set %s", words[1])
	}
	if options, err = schema.ParseOptions(words[3]); err != nil {
		err = fmt.Errorf("takes one path, in quotes if it has spaces, and %w", err)
	}
	return words[1], words[2], options, err
}

const shownRows = 5

func declareTable(ctx context.Context, r *cellRun, d script.Directive) error {
	name, path, options, _ := tableArguments(d.Argument)
	path, err := r.expandPath(path)
	if err != nil {
		return err
	}
	table, err := schema.Infer(ctx, path, options)
	if err != nil {
		return err
	}
	row := schema.TypeName(name)
	code, err := table.Declaration(row)
	if err != nil {
		return err
	}
	code += fmt.Sprintf("\n%s := %s\n", name, table.Call(row))
	fmt.Print(code)
	code += fmt.Sprintf("%s.Take(%d)\n", name, shownRows)
	err = r.runFileCell("run", "%table "+name, code, code)
	r.showResult()
	return err
}
