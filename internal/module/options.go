package module

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nodeflight/internal/suggest"
)

// optionNames are the module's options. Each is the flag of that name.
var optionNames = []string{"profile", "role", "require", "ignore", "fail_on", "wait", "probe"}

// EachOption hands the task's options to set, as flags and their values. An empty option is one that was not given.
func (c *Call) EachOption(set func(flag, value string) error) error {
	for _, name := range slices.Sorted(maps.Keys(c.options)) {
		if strings.HasPrefix(name, "_ansible_") || strings.HasPrefix(name, "_nodeflight_") {
			continue
		}
		if !slices.Contains(optionNames, name) {
			return suggest.Unknown("option", name, optionNames)
		}
		values := flatten(c.options[name])
		if len(values) > 1 && name != "require" && name != "ignore" {
			return fmt.Errorf("%s takes one value", name)
		}
		for _, value := range values {
			if _, err := strconv.ParseFloat(value, 64); err == nil && name == "wait" {
				value += "s" // as everywhere in Ansible
			}
			if err := set(strings.ReplaceAll(name, "_", "-"), value); err != nil {
				return err
			}
		}
	}
	return nil
}

// flatten gives each item of a list, and each entry of a dictionary as KEY=VALUE.
func flatten(value any) (words []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			words = append(words, flatten(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			for _, word := range flatten(value[key]) {
				words = append(words, key+"="+word)
			}
		}
	default:
		if word := strings.TrimSpace(fmt.Sprint(value)); word != "" {
			words = append(words, word)
		}
	}
	return words
}
