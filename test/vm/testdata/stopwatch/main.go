// Command stopwatch runs its arguments in turn, and prints each one's median time as a multiple of the first's.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const rounds = 41

func main() {
	lines := os.Args[1:]
	times := make([][]time.Duration, len(lines))
	for range rounds {
		for i, line := range lines {
			argv, start := strings.Fields(line), time.Now()
			command := exec.Command(argv[0], argv[1:]...)
			// Other exit codes are verdicts.
			if err := command.Run(); command.ProcessState == nil || command.ProcessState.ExitCode() == 2 {
				log.Fatal(line, ": ", err)
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	for i, line := range lines {
		slices.Sort(times[i])
		median := times[i][rounds/2]
		fmt.Printf("%5.1fx %8s  %s\n", float64(median)/float64(times[0][rounds/2]), median.Round(100*time.Microsecond), line)
	}
}
