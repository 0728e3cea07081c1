package checks

// fleetCatalogue returns the checks that look at many nodes, or at the controller.
func fleetCatalogue() []*Check { return nil }
