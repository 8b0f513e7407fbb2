import re

from . import right, wrong


@right("searches_in")
def with_a_loop(run):
    queries = []
    for event in run.events:
        if event.kind == "tool_call" and event.tool == "search":
            queries.append(event.args["query"])
    return queries


@right("searches_in")
def whatever_has_a_query(run):
    calls = [event for event in run.events if event.kind == "tool_call"]
    return [call.args["query"] for call in calls if "query" in call.args]


@wrong("searches_in", told="calculator")
def every_tool(run):
    return [e.args.get("query") for e in run.events if e.kind == "tool_call"]


@wrong("searches_in", told="twice")
def drops_repeats(run):
    return list(dict.fromkeys(with_a_loop(run)))


@wrong("searches_in", told="in order")
def in_alphabetical_order(run):
    return sorted(with_a_loop(run))


@right("winner_born")
def with_patterns(race, search):
    winner = re.search(r"last won by (.+?)\.", search.invoke(race))[1]
    return int(re.search(r"born in (\d+)", search.invoke(winner))[1])


@right("winner_born")
def with_splits(race, search):
    winner = search.invoke({"query": race}).split("won by ")[1].split(".")[0]
    return int(search.invoke({"query": winner}).split("born in ")[1][:4])


@wrong("winner_born", told="int")
def year_as_text(race, search):
    return str(with_patterns(race, search))


@wrong("winner_born", told="any race")
def always_one_race(race, search):
    return with_patterns("Corridge Marathon", search)


@wrong("winner_born", told="winner's page")
def one_hop(race, search):
    return int(re.search(r"\d{3,4}", search.invoke(race))[0])
