package facts

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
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
	wanted := slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return s.omittedBy(&query) })
	answers := make(chan answer, len(wanted))
	files := newTree(root)
	var taken atomic.Int32
	work := func(workers int) {
		for range workers {
			go func() {
				for i := int(taken.Add(1)) - 1; i < len(wanted); i = int(taken.Add(1)) - 1 {
					answers <- answer{i, wanted[i].gather(&node{ctx: ctx, query: &f.Query, tree: files})}
				}
			}()
		}
	}
	// A new goroutine spends as long on growing its stack as most sources take, so a few
	// share them. If those are stuck, each source that is left gets one of its own.
	work(3)
	defer time.AfterFunc(10*time.Millisecond, func() { work(len(wanted)) }).Stop()

	readings := make([]reading, len(wanted))
collect:
	for range wanted {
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
			f.Unreadable = append(f.Unreadable, Gap{Source: wanted[i].name, Reason: clip(r.err.Error())})
		}
	}
	return f
}
