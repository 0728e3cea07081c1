package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"nodeflight/internal/module"
	"nodeflight/internal/report"
)

// runAsModule is the whole program when Ansible calls it as a module. Its options are the flags of check.
func runAsModule(ctx context.Context, call *module.Call, out io.Writer) (code int) {
	r, err := moduleReport(ctx, call)
	if failed := module.Reply(out, r, err); err != nil || failed != nil {
		return exitUsage
	}
	return exitReady
}

func moduleReport(ctx context.Context, call *module.Call) (r *report.Report, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	flags := pflag.NewFlagSet("module", pflag.ContinueOnError)
	asked := defineNeedFlags(flags)
	if err := call.EachOption(flags.Set); err != nil {
		return nil, explainFlagError(flags, err)
	}
	settings, err := asked.load(call.Needs == nil)
	if err != nil {
		return nil, err
	}
	return call.Report(ctx, settings, asked.wait), nil
}
