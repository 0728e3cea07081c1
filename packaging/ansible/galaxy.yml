---
namespace: nodeflight
name: preflight
version: 0.0.0 # make collection sets it
readme: README.md
authors: [The nodeflight authors]
description: Says what will break a playbook on a node, why, and how to fix it. Needs no Python there.
license: [Apache-2.0]
tags: [linux, infrastructure]
