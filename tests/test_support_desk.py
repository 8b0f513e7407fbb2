"""Lesson 11's desk: each ticket's due refund follows from its words and its orders."""

import pytest

from course_lib.tasks.support_desk import Desk, support_tickets


@pytest.mark.parametrize("seed", range(5))
def test_what_is_due_follows_from_the_ticket(seed):
    desk, tickets = Desk(seed=seed), support_tickets(seed)
    assert len({ticket.customer for ticket in tickets}) == 16
    for ticket in tickets:
        orders = desk.orders_of(ticket.customer)
        assert tuple(orders) == ticket.orders
        request = ticket.text.split(", but ")[-1]
        named = [one for one in orders if one.item in request or one.id in request]
        assert len(named) == {"never bought": 0, "two alike": 2}.get(ticket.kind, 1)
        owed = [one for one in named[-1:] if not one.refunded and "?" not in request]
        part = 5 if "5 crowns" in request else None
        assert ticket.due == tuple((one.id, part or one.price) for one in owed)


def test_a_refund_is_listed_and_outlasts_the_connection(tmp_path):
    ticket = support_tickets()[0]
    desk = Desk(tmp_path / "desk.db")
    assert desk.paid() == ()
    order = ticket.orders[0].id
    desk.refund(order, 4)
    desk.refund(order, 3)
    desk.close()

    again = Desk(tmp_path / "desk.db")
    assert again.paid() == ((order, 4), (order, 3))
    assert "7 refunded" in again.find_orders(f" {ticket.customer.upper()} ")
    assert Desk().paid() == ()


def test_bad_input_pays_nothing_and_says_why():
    desk, order = Desk(), support_tickets()[0].orders[0].id
    assert "no order" in desk.refund("' OR 1 --", 5)
    assert "1 or more" in desk.refund(order, 0)
    assert "full name" in desk.find_orders("Ada")
    assert desk.paid() == ()
