package diagnose

import (
	"bytes"
	"slices"
	"strings"
)

// errorInYAML keeps the members of a result that say what went wrong. It goes by indents and
// parses nothing, since the text may be folded or cut. If it finds none, it keeps everything.
func errorInYAML(result []byte, m margin) []byte {
	var kept []byte
	keyIndent, keep := -1, false
	for line := range bytes.Lines(result) {
		line = m.strip(line)
		text := bytes.TrimLeft(line, " ")
		indent := len(line) - len(text)
		if key, value, isKey := strings.Cut(string(text), ":"); isKey && indent > 0 && (keyIndent < 0 || indent == keyIndent) && !strings.ContainsAny(key, " '\"") {
			keyIndent, keep = indent, slices.Contains(errorKeys, key) || key == "failed_modules"
			text = []byte(strings.TrimLeft(value, " |>-"))
		}
		if keep {
			kept = append(append(kept, ' '), text...)
		}
	}
	if kept == nil {
		return result
	}
	return kept
}
