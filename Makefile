PYTHON ?= python3
BIN := .venv/bin
# An environment that has only uv, since uv replaces .venv when the project's Python changes.
INSTALLER := .aws-sam/uv
# A project has coldcall as a wheel. In coldcall's own repository there is none.
COLDCALL := $(or $(firstword $(wildcard vendor/coldcall-*.whl)),functions)
BUILD = $(BIN)/python -P -m coldcall --no-sync build --out "$(ARTIFACTS_DIR)"
JUST_BUILT := .aws-sam/coldcall/just-built
SOURCES := $(wildcard tools functions vendor pyproject.toml uv.lock template.yaml)

.PHONY: dev test install deploy build-McpFunction build-WorkerFunction build-KeysFunction

dev: install ## Serve tools/ on loopback
	$(BIN)/coldcall dev

test: install
	$(BIN)/pytest -q $(TEST_FLAGS)

install: $(INSTALLER)/bin/uv ## Bring uv.lock and .venv up to date
	@PYTHONPATH=$(COLDCALL) $(INSTALLER)/bin/python -P -m coldcall.tooling.build.virtualenv

deploy: install ## sam build and sam deploy. The first time, it asks for your e-mail address
	@$(BIN)/coldcall deploy

# sam build calls these.
build-McpFunction: install
	@rm -f $(JUST_BUILT)
	$(BUILD)
	@ln -s "$(ARTIFACTS_DIR)" $(JUST_BUILT) || true

# These have the same code. They take the build that was just made, if nothing has changed since.
build-WorkerFunction build-KeysFunction: install
	@test -n "$$(find $(JUST_BUILT)/manifest.json -mmin -1 2>/dev/null)" \
		&& test -z "$$(find -L $(SOURCES) -newer $(JUST_BUILT)/manifest.json)" \
		&& cp -Rl $(JUST_BUILT)/. "$(ARTIFACTS_DIR)" || $(BUILD)
	@test $@ = build-WorkerFunction || rm -f $(JUST_BUILT)

# Away from .python-version, which pyenv would obey even where it lacks that Python.
$(INSTALLER)/bin/uv:
	@echo "Installing into .venv"
	@cd / && $(PYTHON) -c "import tomllib" 2>/dev/null \
		|| { echo "This needs Python 3.11 or later, as in: make PYTHON=python3.13" >&2; exit 1; }
	@cd / && $(PYTHON) -m venv --clear "$(CURDIR)/$(INSTALLER)"
	@$(INSTALLER)/bin/python -m pip install -q --disable-pip-version-check "uv>=0.13"

-include tests/checks.mk
