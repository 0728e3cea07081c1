// Command stopwatch runs its arguments in turn, and prints each one's median time,
// also as a multiple of the first's, and its peak resident memory.
package main

import (
	"flag"
	"fmt"
	"log"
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
	for range *rounds {
		for i, line := range lines {
			argv, start := strings.Fields(line), time.Now()
			command := exec.Command(argv[0], argv[1:]...)
			// Other exit codes are verdicts.
			if err := command.Run(); command.ProcessState == nil || command.ProcessState.ExitCode() == 2 {
				log.Fatal(line, ": ", err)
			}
			times[i] = append(times[i], time.Since(start))
			peaksKB[i] = max(peaksKB[i], command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	for i, line := range lines {
		slices.Sort(times[i])
		median := times[i][*rounds/2]
		fmt.Printf("%6.1fx %9s %5.1f MB  %s\n", float64(median)/float64(times[0][*rounds/2]),
			median.Round(10*time.Microsecond), float64(peaksKB[i])/1024, line)
	}
}
