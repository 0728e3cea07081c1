---
# An empty value leaves the choice to the node's config file and to the profile.
gate_profile: ""
gate_role: ""
gate_require: []
gate_ignore: []
gate_fail_on: ""
gate_wait: ""
gate_probe: ""
