---
- name: Check with nodeflight
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: false
  debugger: never
  tasks:
    - name: Check with nodeflight
      action: nodeflight_visit
      no_log: false
      tags: [always]
