"""The learner's own copy of the lessons, and the JupyterLab in which it opens."""
