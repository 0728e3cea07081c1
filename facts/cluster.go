package facts

// Cluster holds the sections that matter to a Kubernetes node.
type Cluster struct{}

// ClusterQuery names what to look up for them.
type ClusterQuery struct{}

var clusterSources = []source{}
