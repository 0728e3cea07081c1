package diagnose

import (
	"bytes"
	"strconv"
	"strings"
)

// An object reads JSON as it streams by. Unlike encoding/json it holds no more than an
// excerpt of any value, and it bears margins, folded lines and a missing end.
type object struct {
	// visit, if set, gets each string, number and truth value with the keys that lead to it. Lists add no key.
	visit func(path []string, value []byte)
	// leave, if set, is told when the object at path ends.
	leave func(path []string)

	depth             int
	path              []string // the key that is being read, at each depth
	token             excerpt
	inString, escaped bool
	isFresh           bool // token is a string that may turn out to be a key
	isValue           bool // a colon has come, and a bare word would be its value
}

const maxDepth = 64

// feed returns how much of text belongs to the object, and whether that is its end.
func (o *object) feed(text []byte) (used int, closed bool) {
	for used < len(text) {
		if o.inString {
			used += o.feedString(text[used:])
			continue
		}
		c := text[used]
		used++
		switch c {
		case '"':
			o.flush()
			o.inString = true
		case ':':
			if o.isFresh && o.depth > 0 && o.depth <= len(o.path) {
				o.path[o.depth-1] = string(o.token.head[:min(len(o.token.head), 255)])
				o.token.reset()
				o.isFresh, o.isValue = false, true
			}
		case '{':
			o.flush()
			if o.depth++; o.visit != nil && o.depth <= maxDepth {
				o.path = append(o.path, "")
			}
		case '}':
			o.flush()
			o.depth--
			if o.path = o.path[:max(0, min(o.depth, len(o.path)))]; o.leave != nil {
				o.leave(o.path)
			}
			if o.depth <= 0 {
				return used, true
			}
		case ',', '[', ']', '\n':
			o.flush()
		case ' ', '\r':
		default:
			if o.isValue {
				o.token.add(text[used-1 : used])
			}
		}
	}
	return used, false
}

func (o *object) feedString(text []byte) (used int) {
	for used < len(text) && (o.escaped || text[used] != '"') {
		o.escaped = !o.escaped && text[used] == '\\'
		used++
	}
	if o.visit != nil {
		o.token.add(text[:used])
	}
	if used == len(text) {
		return used
	}
	o.inString, o.isFresh = false, o.visit != nil
	return used + 1
}

func (o *object) flush() {
	if len(o.token.head) > 0 {
		o.visit(o.path, o.token.bytes())
		o.token.reset()
	}
	o.isFresh, o.isValue = false, false
}

// unescape keeps real line breaks, which are a wrapper's, and makes the string's own into spaces.
func unescape(value []byte) []byte {
	if bytes.IndexByte(value, '\\') < 0 {
		return value
	}
	plain := make([]byte, 0, len(value))
	for text := string(value); text != ""; {
		c, _, rest, err := strconv.UnquoteChar(text, '"')
		switch {
		case err != nil || text[0] != '\\':
			plain, text = append(plain, text[0]), text[1:]
		case strings.ContainsRune("\n\r\t", c):
			plain, text = append(plain, ' '), rest
		default:
			plain, text = append(plain, string(c)...), rest
		}
	}
	return plain
}
