---
- name: Gather nodeflight's facts
  nodeflight.preflight.facts:
    profile: "{{ gate_profile }}"
    role: "{{ gate_role }}"
    require: "{{ gate_require }}"
    ignore: "{{ gate_ignore }}"
    fail_on: "{{ gate_fail_on }}"
    wait: "{{ gate_wait }}"
    probe: "{{ gate_probe }}"

- name: Stop unless the node is ready
  ansible.builtin.fail:
    msg: "{{ ansible_facts.nodeflight.summary }}"
  when: not ansible_facts.nodeflight.ok
