"""Marking a free-text answer: right, wrong, or None when the rules are not sure.

`quantities`, `dates` and `phrases` find what could be the answer in a reply, and put a
placeholder in its place. `claims` then reads what the reply says of the placeholders.
`short_answers` marks a yes, a no and a refusal. docs/scores.md measures the whole.
"""
