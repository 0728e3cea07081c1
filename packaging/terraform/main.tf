# Waits until a new VM is ready for Ansible, or stops the apply with the cause and the fix.
# Put your VM in place of terraform_data.vm, and your ansible_playbook in place of terraform_data.playbook.

terraform {
  required_version = ">= 1.4"
  required_providers {
    external = {
      source = "hashicorp/external"
    }
  }
}

variable "host" {
  description = "The VM as ssh knows it: [USER@]HOST[:PORT]."
  type        = string
}

variable "wait" {
  description = "How long the VM may take to boot and to finish cloud-init."
  type        = string
  default     = "5m"
}

variable "flags" {
  description = "More flags for nodeflight fleet, such as [\"--become\", \"--profile=k3s\"]."
  type        = list(string)
  default     = []
}

resource "terraform_data" "vm" {
  input = var.host
}

data "external" "preflight" {
  program = concat(
    ["nodeflight", "fleet", "--format=terraform", "--wait=${var.wait}"],
    var.flags,
    ["--", terraform_data.vm.output],
  )

  # Without this, a VM whose address is known in advance would be checked before it exists.
  depends_on = [terraform_data.vm]
}

resource "terraform_data" "playbook" {
  input = "ran on ${terraform_data.vm.output}"

  lifecycle {
    precondition {
      condition     = data.external.preflight.result.ok == "true"
      error_message = "nodeflight: ${data.external.preflight.result.message}"
    }
  }
}

output "playbook" {
  value = terraform_data.playbook.output
}
