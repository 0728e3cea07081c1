package facts

import (
	"fmt"
	"slices"
)

// Source is the JSON key of one section of Facts. A section is read, or fails, as a whole.
type Source string

// Sources returns the name of every section.
func Sources() []Source {
	names := make([]Source, len(sources))
	for i, s := range sources {
		names[i] = s.name
	}
	return names
}

// A source reads one section of Facts.
type source struct {
	name       Source
	read       func(*node) reading
	field      func(*Facts) any
	isOptional bool
}

// A reading is stored by the goroutine that owns the Facts, so that a source
// that answers late cannot change a report that is being printed.
type reading struct {
	store func(*Facts)
	err   error
}

// section makes a source. What read returns is kept even beside an error.
func section[T any](name Source, read func(*node) (T, error), field func(*Facts) *T) source {
	return source{
		name:  name,
		field: func(f *Facts) any { return field(f) },
		read: func(n *node) reading {
			value, err := read(n)
			return reading{store: func(f *Facts) { *field(f) = value }, err: err}
		},
	}
}

// onRequest makes a source that costs nothing unless the query names it.
func onRequest[T any](name Source, read func(*node) (T, error), field func(*Facts) *T) source {
	s := section(name, read, field)
	s.isOptional = true
	return s
}

func (s source) omittedBy(query *Query) bool {
	return s.isOptional && !slices.Contains(query.Sections, s.name)
}

func (s source) gather(n *node) (r reading) {
	defer func() {
		if fault := recover(); fault != nil {
			r = reading{err: fmt.Errorf("internal error: %v", fault)}
		}
	}()
	r = s.read(n)
	if r.err == nil {
		r.err = n.fault
	}
	if n.detach {
		if again, answered := s.readDetached(n); answered {
			return again
		}
	}
	return r
}
