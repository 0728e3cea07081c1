---
galaxy_info:
  author: The nodeflight authors
  description: Stop a host that is not ready for the playbook
  license: Apache-2.0
  min_ansible_version: "2.14"
# A play that repairs a node and gates again must gather again.
allow_duplicates: true
