package main

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"nodeflight/internal/fleet"
)

// inventoryFlags choose Ansible as the engine of fleet.
type inventoryFlags struct {
	sources []string
}

func defineInventoryFlags(flags *pflag.FlagSet) *inventoryFlags {
	i := &inventoryFlags{}
	flags.StringArrayVarP(&i.sources, "inventory", "i", nil, "have Ansible connect to the hosts of `INVENTORY`; repeats")
	return i
}

// chosen reports whether any of these flags was given, in which case survey does the run.
func (i *inventoryFlags) chosen() bool { return len(i.sources) > 0 }

// survey checks the inventory's hosts. The caller saves, judges and prints. An error means wrong usage.
// The context ends on Ctrl-C, and survey then cleans up before it returns.
func (i *inventoryFlags) survey(context.Context, *fleetRun) (*fleet.Survey, error) {
	return nil, errors.New("this build cannot read an inventory")
}
