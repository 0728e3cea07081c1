// Command stopwatch runs its arguments in turn, and prints each one's median time,
// also as a multiple of the first's, and its peak resident memory.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

func main() {
	rounds := flag.Int("rounds", 41, "how often to run each")
	flag.Parse()
	lines := flag.Args()
	peaksKB := make([]int64, len(lines))
	times := make([][]time.Duration, len(lines))
	// A command runs slower after one that has emptied the CPU's caches, so none keeps its place.
	order := rand.New(rand.NewPCG(1, 1))
	for round := range *rounds {
		for _, i := range order.Perm(len(lines)) {
			line := lines[i]
			argv, start := strings.Fields(line), time.Now()
			command := exec.Command(argv[0], argv[1:]...)
			// Other exit codes are verdicts.
			if err := command.Run(); command.ProcessState == nil || command.ProcessState.ExitCode() == 2 {
				log.Fatal(line, ": ", err)
			}
			times[i] = append(times[i], time.Since(start))
			// A child's peak is at least this program's own, which grows with each round.
			if round < 5 {
				peaksKB[i] = max(peaksKB[i], command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
		}
	}
	for i, line := range lines {
		slices.Sort(times[i])
		median := times[i][*rounds/2]
		fmt.Printf("%6.2fx %9s %5.1f MB  %s\n", float64(median)/float64(times[0][*rounds/2]),
			median.Round(10*time.Microsecond), float64(peaksKB[i])/1024, line)
	}
}
