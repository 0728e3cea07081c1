package diagnose

import (
	"bytes"
	"strings"
)

// A margin is what a wrapper puts before each line: a time, a job's name, Terraform's bar.
// It is learned from the lines that Ansible's markers lead, so that no wrapper has to be known.
type margin []byte

// strip takes the margin off a line that has it. Any digit stands for any other.
func (m margin) strip(line []byte) []byte {
	if len(line) < len(m) {
		return line
	}
	for i, c := range m {
		if line[i] != c && (!isDigit(c) || !isDigit(line[i])) {
			return line
		}
	}
	return line[len(m):]
}

// unwrap returns text as one line, with single spaces.
func (m margin) unwrap(text []byte) string {
	var out strings.Builder
	out.Grow(len(text))
	isFirst := true
	for line := range bytes.Lines(text) {
		if !isFirst {
			line = m.strip(line)
		}
		isFirst = false
		for word := range bytes.FieldsSeq(line) {
			if string(word) == "│" || string(word) == "╵" {
				continue
			}
			if out.Len() > 0 {
				out.WriteByte(' ')
			}
			out.Write(word)
		}
	}
	return out.String()
}

// An excerpt keeps the start and the end of a text, which is where programs say what went wrong.
type excerpt struct{ head, tail []byte }

const excerptHalf = 4 << 10

func (e *excerpt) add(text []byte) {
	room := min(len(text), excerptHalf-len(e.head))
	e.head, text = append(e.head, text[:room]...), text[room:]
	e.tail = append(e.tail, text[max(0, len(text)-excerptHalf):]...)
	if len(e.tail) > 2*excerptHalf {
		e.tail = e.tail[:copy(e.tail, e.tail[len(e.tail)-excerptHalf:])]
	}
}

func (e *excerpt) bytes() []byte { return append(e.head[:len(e.head):len(e.head)], e.tail...) }

func (e *excerpt) trimSuffix(suffix string) {
	if len(e.tail) == 0 {
		e.head = bytes.TrimSuffix(e.head, []byte(suffix))
	}
	e.tail = bytes.TrimSuffix(e.tail, []byte(suffix))
}

func (e *excerpt) reset() { e.head, e.tail = e.head[:0], e.tail[:0] }
