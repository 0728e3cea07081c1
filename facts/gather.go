package facts

import (
	"context"
	"fmt"
	"os"
	"time"
)

// deadline leaves time to judge and print within the promised two seconds.
const deadline = 1700 * time.Millisecond

// Gather reads this node. It always returns in time: a section that fails or
// does not answer is listed in Unreadable.
func Gather(ctx context.Context, query Query) *Facts {
	return GatherAt(ctx, "", query)
}

// GatherAt is Gather with files read below root, a folder that stands for "/".
// What comes from system calls, such as routes, is still this machine's.
func GatherAt(ctx context.Context, root string, query Query) *Facts {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()

	f := Blank()
	f.CollectedAt = time.Now().UTC().Truncate(time.Millisecond)
	f.UID = os.Geteuid()
	f.Query = query

	type answer struct {
		index int
		reading
	}
	answers := make(chan answer, len(sources))
	files := newTree(root)
	for i, s := range sources {
		go func() { answers <- answer{i, s.gather(&node{ctx: ctx, query: query, tree: files})} }()
	}

	readings := make([]reading, len(sources))
collect:
	for range sources {
		select {
		case a := <-answers:
			readings[a.index] = a.reading
		case <-ctx.Done():
			break collect
		}
	}
	for i, r := range readings {
		if r.store != nil {
			r.store(f)
		} else if r.err == nil {
			r.err = fmt.Errorf("no answer within %s", deadline)
		}
		if r.err != nil {
			f.Unreadable = append(f.Unreadable, Gap{Source: sources[i].name, Reason: clip(r.err.Error())})
		}
	}
	return f
}

// A source reads one section of Facts.
type source struct {
	name  Source
	read  func(*node) reading
	field func(*Facts) any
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

// maxText keeps the fact file small whatever a node's files hold.
const maxText = 300

func clip(text string) string {
	if len(text) > maxText {
		return text[:maxText] + "…"
	}
	return text
}

// first returns at most limit items, for lists that a large node makes long.
func first[T any](limit int, items []T) []T {
	return items[:min(limit, len(items))]
}
