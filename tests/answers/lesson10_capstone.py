from . import right, wrong


def is_a_sum(question):
    return any(character.isdigit() for character in question)


def cascade(question, methods, names):
    for name in names:
        run = methods[name](question)
        if run.answer and "unknown" not in run.answer.lower():
            break
    return run.answer


@right("front_desk")
def cheap_first(question, methods):
    names = ["thinking"] if is_a_sum(question) else ["bare", "react"]
    return cascade(question, methods, names)


@right("front_desk")
def long_questions_skip_the_cheap_one(question, methods):
    if is_a_sum(question) or len(question.split()) < 13:
        return cheap_first(question, methods)
    return methods["react"](question).answer


@wrong("front_desk", told="credits")
def always_the_best(question, methods):
    return methods["thinking" if is_a_sum(question) else "two-node"](question).answer


@wrong("front_desk", told="expected 54")
def always_cheap(question, methods):
    return methods["cot" if is_a_sum(question) else "bare"](question).answer


@wrong("front_desk", told="only for these atlas questions")
def one_method_for_all(question, methods):
    return methods["react"](question).answer
