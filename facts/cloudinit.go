package facts

import (
	"encoding/json"
	"fmt"
)

// CloudInit is how far cloud-init has come in this boot.
type CloudInit struct {
	State string `json:"state"` // absent, pending, running or done
	Stage string `json:"stage"` // the one that is running; empty between two
	// FailedStages stands for its errors, whose text may quote user data.
	FailedStages []string `json:"failed_stages"`
}

var cloudInitStages = []string{"init-local", "init", "modules-init", "modules-config", "modules-final"}

func readCloudInit(n *node) (CloudInit, error) {
	const statusFile = "/run/cloud-init/status.json"
	status, err := n.read(statusFile)
	if !n.found(err) {
		if n.exists("/run/cloud-init/enabled") {
			return CloudInit{State: "pending"}, nil
		}
		return CloudInit{State: "absent"}, nil
	}
	c, err := parseCloudInitStatus(status)
	if err != nil {
		return CloudInit{State: Unknown}, fmt.Errorf("%s: %w", statusFile, err)
	}
	if c.Stage == "" && n.exists("/run/cloud-init/result.json") {
		c.State = "done"
	}
	return c, nil
}

func parseCloudInitStatus(status string) (CloudInit, error) {
	var document struct{ V1 map[string]json.RawMessage }
	if err := json.Unmarshal([]byte(status), &document); err != nil {
		return CloudInit{}, err
	}
	c := CloudInit{State: "running"}
	_ = json.Unmarshal(document.V1["stage"], &c.Stage) // null between stages
	c.Stage = clip(c.Stage)
	for _, name := range cloudInitStages {
		var stage struct {
			Errors   []json.RawMessage
			Finished *float64
		}
		_ = json.Unmarshal(document.V1[name], &stage) // absent until it starts
		if len(stage.Errors) > 0 {
			c.FailedStages = append(c.FailedStages, name)
		}
		if name == "modules-final" && stage.Finished != nil && c.Stage == "" {
			c.State = "done"
		}
	}
	return c, nil
}
