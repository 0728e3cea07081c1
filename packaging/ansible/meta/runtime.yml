--- # noqa: meta-runtime[unsupported-version]
# Upstream has retired 2.14, but Debian 12 and the Red Hat 9 family ship it.
requires_ansible: ">=2.14.0"
