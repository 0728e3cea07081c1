package checks

// controllerChecks look at the machine that runs Ansible. The engine that runs them grades each
// result with Check.Grade, and hands it to the fleet report.
var controllerChecks = []*Check{}
