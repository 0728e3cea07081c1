"""Walks a playbook with Ansible's own loader and evaluator, and runs none of its tasks.

It says what each task reads and whether its guards hold. What that means for a node is
for nodeflight to say, at the other end of the channel.
"""
