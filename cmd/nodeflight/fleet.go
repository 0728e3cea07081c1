package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"nodeflight/checks"
	"nodeflight/internal/config"
	"nodeflight/internal/fleet"
	"nodeflight/internal/render"
)

var fleetCommand = command{
	name:    "fleet",
	args:    "HOST... | -i INVENTORY [-- ANSIBLE-ARGUMENTS] | --from DIR",
	maxArgs: -1,
	summary: "check many hosts over SSH, with nothing installed there, and compare them",
	examples: []example{
		{"nodeflight fleet node1 node2 deploy@192.0.2.7", "check three hosts with your own ssh settings"},
		{"nodeflight fleet -i inventory/hosts.ini --profile k3s", "have Ansible connect, and give each host its role"},
	},
	define: func(flags *pflag.FlagSet) action {
		f := defineFleetFlags(flags)
		output := defineOutputFlags(flags, render.Formats)
		return func(ctx context.Context, args []string) (checks.Verdict, error) {
			survey, err := f.survey(ctx, args)
			if err != nil {
				return "", err
			}
			r := survey.Judge(output.format == "json")
			return output.exitVerdict(r.Verdict), output.print(func(w io.Writer, style render.Style) error {
				return render.Fleet(w, output.format, r, style)
			})
		}
	},
}

// A fleetRun is what the command line asks of either engine.
type fleetRun struct {
	settings  config.Settings // the flags over --config; this machine's own config file does not count
	args      []string        // hosts, or with an inventory the arguments for Ansible
	sshConfig string
	become    bool
	forks     int
	timeout   time.Duration // for each step on each host
	wait      time.Duration
	flags     *pflag.FlagSet   // to tell a default from a value that was given
	progress  *render.Progress // cleared by the caller; for one goroutine at a time
}

type fleetFlags struct {
	fleetRun
	needs     *needFlags
	inventory *inventoryFlags
}

func defineFleetFlags(flags *pflag.FlagSet) *fleetFlags {
	f := &fleetFlags{fleetRun: fleetRun{flags: flags}, inventory: defineInventoryFlags(flags)}
	flags.StringVarP(&f.sshConfig, "ssh-config", "F", "", "give ssh this config `FILE`")
	flags.BoolVarP(&f.become, "become", "b", false, "check as root, through sudo")
	// Ten logins at once is what sshd allows by default, which matters on a jump host.
	flags.IntVarP(&f.forks, "forks", "f", 10, "check `N` hosts at once")
	flags.DurationVar(&f.timeout, "timeout", 20*time.Second, "give up on a host that makes no progress for `DURATION`")
	f.needs = defineNeedFlags(flags)
	return f
}

func (f *fleetFlags) survey(ctx context.Context, args []string) (survey *fleet.Survey, err error) {
	if f.settings, err = f.needs.load(false); err != nil {
		return nil, err
	}
	f.args, f.wait, f.progress = args, f.needs.wait, render.NewProgress(os.Stderr)
	defer f.progress.Clear()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if f.inventory.chosen() {
		return f.inventory.survey(ctx, &f.fleetRun)
	}
	return nil, errors.New("name the hosts, an inventory with -i, or saved reports with --from")
}
