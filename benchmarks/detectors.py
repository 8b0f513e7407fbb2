"""How often `diagnose` agrees with labelled steps: python -m benchmarks.detectors

The runs and their labels are in results/labelled_runs.jsonl. docs/diagnosis.md says how
they were made.
"""

from course_lib.display import table
from course_lib.evaluation.labelled import agreement, labelled_runs
from course_lib.evaluation.steps import steps_of


def main() -> None:
    runs = labelled_runs()
    steps = sum(len(steps_of(one.run)) for one in runs)
    print(table(agreement(runs), f"{len(runs)} runs, {steps} model-labelled steps"))
    for one in runs:
        for title, items in {
            "False alarm": one.alarms - one.labels,
            "Missed": one.labels - one.alarms,
        }.items():
            for cause in sorted({cause for cause, _ in items}):
                where = sorted(step for other, step in items if other == cause)
                print(
                    f"{title}: {cause}, {one.agent}, {one.question.id}, steps {where}"
                )


if __name__ == "__main__":
    main()
