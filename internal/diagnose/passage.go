package diagnose

// A passage is the text that follows one marker.
type passage struct {
	kind        passageKind
	host        string
	delegate    string
	unreachable bool
	headerOpen  bool // its "=>" is yet to come
	isItem      bool // its header holds an item of a loop, which may be any text
	isYAML      bool
	text        excerpt
}

type passageKind int

const (
	opening passageKind = iota
	chatter
	success
	failed
	errorBlock
)

// begin ends the passage so far, and starts the next.
func (p *parser) begin(next passage) {
	switch last := &p.passage; last.kind {
	case opening:
		p.preamble = p.margin.unwrap(last.text.bytes())
	case errorBlock:
		p.source = p.margin.unwrap(last.text.bytes())
		p.loose = p.source
	case failed:
		if last.isYAML {
			last.takeYAML(p.margin)
		}
		p.loose = ""
		p.record(explain(evidence{
			host: last.host, delegate: last.delegate, task: p.task, message: p.margin.unwrap(last.text.bytes()),
			source: p.source, unreachable: last.unreachable, noFacts: p.clues.noFacts(),
		}))
	case chatter, success:
	}
	p.passage = next
}
