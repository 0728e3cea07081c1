package textfile

import "strings"

// Clip returns valid UTF-8 of about limit bytes at most, which keeps nothing of a longer text in memory.
func Clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.Clone(text)
}
