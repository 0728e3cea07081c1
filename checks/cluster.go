package checks

// clusterChecks are what a Kubernetes node needs, causes before their effects.
var clusterChecks = []*Check{}
