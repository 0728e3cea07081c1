package fleet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"nodeflight/checks"
	"nodeflight/internal/textfile"
)

// forecastFile holds what was found on the controller. It is hidden, so that each visible file is one host.
const forecastFile = ".controller"

// savedForecast keeps what the JSON form of checks.Results drops: these results cannot be judged again.
type savedForecast struct {
	Controller  []savedResult `json:"controller"`
	Predictions []Prediction  `json:"predictions"`
	Playbook    Coverage      `json:"playbook"`
}

type savedResult struct {
	ID    string        `json:"id"`
	Level checks.Status `json:"level"`
	checks.Result
}

// Save writes a node's report for each host, also for those that were not reached. Other hosts' files stay.
func (s *Survey) Save(folder string) error {
	for _, host := range s.Hosts {
		if err := textfile.Write(filepath.Join(folder, fileName(host.Name)), append(marshal(host.record()), '\n')); err != nil {
			return err
		}
	}

	path, saved := filepath.Join(folder, forecastFile), savedForecast{Predictions: s.Predictions, Playbook: s.Playbook}
	for _, result := range s.Controller {
		saved.Controller = append(saved.Controller, savedResult{result.ID, result.Level, result})
	}
	if len(saved.Controller)+len(saved.Predictions) > 0 {
		return textfile.Write(path, marshal(saved))
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// fileName keeps any host's file visible, inside the folder, and apart from every other's.
func fileName(host string) string {
	var name strings.Builder
	for i, b := range []byte(host) {
		if b <= ' ' || b == 0x7f || b == '/' || b == '%' || b == '.' && i == 0 {
			fmt.Fprintf(&name, "%%%02X", b)
		} else {
			name.WriteByte(b)
		}
	}
	return name.String() + ".json"
}
