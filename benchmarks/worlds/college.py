"""A college's records, on which `RECORDS` was tuned too. Ids are numbers, and a student may need finding by name."""

from random import Random
from typing import Any

from langchain_core.tools import BaseTool, tool

from benchmarks.worlds import CITIES, people, record
from course_lib import Question
from course_lib.tools.calculator import calculator

SUBJECTS = [
    "Geology",
    "Latin",
    "Optics",
    "Botany",
    "Logic",
    "Drama",
    "Algebra",
    "Ethics",
    "Zoology",
    "Finance",
]
BUILDINGS = ["Larch House", "Birch House", "Maple House", "Rowan House", "Alder House"]


class College:
    def __init__(self) -> None:
        rng = Random("college")
        names, ids = iter(people(rng)), iter(rng.sample(range(1000, 10_000), 60))
        self.departments: dict[int, dict[str, Any]] = {
            next(ids): {
                "head": next(names),
                "building": building,
                "budget": rng.randint(200, 900) * 1000,
            }
            for building in BUILDINGS
        }
        self.teachers: dict[int, dict[str, Any]] = {
            next(ids): {
                "name": next(names),
                "department_id": rng.choice([*self.departments]),
                "hired": year,
            }
            for year in rng.sample(range(1990, 2025), 12)
        }
        self.courses: dict[int, dict[str, Any]] = {
            next(ids): {
                "title": title,
                "teacher_id": rng.choice([*self.teachers]),
                "weeks": rng.randint(6, 15),
                "weekly_fee": rng.randint(20, 95),
            }
            for title in SUBJECTS
        }
        self.students: dict[int, dict[str, Any]] = {
            next(ids): {
                "name": next(names),
                "hometown": rng.choice(CITIES),
                "course_id": [*self.courses][number % len(self.courses)],
                "tutor_id": rng.choice([*self.teachers]),
            }
            for number in range(24)
        }
        self.marks = {
            (key, student["course_id"]): rng.randint(35, 99)
            for key, student in self.students.items()
        }

    @property
    def tools(self) -> list[BaseTool]:
        @tool
        def find_student(name: str) -> str:
            """Find a student's id from their name."""
            return record(
                {
                    student["name"]: {"student_id": key}
                    for key, student in self.students.items()
                },
                name,
            )

        @tool
        def student_details(student_id: int) -> str:
            """A student's record."""
            return record(self.students, student_id)

        @tool
        def course_details(course_id: int) -> str:
            """A course's record."""
            return record(self.courses, course_id)

        @tool
        def teacher_details(teacher_id: int) -> str:
            """The record of a teacher or tutor."""
            return record(self.teachers, teacher_id)

        @tool
        def department_details(department_id: int) -> str:
            """A department's record."""
            return record(self.departments, department_id)

        @tool
        def exam_mark(student_id: int, course_id: int) -> str:
            """The mark that a student got in a course."""
            return record(self.marks, (student_id, course_id))

        return [
            find_student,
            student_details,
            course_details,
            teacher_details,
            department_details,
            exam_mark,
            calculator,
        ]

    def questions(self) -> list[Question]:
        """Twelve questions, each about another student. `hops` counts the tool calls that it needs."""
        questions = []
        for number, (key, student) in enumerate(list(self.students.items())[:12]):
            name, code = student["name"], student["course_id"]
            course, tutor = self.courses[code], self.teachers[student["tutor_id"]]
            teacher, mark = self.teachers[course["teacher_id"]], self.marks[key, code]
            home, faculty = (
                self.departments[one["department_id"]] for one in (tutor, teacher)
            )
            text, answer, hops = [
                (f"Where does student {key} come from?", student["hometown"], 1),
                (f"What is the hometown of {name}?", student["hometown"], 2),
                (f"Who tutors {name}?", tutor["name"], 3),
                (
                    f"Who heads the department of the teacher of the course that student {key} takes?",
                    faculty["head"],
                    4,
                ),
                (f"What mark did student {key} get in course {code}?", mark, 1),
                (
                    f"In which year was the teacher of course {code} hired?",
                    teacher["hired"],
                    2,
                ),
                (
                    f"Which building houses the department of student {key}'s tutor?",
                    home["building"],
                    3,
                ),
                (f"Who teaches the course that {name} takes?", teacher["name"], 4),
                (f"What is the email address of the tutor of student {key}?", None, 2),
                (
                    f"What does course {code} cost over all its weeks?",
                    course["weeks"] * course["weekly_fee"],
                    2,
                ),
                (f"What mark did {name} get in their course?", mark, 3),
                (
                    f"What is the budget of the department whose teacher gives course {code}?",
                    faculty["budget"],
                    3,
                ),
            ][number]
            questions.append(
                Question(f"college-{number}", text, answer and str(answer), hops)
            )
        return questions
