package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseDocument returns the one YAML document of a file.
func parseDocument(file string, text []byte) (value, error) {
	// Text from a web page is indented with no-break spaces, which to YAML are letters.
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	top := value{file, &yaml.Node{Kind: yaml.MappingNode}}
	for found := false; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return top, nil
		} else if err != nil {
			return top, syntaxError(file, text, err)
		}
		switch next := top.child(document.Content[0]); {
		case next.isEmpty():
		case found:
			return top, next.at(errors.New("a second YAML document: remove the --- above it"))
		case expandsPast(maxExpanded, next.node):
			return top, next.at(fmt.Errorf("its aliases make it larger than the limit of %d KB", maxExpanded>>10))
		default:
			top, found = next, true
		}
	}
}

// expandsPast counts nodes and their text as a reader meets them: an alias anew at each use.
func expandsPast(limit int, top *yaml.Node) bool {
	for todo := []*yaml.Node{top}; len(todo) > 0 && limit >= 0; {
		last := len(todo) - 1
		node := cmp.Or(todo[last].Alias, todo[last])
		todo = append(todo[:last], node.Content...)
		limit -= len(node.Content) + len(node.Value)
	}
	return limit < 0
}

func syntaxError(file string, text []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if bytes.Contains(text, []byte("\n\t")) {
		message += " (YAML is indented with spaces, not tabs)"
	}
	if numbered, ok := strings.CutPrefix(message, "line "); ok {
		return fileError{fmt.Errorf("%s:%s", file, numbered)}
	}
	return fileError{fmt.Errorf("%s: %s", file, message)}
}
