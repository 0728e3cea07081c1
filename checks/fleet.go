package checks

import "slices"

// A fleetCheck compares nodes. Its Check has no Run.
type fleetCheck struct {
	Check
	// compare gets each machine that was checked once, and at least two of them.
	compare func([]*Peer, *Needs) Result
}

var fleetChecks = []*fleetCheck{
	&fleetDuplicateHostname,
	&fleetDuplicateMachineID,
	&fleetDuplicateProductUUID,
	&fleetDuplicateMAC,
	&fleetDuplicateAddress,
	&fleetClockSkew,
	&fleetMTU,
	&fleetInterface,
}

// fleetCatalogue returns the checks that look at many nodes, or at the controller.
func fleetCatalogue() []*Check {
	catalogue := []*Check{&FleetUnreachable}
	for _, check := range fleetChecks {
		catalogue = append(catalogue, &check.Check)
	}
	for _, check := range controllerChecks {
		catalogue = append(catalogue, &check.Check)
	}
	return catalogue
}

// RunFleet judges the hosts of a fleet together, in time that grows with their number.
func RunFleet(peers []*Peer, needs *Needs) Results {
	results := Results{FleetUnreachable.Grade(unreachable(peers, needs), needs)}
	machines, aliases := distinctMachines(peers)
	for _, check := range fleetChecks {
		r := Skipped("fewer than two machines were checked")
		if len(machines) > 1 {
			r = check.compare(machines, needs)
		}
		if check == &fleetDuplicateHostname {
			r = withAliases(r, aliases)
		}
		results = append(results, check.Grade(r, needs))
	}
	return results
}

// formsCluster reports whether the nodes are to work together, which makes clones and skew failures.
// That is so under any profile that needs kubelet's port.
func formsCluster(n *Needs) bool {
	return n.Profile != "" && slices.Contains(n.Ports, "10250/tcp")
}
