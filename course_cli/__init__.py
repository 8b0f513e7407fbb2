"""The `react-course` command. No lesson imports this package."""
