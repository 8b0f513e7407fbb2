# The same pinned packages as `python start.py` installs, and Ollama for `--ollama`.
# See docs/setup.md.
name: react-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - ollama=0.24.*=cpu*
  - pip:
      - --constraint requirements.lock
      - --editable .[test]
