package diagnose

import (
	"bytes"
	"strconv"
	"strings"
)

// What the parser does at each marker.

// bracketed returns the name after an opening bracket, which may hold brackets of its own.
func bracketed(rest []byte) (name []byte, closed bool) {
	depth := 1
	for i, c := range rest {
		switch c {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return rest[:i], true
			}
		}
	}
	name, _, closed = bytes.Cut(rest, []byte("]"))
	return name, closed
}

func (p *parser) readChatter([]byte) (int, bool) {
	p.begin(passage{kind: chatter})
	return 0, true
}

func (p *parser) readPlay(rest []byte) (int, bool) {
	p.begin(passage{kind: chatter})
	if p.startPlay() {
		p.clues = clues{is270: p.clues.is270, noInventory: p.clues.noInventory}
	}
	p.task, p.loose, p.clues.sawPlay = "", "", true
	return 0, len(rest) > 0
}

func (p *parser) readTask(rest []byte) (int, bool) {
	name, closed := bracketed(rest)
	if !closed {
		return 0, false
	}
	p.begin(passage{kind: chatter})
	p.task, p.source, p.loose = p.margin.unwrap(name), "", ""
	p.startTask()
	p.clues.task(p.task)
	return len(name) + 1, true
}

// hostIn reads "node1]" or "node1 -> delegate(address)]".
func (p *parser) hostIn(rest []byte) (host, delegate []byte, used int) {
	name, closed := bracketed(rest)
	host, delegate, _ = bytes.Cut(name, []byte(" ->"))
	if !closed || len(host) == 0 || len(host) > 255 || bytes.ContainsAny(host, " \n") {
		return nil, nil, 0
	}
	delegate, _, _ = bytes.Cut(delegate, []byte("("))
	return host, delegate, len(name) + 1
}

func (p *parser) readSuccess(rest []byte) (int, bool) {
	host, delegate, used := p.hostIn(rest)
	if host == nil {
		return 0, false
	}
	isItem := bytes.HasPrefix(rest[used:], []byte(" => (item="))
	p.begin(passage{kind: success, headerOpen: true, isItem: isItem})
	p.advance(host)
	if isItem && len(delegate) > 0 {
		p.clues.delegatedLoop(p.task, host)
	}
	return used, true
}

func (p *parser) readFailure(rest []byte) (int, bool) {
	host, delegate, used := p.hostIn(rest)
	header := rest[used:min(len(rest), used+80)]
	if host == nil || !bytes.ContainsAny(header, "=!") { // as in FAILED!, =>, or (item=
		return 0, false
	}
	p.begin(passage{
		kind: failed, host: string(host), delegate: p.margin.unwrap(delegate), headerOpen: true,
		isItem: bytes.HasPrefix(header, []byte(" (")), unreachable: bytes.Contains(header, []byte("UNREACHABLE!")),
	})
	return used, true
}

func (p *parser) lastWord() string {
	text := bytes.TrimRight(p.behind, " ")
	return string(text[bytes.LastIndexAny(text, " \t\n*")+1:])
}

// readArrow tells which callback wrote the result that follows.
func (p *parser) readArrow(rest []byte) (int, bool) {
	next := bytes.TrimLeft(rest, " \r\n│")
	inItem := p.passage.isItem && !bytes.HasSuffix(bytes.TrimRight(p.behind, " \n│"), []byte(")"))
	if !p.passage.headerOpen || inItem || bytes.HasPrefix(next, []byte("(item=")) {
		return 0, false
	}
	p.passage.headerOpen, p.passage.text = false, excerpt{}
	if !bytes.HasPrefix(next, []byte("{")) {
		p.passage.isYAML = true
		return 0, true
	}
	p.object = &object{}
	if p.passage.kind == failed {
		p.object.visit = p.passage.takeMember
	}
	return len(rest) - len(next), true
}

func (p *parser) readIgnoring([]byte) (int, bool) {
	p.begin(passage{kind: chatter})
	p.ignoreLast()
	return 0, true
}

func (p *parser) readError([]byte) (int, bool) {
	p.begin(passage{kind: errorBlock})
	p.outlived = false
	return 0, true
}

func (p *parser) readRecap([]byte) (int, bool) {
	p.begin(passage{kind: chatter})
	p.inRecap, p.outlived = true, true
	return 0, true
}

// readTotals takes one host's line of the recap, which a wrapper may have folded.
func (p *parser) readTotals(rest []byte) (int, bool) {
	host := p.lastWord()
	if !p.inRecap || host == "" {
		return 0, false
	}
	line, _, _ := strings.Cut(string(rest[:min(len(rest), 400)]), ": ok=")
	count := func(key string) int {
		_, after, _ := strings.Cut(line, key+"=")
		number, _ := strconv.Atoi(after[:len(after)-len(strings.TrimLeft(after, "0123456789"))])
		return number
	}
	// Before Ansible 2.8, which added rescued=, failed= counted rescued failures too.
	p.total(host, count("failed")+count("unreachable"), strings.Contains(line, "rescued="))
	return 0, true
}

func note(set func(*clues)) func(*parser, []byte) (int, bool) {
	return func(p *parser, _ []byte) (int, bool) {
		set(&p.clues)
		return 0, false
	}
}
