package pod

import (
	"slices"
	"strings"

	"dynctl/providers"
)

// explainFlags gives a term for each changed flag, if flags tell the whole
// change, and otherwise nothing.
func explainFlags(before, after any) []providers.Term {
	old, okOld := parseCommandLine(before)
	next, okNext := parseCommandLine(after)
	if !okOld || !okNext || !slices.Equal(old.others, next.others) {
		return nil
	}
	return differences("", old.values(), next.values())
}

type commandLine struct {
	// flags holds the words after each flag; true stands for a bare one.
	flags map[string][]any
	// others holds the words that belong to no flag.
	others []string
}

func (c commandLine) values() providers.Body {
	out := make(providers.Body, len(c.flags))
	for flag, words := range c.flags {
		if out[flag] = words; len(words) == 1 {
			out[flag] = words[0]
		}
	}
	return out
}

func parseCommandLine(value any) (commandLine, bool) {
	list, isList := value.([]any)
	var words []string
	for i, item := range list {
		text, ok := item.(string)
		if !ok {
			return commandLine{}, false
		}
		// A lone argument, or the one after -c, is a shell's script.
		if len(list) == 1 || i > 0 && (list[i-1] == "-c" || list[i-1] == "-lc") {
			words = append(words, shellWords(text)...)
		} else {
			words = append(words, text)
		}
	}
	c, flag, bare := commandLine{flags: map[string][]any{}}, "", false
	for _, word := range words {
		switch {
		case word == "-m" || len(word) > 2 && strings.HasPrefix(word, "--"):
			name, given, hasValue := strings.Cut(word, "=")
			if flag, bare = name, !hasValue; bare {
				c.flags[flag] = append(c.flags[flag], true)
			} else {
				c.flags[flag] = append(c.flags[flag], given)
			}
		case flag == "" || slices.Contains([]string{"\n", "&&", "||", ";", "|", "&", "--"}, word):
			flag, c.others = "", append(c.others, word)
		case bare:
			bare, c.flags[flag][len(c.flags[flag])-1] = false, word
		default:
			c.flags[flag] = append(c.flags[flag], word)
		}
	}
	return c, isList || value == nil
}

// shellWords splits a script at blanks outside quotes. Quotes stay, since they
// carry meaning, and the end of a line is a word.
func shellWords(script string) []string {
	var words []string
	var word []byte
	var quote byte
	end := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), word[:0]
		}
	}
	for i := 0; i < len(script); i++ {
		switch c := script[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(script):
			if i++; script[i] != '\n' {
				word = append(word, c, script[i])
			}
		case quote != 0:
			if word = append(word, c); c == quote {
				quote = 0
			}
		case c == '\n':
			end()
			words = append(words, "\n")
		case c == ' ' || c == '\t':
			end()
		default:
			if word = append(word, c); c == '"' || c == '\'' {
				quote = c
			}
		}
	}
	end()
	return words
}
