package shell

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Lookup returns the words that a Go name stands for, with any fields selected from it. The name is left as it is
// written if known is false.
type Lookup func(path []string) (words []string, known bool, err error)

const name = `[\pL_][\pL\pN_]*`

// reference matches $$name and {{name}}, which are escapes, and ${name}, $name and {name.field}.
var reference = regexp.MustCompile(`^(?:\$\$(` + name + `)|\{\{(` + name + `)\}\}|\$\{(` + name + `)\}|\$(` + name + `)|\{(` + name + `(?:\.` + name + `)*)\})`)

// Names returns the Go names that a line may refer to.
func Names(line string) (names []string) {
	_, _ = Expand(line, func(path []string) ([]string, bool, error) {
		names = append(names, path[0])
		return nil, false, nil
	})
	return names
}

// Expand returns the command for a line in which Go's values stand as words. They travel in the environment, so that
// none is ever read as part of the command.
func Expand(line string, lookup Lookup) (c Command, err error) {
	c.Line, err = replace(line, true, lookup, func(word string, quote byte) (string, error) {
		variable := fmt.Sprint("SLUICE_WORD_", len(c.Env)+1)
		c.Env = append(c.Env, variable+"="+word)
		return refer(variable, word, quote)
	})
	return c, err
}

// ExpandText is Expand for the argument of a magic, which no shell reads. So it also expands the environment's
// variables that are set.
func ExpandText(text string, lookup Lookup) (string, error) {
	return replace(text, false, lookup, func(word string, _ byte) (string, error) { return word, nil })
}

func replace(line string, forShell bool, lookup Lookup, spell func(word string, quote byte) (string, error)) (string, error) {
	var out strings.Builder
	var quote byte
	for at := 0; at < len(line); {
		text, n := line[at:at+1], 1
		switch c := line[at]; {
		case forShell && escapes && c == '\\' && quote != '\'':
			n = min(2, len(line)-at)
			text = line[at : at+n]
		case forShell && strings.IndexByte(quotes, c) >= 0 && (quote == 0 || quote == c):
			quote ^= c
		case c == '{', c == '$' && quote != '\'':
			m := reference.FindStringSubmatch(line[at:])
			if m == nil {
				if strings.HasPrefix(line[at:], "${") { // The shell's own, whose brace begins no reference.
					text, n = "${", 2
				}
				break
			}
			var err error
			n = len(m[0])
			if text, err = substitute(m, line[at+n:], lookup, func(word string) (string, error) { return spell(word, quote) }); err != nil {
				return "", err
			}
			if value, set := os.LookupEnv(m[3] + m[4]); set && !forShell && text == m[0] {
				text = value
			}
		}
		out.WriteString(text)
		at += n
	}
	return out.String(), nil
}

// substitute returns what takes the place of a reference.
func substitute(m []string, following string, lookup Lookup, spell func(string) (string, error)) (string, error) {
	written := strings.Join(m[1:], "")
	words, known, err := lookup(strings.Split(written, "."))
	switch {
	case !known:
		return m[0], nil
	case m[1] != "":
		return "$" + written, nil
	case m[2] != "":
		return "{" + written + "}", nil
	case err != nil:
		return "", err
	case strings.Join(words, "") == "" && strings.HasPrefix(strings.TrimLeft(following, `"'`), "/"):
		return "", fmt.Errorf("%s is empty, so the path after it would start at the root", written)
	}
	for i, word := range words {
		if strings.Contains(word, "\x00") {
			return "", fmt.Errorf("%s has a zero byte, which no command can take", written)
		}
		if words[i], err = spell(word); err != nil {
			return "", fmt.Errorf("%s %w", written, err)
		}
	}
	return strings.Join(words, " "), nil
}
