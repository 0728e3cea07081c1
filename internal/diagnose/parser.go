package diagnose

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// The log is read as one stream and cut at markers such as "TASK [", not at line
// breaks, since a paste may have lost those and a wrapper may have added more.
const (
	windowSize = 256 << 10
	lookAhead  = 2 << 10 // the longest marker, with its task or host name
	lookBehind = 300     // the longest margin
)

type parser struct {
	ledger

	behind  []byte // the end of the text since the last marker
	margin  margin
	passage passage
	object  *object // the JSON that is being read, if any

	task     string
	source   string // the last [ERROR] block, in which Ansible 2.19 and later quote the task
	loose    string // an error that belongs to no host, unless a failure follows
	outlived bool   // a recap came after the loose error, which so did not end the run
	preamble string // what came before any marker
	clues    clues
}

func newParser() *parser { return &parser{ledger: newLedger(), behind: []byte("\n")} }

func (p *parser) parse(log *bufio.Reader) error {
	for p.err == nil {
		window, err := log.Peek(windowSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		limit := len(window)
		if err == nil {
			limit -= lookAhead
		}
		at := 0
		for at < limit {
			at += p.step(window[at:], limit-at)
		}
		if err != nil {
			p.begin(passage{kind: chatter})
			break
		}
		_, _ = log.Discard(at)
	}
	return p.err
}

// step reads up to the next marker that starts before limit, acts on it, and returns how far it came.
func (p *parser) step(text []byte, limit int) int {
	if p.object != nil {
		return p.stepInObject(text, limit)
	}
	at, found := nextMarker(text, limit)
	p.pass(text[:at])
	if found == nil {
		return at
	}
	rest := text[at+len(found.text):]
	rest = rest[:min(len(rest), lookAhead-len(found.text))]

	lead, startsLine := p.lead()
	// The YAML callback indents a task's output, which may itself be that of an Ansible run.
	isQuoted := p.passage.isYAML && startsLine && bytes.HasPrefix(p.margin.strip(lead), []byte("  "))
	inItem := p.passage.kind == failed && p.passage.isItem && p.passage.headerOpen && found.leadsLine && !startsLine
	if !isQuoted && !inItem {
		if used, isMarker := found.read(p, rest); isMarker {
			if startsLine && found.leadsLine {
				p.margin = append(p.margin[:0], lead...)
			}
			p.behind = p.behind[:0]
			return at + len(found.text) + used
		}
	}
	p.pass(text[at : at+1])
	return at + 1
}

func (p *parser) stepInObject(text []byte, limit int) int {
	// A string holds no line break, so a marker at the start of a line ends an object that was cut off.
	line := limit
	if end := bytes.IndexByte(text[:limit], '\n'); end >= 0 {
		line = end + 1
	}
	used, closed := p.object.feed(text[:line])
	if closed {
		if p.object = nil; p.passage.kind != failed || !errorFollows(text[used:]) {
			p.begin(passage{kind: chatter})
		}
	} else if text[used-1] == '\n' {
		if _, found := nextMarker(p.margin.strip(text[used:]), 1); found != nil && found.leadsLine {
			p.object, p.behind = nil, append(p.behind[:0], '\n')
		}
	}
	return used
}

func (p *parser) pass(text []byte) {
	if kind := p.passage.kind; kind != chatter && kind != success {
		p.passage.text.add(text)
	}
	p.behind = append(p.behind, text[max(0, len(text)-lookBehind):]...)
	if extra := len(p.behind) - lookBehind; extra > 0 {
		p.behind = p.behind[:copy(p.behind, p.behind[extra:])]
	}
}

// lead returns what stands before this point on its line, if no other marker does.
func (p *parser) lead() (lead []byte, startsLine bool) {
	i := bytes.LastIndexByte(p.behind, '\n')
	return p.behind[i+1:], i >= 0
}
