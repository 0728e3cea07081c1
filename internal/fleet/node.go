package fleet

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
	"unique"

	"nodeflight/checks"
	"nodeflight/internal/report"
)

// Detail is what a Report keeps of each node beyond its findings. Only so do 10,000 fit in 256 MB.
type Detail int

// The kinds of Detail.
const (
	FindingsOnly Detail = iota
	AllResults          // also the checks that passed
	AllFacts            // for WriteJSON
)

// A Node is what a Report keeps of one host.
type Node struct {
	*checks.Peer
	Verdict     checks.Verdict
	Threshold   checks.Status
	CollectedAt time.Time
	Results     checks.Results // none if it was not checked

	packed []byte // its record, compressed: 10,000 of them would take 200 MB as they are
}

// A record is a host in a fleet's JSON and in a saved folder: a node's report, with what only the controller knows.
type record struct {
	*report.Report
	Fleet visit `json:"fleet"`
}

type visit struct {
	Name string `json:"name"`
	checks.Unreached
	Clock checks.Clock `json:"clock"`
}

func (h Host) record() record {
	h = h.settled()
	return record{h.judge(), visit{h.Name, h.Unreached, h.Clock}}
}

// Checked reports whether the host gave a report.
func (n *Node) Checked() bool { return n.Unreached.Cause == "" }

func newNode(host Host, detail Detail) *Node {
	r := host.record()
	node := &Node{Peer: checks.NewPeer(host.Name, r.Facts, &r.Needs), Verdict: r.Verdict, Threshold: r.Needs.Threshold(), CollectedAt: r.CollectedAt}
	if node.Unreached, node.Clock = r.Fleet.Unreached, r.Fleet.Clock; node.Checked() {
		node.Results = keep(r.Checks, detail)
	}
	if detail == AllFacts {
		node.packed = pack(r)
	}
	return node
}

func keep(results checks.Results, detail Detail) checks.Results {
	if detail != AllResults {
		results = slices.DeleteFunc(slices.Clone(results), func(r checks.Result) bool { return !isRemarkable(r) })
	}
	// Most nodes say the same, and can share the words.
	kept := make(checks.Results, len(results))
	for i, r := range results {
		r.Message, r.Fix = unique.Make(r.Message).Value(), unique.Make(r.Fix).Value()
		kept[i] = r
	}
	return kept
}

func isRemarkable(r checks.Result) bool { return r.Status.IsFinding() || r.Status == checks.Unknown }

// compressors are reused because each takes a megabyte.
var compressors sync.Pool

func pack(r record) []byte {
	var packed bytes.Buffer
	compressor, reused := compressors.Get().(*flate.Writer)
	if !reused {
		compressor, _ = flate.NewWriter(nil, flate.BestSpeed) // fails only for a wrong level
	}
	defer compressors.Put(compressor)
	compressor.Reset(&packed)
	if _, err := compressor.Write(marshal(r)); errors.Join(err, compressor.Close()) != nil {
		return nil
	}
	return bytes.Clone(packed.Bytes())
}

// marshal is for this package's own types, which always have a JSON form.
func marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}

// WriteJSON prints the report on one line, with "nodes" last and one node in memory at a time.
func (r *Report) WriteJSON(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.Write(append(bytes.TrimSuffix(marshal(r), []byte("}")), `,"nodes":{`...)) // Flush reports any error
	unpacker := flate.NewReader(nil)
	for i, node := range r.Nodes {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		_, _ = out.Write(append(marshal(node.Name), ':'))
		_ = unpacker.(flate.Resetter).Reset(bytes.NewReader(node.packed), nil)
		if _, err := io.Copy(out, unpacker); err != nil {
			return err
		}
	}
	_, _ = out.WriteString("}}\n")
	return out.Flush()
}
