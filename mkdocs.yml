# `python start.py site` builds this with no network.
# The hook gathers the README, the lessons, the docs and the slides.
site_name: ReAct agents, built and measured
use_directory_urls: false
hooks: [scripts/site_pages.py]
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, toggle: {icon: material/weather-night, name: Dark}}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, toggle: {icon: material/weather-sunny, name: Light}}
markdown_extensions:
  - attr_list
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
validation:
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
