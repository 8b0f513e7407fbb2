import re
from collections import Counter

from . import right, wrong


@right("last_number")
def commas_removed_first(reply):
    numbers = re.findall(r"\d+(?:\.\d+)?", reply.replace(",", ""))
    return float(numbers[-1]) if numbers else None


@right("last_number")
def with_a_sign(reply):
    numbers = re.findall(r"-?\d[\d,]*\.?\d*", reply)
    return float(numbers[-1].replace(",", "")) if numbers else None


@wrong("last_number", told="last")
def first_number(reply):
    found = re.search(r"\d+(?:\.\d+)?", reply.replace(",", ""))
    return float(found[0]) if found else None


@wrong("last_number", told="comma")
def splits_at_a_comma(reply):
    numbers = re.findall(r"\d+(?:\.\d+)?", reply)
    return float(numbers[-1]) if numbers else None


@wrong("last_number", told="decimal")
def splits_at_a_point(reply):
    numbers = re.findall(r"\d+", reply.replace(",", ""))
    return float(numbers[-1]) if numbers else None


@wrong("last_number", told="zero")
def zero_is_nothing(reply):
    return commas_removed_first(reply) or None


@right("won_lost_points")
def from_wins(first, second):
    won = sum(a and not b for a, b in zip(first, second, strict=True))
    lost = sum(b and not a for a, b in zip(first, second, strict=True))
    return won, lost, 100 * (won - lost) / len(first)


@right("won_lost_points")
def from_accuracies(first, second):
    pairs = Counter(zip(first, second, strict=True))
    lead = sum(first) / len(first) - sum(second) / len(second)
    return [pairs[True, False], pairs[False, True], lead * 100]


@wrong("won_lost_points", told="only one")
def counts_right_answers(first, second):
    return sum(first), sum(second), from_wins(first, second)[2]


@wrong("won_lost_points", told="negative")
def never_behind(first, second):
    won, lost, points = from_wins(first, second)
    return won, lost, abs(points)


@wrong("won_lost_points", told="round")
def rounded(first, second):
    won, lost, points = from_wins(first, second)
    return won, lost, round(points, 2)


@right("majority_vote")
def with_a_counter(answers):
    votes = Counter(answer for answer in answers if answer is not None)
    return votes.most_common(1)[0][0] if votes else None


@right("majority_vote")
def with_max(answers):
    votes = [answer for answer in answers if answer is not None]
    return max(votes, key=votes.count, default=None)


@wrong("majority_vote", told="abst")
def abstentions_win(answers):
    return max(answers, key=answers.count, default=None)


@wrong("majority_vote", told="zero")
def zero_abstains(answers):
    return with_max([answer for answer in answers if answer])


@wrong("majority_vote", told="tie")
def tie_to_the_smallest(answers):
    return with_max(sorted(answer for answer in answers if answer is not None))


@wrong("majority_vote", told="given first")
def tie_to_the_first_to_get_there(answers):
    counts, best = Counter(), None
    for answer in answers:
        if answer is not None:
            counts[answer] += 1
            if counts[answer] > counts[best]:
                best = answer
    return best


@wrong("majority_vote", told="changed")
def removes_abstentions_in_place(answers):
    while None in answers:
        answers.remove(None)
    return with_max(answers)


def lead_of(votes):
    top = [*sorted(Counter(votes).values(), reverse=True), 0, 0]
    return top[0] - top[1]


@right("votes_needed")
def by_prefixes(answers):
    for cast in range(1, len(answers) + 1):
        if lead_of(answers[:cast]) > len(answers) - cast:
            return cast
    return len(answers)


@right("votes_needed")
def skipping_abstentions(answers):
    votes, left = [], len(answers)
    for answer in answers:
        left -= 1
        if answer is not None:
            votes.append(answer)
        if lead_of(votes) > left:
            break
    return len(answers) - left


@wrong("votes_needed", told="tie")
def stops_at_a_possible_tie(answers):
    for cast in range(1, len(answers) + 1):
        if lead_of(answers[:cast]) >= len(answers) - cast:
            return cast
    return len(answers)


@wrong("votes_needed", told="runner-up")
def waits_for_over_half(answers):
    for cast in range(1, len(answers) + 1):
        if max(Counter(answers[:cast]).values()) > len(answers) / 2:
            return cast
    return len(answers)
