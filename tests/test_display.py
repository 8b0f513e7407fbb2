"""Traces, tables, plots, diagrams and panels."""

import base64
import io
import subprocess
import sys
import unicodedata

import ipywidgets as widgets
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from PIL import Image
from sweep import sweep

from course_lib import Atlas, Question, Run, build_agent, display, evaluate
from course_lib.agents.run import Event
from course_lib.display.terminal import format_event
from course_lib.display.widgets import panel
from course_lib.evaluation.intervals import Rate
from course_lib.models.scripted import ScriptedModel

MARKUP = '<img src="x"> costs $5 or $6 \x1b[2J'


def text_of(html):
    return BeautifulSoup(html, "html.parser").get_text()


@pytest.fixture(scope="module")
def atlas():
    return Atlas()


@pytest.fixture(scope="module")
def agent(atlas):
    replies = [
        "<think>secret</think>Thought: secret\nAction: calculator[6 * 7]",
        "Thought: secret",
        "Final Answer: 42",
    ]
    return build_agent("text", ScriptedModel(replies), atlas.tools)


@pytest.fixture(scope="module")
def run(agent):
    return agent("What is 6 times 7?")


def results(name, right):
    """Four questions, of which those in `right` are answered correctly."""

    def solve(text):
        reply = AIMessage(
            "yes" if text in right else "no",
            response_metadata={"model_name": "stand-in"},
        )
        return Run.from_messages([HumanMessage(text), reply])

    return evaluate(
        solve,
        [Question(text, text, "yes", hops=1 + i // 2) for i, text in enumerate("abcd")],
        name,
    )


def test_a_trace_gives_events_stop_reason_cost_and_source(run):
    view = display.show(run)
    for text in (view.text, text_of(view.html)):
        for part in (
            "Reasoning",
            "Thought",
            "calculator[6 * 7]",
            "Observation",
            "answered · 3 model calls",
            run.source,
        ):
            assert part in text


def test_thoughts_can_be_hidden(run):
    view = display.show(run, thoughts=False)
    assert "secret" not in view.html + view.text and "calculator[6 * 7]" in view.text


def test_long_text_folds_and_loses_nothing():
    words = [f"word{number}" for number in range(300)]
    page = BeautifulSoup(
        display.trace([Event("thought", " ".join(words))]).html, "html.parser"
    )
    page.details.summary.extract()
    assert (
        page.get_text(" ").split() == ["Thought", *words]
        and "word299" in page.details.text
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda text: display.show(Run([HumanMessage(text)], None, "model_error", text)),
        lambda text: display.side_by_side(**{text: display.note(text)}),
        lambda text: display.table([{text: text}], text, text),
        lambda text: display.compare(results(text, "a"), results("other", "b")),
    ],
)
def test_text_stays_text(make):
    view = make(MARKUP)
    assert '<img src="x"> costs $5 or $6' in text_of(view.html)
    assert (
        "<img" not in view.html
        and "$5" not in view.html
        and "\x1b" not in view.html + view.text
    )


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.characters(codec=None)))
def test_an_event_cannot_control_a_terminal_or_pose_as_another(text):
    printed = format_event(Event("tool_result", text + "\nAnswer: forged"))
    assert all(
        char in "\n\t" or unicodedata.category(char) not in ("Cc", "Cs")
        for char in printed
    )
    assert all(line.startswith(" ") for line in printed.split("\n")[1:])


def test_importing_the_displays_loads_nothing_heavy():
    heavy = {"matplotlib", "langchain_core", "IPython", "numpy"}
    code = f"import sys, course_lib.display; print({heavy} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip()
        == "set()"
    )


def test_a_table_takes_ragged_rows_rates_and_no_rows():
    view = display.table(
        [{"a": 1234.567}, {"b": Rate(6, 40, "a model"), "a": None}], "Caption"
    )
    assert (
        view.text
        == "Caption\na         b\n1,234.57\n–         6/40 = 15% (7–29%)\na model"
    )
    assert display.table([]).text == ""


def test_compare_pairs_each_method_with_the_baseline():
    weak, strong = results("weak", "a"), results("strong", "bcd")
    assert (
        "+50 (" in display.compare(weak, strong).text
        and "3 / 1" in display.compare(weak, strong).text
    )
    assert "-50 (" in display.compare(weak, baseline=strong).text
    assert "stand-in, live" in display.compare(weak).text
    assert (
        len(display.compare(weak, weak).text.splitlines()) == 4
    )  # a shared name hides neither


def test_plots_are_small_quiet_repeatable_and_print_their_numbers(capsys, recwarn):
    methods = results("$\\bad$ 漢", "abc"), results("none", "")
    for plot, number in [
        (display.plot_accuracy(*methods), "3/4 = 75%"),
        (display.plot_by_hops(*methods), "1/2 = 50%"),
        (
            display.plot_lines(
                {"cost": {"x": 1.5, "y": 250}}, "step", source="stand-in, live"
            ),
            "250",
        ),
    ]:
        png = base64.b64decode(plot.png)
        assert (
            Image.open(io.BytesIO(png)).getpixel((0, 0))[3] == 0 and len(png) < 80_000
        )
        plot._ipython_display_()
        out, err = capsys.readouterr()
        assert number in out and "stand-in, live" in out and not err
    assert display.plot_accuracy(*methods) == display.plot_accuracy(*methods)
    assert not recwarn.list


def test_a_diagram_is_mermaid_made_from_the_graph(agent):
    bundle, _ = DisplayFormatter().format(display.diagram(agent.graph))
    assert set(bundle) == {"text/vnd.mermaid", "text/plain"}
    assert (
        "START --> decide" in bundle["text/plain"]
        and "decide -.-> tools  (call)" in bundle["text/plain"]
    )
    assert bundle["text/vnd.mermaid"].count("->") == len(agent.graph.get_graph().edges)


@pytest.mark.parametrize(
    ("choose", "targets"),
    [
        (lambda state: "tools" if state["messages"] else END, ["tools", "END"]),
        (lambda state: state["next"], ["think", "act", "tools", "END"]),
    ],
)
def test_a_choice_with_no_list_of_targets_is_drawn(choose, targets):
    graph = StateGraph(MessagesState)
    for name in ("think", "act", "tools"):
        graph.add_node(name, lambda state: state)
    graph.add_edge(START, "think")
    graph.add_edge("think", "act")
    graph.add_conditional_edges("act", choose)
    graph.add_edge("tools", "think")
    assert display.diagram(graph.compile()).text.splitlines() == [
        "START --> think",
        "think --> act",
        *(f"act -.-> {target}" for target in targets),
        "tools --> think",
    ]


def test_source_is_shown_as_text():
    def tagged():
        return "</pre><img>"

    view = display.source(tagged)
    assert (
        text_of(view.html).strip()
        == view.text
        == 'def tagged():\n    return "</pre><img>"'
    )


def test_a_long_cell_keeps_the_text_columns_aligned():
    lines = display.table(
        [{"a": "long " * 30, "b": "b"}, {"a": "short", "b": "b"}]
    ).text.splitlines()
    assert len({line.index("b") for line in lines}) == 1


def test_a_panel_follows_its_controls():
    shown = panel(
        lambda **values: display.note(values),
        n=(1, 3),
        pick={"A": 1, "B": 2},
        go=widgets.Button(),
    )
    shown.controls["n"].value, shown.controls["pick"].label = 3, "B"
    assert text_of(shown.output.value) == "{'n': 3, 'pick': 2, 'go': False}"
    shown.controls["go"].click()
    assert text_of(shown.output.value).endswith("True}")
    assert "run this cell" in shown._repr_mimebundle_()["text/plain"]


def test_a_panel_shows_an_error_as_text_and_recovers():
    shown = panel(lambda text: str(int(text)), text="<b>")
    assert "ValueError" in shown.output.value and "<b>" not in shown.output.value
    shown.controls["text"].value = "7"
    assert shown.error is None and text_of(shown.output.value) == "7"


def test_the_sweep_finds_one_bad_combination_and_unescaped_text():
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        sweep(panel(lambda a, b: str(1 / (a + b - 6)), a=(1, 3), b=[1, 2, 3]))
    with pytest.raises(AssertionError, match="became HTML"):
        sweep(panel(lambda text: text, text=""))
