// Package render prints reports. It decides nothing.
package render

import (
	"encoding/json"
	"io"

	"nodeflight/internal/report"
)

// Formats are the values of --format.
var Formats = []string{"text", "json", "junit", "prometheus", "terraform"}

// Node prints one node's report in one of Formats.
func Node(w io.Writer, format string, r *report.Report, style Style) error {
	switch format {
	case "json":
		return JSON(w, r)
	case "junit":
		return JUnit(w, []Suite{NodeSuite(r.Host.Name, r)})
	case "prometheus":
		return Prometheus(w, []Suite{NodeSuite("", r)})
	case "terraform":
		return Terraform(w, r.Verdict, r.Failed, r.Warned, r.Unknown, r.Summary)
	}
	return Text(w, r, style)
}

// Prepare has encoding/json study the report's types while the node is read. That is a tenth of a run.
func Prepare(format string) {
	if format == "json" {
		go func() { _ = JSON(io.Discard, &report.Report{}) }()
	}
}

// JSON prints one document on one line. Bytes that are not UTF-8 become U+FFFD.
func JSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}
