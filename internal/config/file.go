package config

import (
	"errors"
	"io/fs"
	"path/filepath"

	"nodeflight/facts"
	"nodeflight/internal/textfile"
)

// DefaultPath is the config file of this node.
const DefaultPath = "/etc/nodeflight/config.yaml"

// Load reads a config file.
func Load(path string) (Settings, error) {
	content, err := textfile.Read(path, maxSize)
	if err != nil {
		return Settings{}, err
	}
	return parseSettings(path, content)
}

// LoadDefault reads the config file of this node, which need not exist.
func LoadDefault() (Settings, error) {
	content, err := readUnattended(DefaultPath, maxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return Settings{}, nil
	} else if err != nil {
		return Settings{}, err
	}
	return parseSettings(DefaultPath, content)
}

// readUnattended is for a file that is read in every fact gathering, where nothing may hang.
func readUnattended(path string, limit int64) ([]byte, error) {
	if err := facts.Reachable(path); err != nil {
		return nil, err
	}
	return textfile.ReadRegular(path, limit)
}

func parseSettings(path string, content []byte) (s Settings, err error) {
	document, err := parseDocument(path, content)
	if err != nil {
		return s, err
	}
	err = document.fields(map[string]func(value) error{
		"profile": text(func(name string) (err error) {
			s.Profile, err = loadProfile(name, filepath.Dir(path), 0)
			return err
		}),
		"role":            text(s.SetRole),
		"require":         requirements(&s.Require),
		"ignore":          texts(s.AddIgnore),
		"fail_on":         text(s.SetFailOn),
		"ansible_version": text(s.SetAnsibleVersion),
		"probe":           text(s.SetProbe),
		"prometheus_file": text(s.SetPrometheusFile),
	})
	return s, err
}
