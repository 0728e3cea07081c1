# Galaxy takes only X.Y.Z versions, so a build that is not of a release is 0.0.0 with the commit behind it.
COLLECTION_VERSION ?= $(shell echo '$(VERSION)' | sed -E 's/^v?([0-9]+\.[0-9]+\.[0-9]+)$$/\1/; t; s/[^0-9A-Za-z]+/-/g; s/^/0.0.0+/')
ANSIBLE_GALAXY     ?= ansible-galaxy

.PHONY: collection
collection: cross
	rm -f '$(DIST)'/nodeflight-preflight-*.tar.gz
	stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
	cp -R LICENSE $(addprefix packaging/ansible/,README.md meta plugins roles) "$$stage" && \
	sed 's/^version:.*/version: "$(COLLECTION_VERSION)"/' packaging/ansible/galaxy.yml >"$$stage/galaxy.yml" && \
	mkdir "$$stage/bin" && cp $(ARCHES:%=bin/nodeflight-linux-%) "$$stage/bin" && \
	$(LICENSES) >"$$stage/bin/third-party-licenses.txt" && \
	$(ANSIBLE_GALAXY) collection build --output-path '$(DIST)' "$$stage" </dev/null
