from datetime import date

import pytest
from icalendar import Calendar

from annotation.errors import RefusedError
from annotation.projects.services import project_create
from diligence.amendments.services import Links, master_link
from diligence.deadlines.services import project_deadlines
from diligence.records.services import record_of
from diligence.review.services import value_verify
from tests.support.projects import ingest

API = "/api/v1/projects/deals"
SIDES = 'between Orvane Systems Inc. ("Provider") and {customer} ("Customer")'
MASTER = f"""HOSTING AGREEMENT

This Agreement is made on {{day}} {SIDES}.

The term of this Agreement is two (2) years. It shall automatically renew for successive one-year terms unless either \
party gives sixty (60) days notice. Customer shall pay a monthly fee of $4,000.

This Agreement is governed by the laws of the State of Ohio.
"""
AMENDMENT = f"""AMENDMENT TO HOSTING AGREEMENT

This Amendment is made on {{day}} {SIDES}.

WHEREAS the parties entered into a Hosting Agreement dated {{of}}.

{{change}}
"""


def master(project, name="master.txt", day="January 1, 2022", customer="Dunmarrow Foods LLC"):
    return ingest(project, MASTER.format(day=day, customer=customer), name)


def amendment(project, name, day, change="", of="January 1, 2022", customer="DUNMARROW FOODS, L.L.C."):
    return ingest(project, AMENDMENT.format(day=day, change=change, of=of, customer=customer), name)


@pytest.fixture
def family(project):
    """The later amendment arrives first, and the master last."""
    second = amendment(project, "second.txt", "June 1, 2024", "The term is hereby extended by six (6) months.")
    change = "The term is extended until June 30, 2025. The monthly fee is increased from $4,000 to $4,500."
    return amendment(project, "first.txt", "May 1, 2023", change), second, master(project)


def terms(client, document, day):
    return client.get(f"{API}/documents/{document.pk}/terms/?on={day}").json()


def test_the_master_shows_the_terms_in_force_and_where_each_came_from(family, admin_client):
    first, second, main = family
    ends = [terms(admin_client, main, day) for day in ("2022-06-01", "2023-05-01", "2024-06-01")]
    assert [(one["terms"]["termination_date"]["value"], one["sources"]["termination_date"]) for one in ends] == [
        ("2023-12-31", main.pk),
        ("2025-06-30", first.pk),
        ("2025-12-31", second.pk),
    ]
    now = ends[-1]
    assert [amount["value"] for amount in now["terms"]["amounts"]] == ["4500.00"]
    assert (now["sources"]["amounts"], now["sources"]["jurisdiction"]) == (first.pk, main.pk)
    assert (now["dependents"], now["status"], now["notice_by"]) == ([first.pk, second.pk], "in_force", "2025-11-01")
    page = admin_client.get(f"/projects/deals/contracts/{main.pk}/terms/?on=2024-06-01").text
    assert "In force until 31 Dec 2025" in page
    assert "At first: 31 Dec 2023" in page
    assert "2 amendments" in admin_client.get(f"/projects/deals/contracts/{main.pk}/").text


def test_an_amendment_is_linked_only_to_the_one_agreement_that_fits(project):
    master(project, "other-customer.txt", customer="Birchmoor Mills Ltd")
    master(project, "older.txt", day="March 3, 2015")
    amending = amendment(project, "first.txt", "May 1, 2023")
    assert Links(project).masters == {}
    main = master(project)
    assert Links(project).masters == {amending.pk: main.pk}
    ingest(project, MASTER.format(day="January 1, 2022", customer="Dunmarrow Foods LLC") + "Copy.", "twin.txt")
    assert Links(project).masters == {}


def test_an_order_is_linked_but_leaves_the_terms_alone(project):
    main = master(project)
    text = (
        f"ORDER FORM\n\nThis Order Form {SIDES.format(customer='Dunmarrow Foods LLC')} is issued under the Hosting "
        "Agreement dated January 1, 2022.\n\nStart date: March 1, 2022\nEnd date: May 31, 2022"
    )
    order, links = ingest(project, text, "order.txt"), Links(project)
    assert links.masters == {order.pk: main.pk}
    assert links.terms(main.pk).record.termination_date.value == "2023-12-31"


def test_a_reviewer_changes_the_link_and_takes_it_back(project, family, reviewer, client):
    first, _, main = family
    other = master(project, "other.txt", customer="Birchmoor Mills Ltd")
    client.force_login(reviewer)
    address = f"{API}/documents/{first.pk}/master/"
    answer = client.put(address, {"master": other.pk}, "application/json").json()
    assert terms(client, other, "2024-01-01")["dependents"] == [first.pk]
    assert (answer["master"], answer["linked_by"]) == (other.pk, reviewer.username)
    client.post(f"/projects/deals/contracts/{first.pk}/master/", {"master": "none"})
    assert first.pk not in Links(project).masters
    assert client.delete(address).json()["master"] == main.pk
    master_link(first, master=other.pk, by=reviewer)
    other.delete()
    assert Links(project).masters[first.pk] == main.pk


def test_links_that_make_no_sense_are_refused(family, reviewer):
    first, second, main = family
    elsewhere = master(project_create(name="Other"))
    for document, target in ((first, first), (first, second), (main, first), (first, elsewhere)):
        with pytest.raises(RefusedError):
            master_link(document, master=target.pk, by=reviewer)


def test_deadlines_follow_amendments_and_corrections(project, family, reviewer, admin_client):
    main = family[-1]

    def deadlines(query):
        listed = admin_client.get(f"{API}/deadlines/?{query}").json()["results"]
        page = admin_client.get(f"/projects/deals/deadlines/?{query}").context["page"]
        assert [deadline.day.isoformat() for deadline in page] == [one["day"] for one in listed]
        return [(one["day"], one["kind"], one["document"]) for one in listed]

    assert deadlines("on=2025-06-01") == [("2025-11-01", "notice", main.pk), ("2025-12-31", "renewal", main.pk)]
    assert deadlines("on=2025-06-01&days=30") == []
    given = {"field": "termination_date", "action": "add", "value": "30 September 2025"}
    value_verify(family[1], by=reviewer, revision=record_of(family[1]).review.revision, **given)
    assert deadlines("on=2025-06-01&days=90") == [("2025-08-01", "notice", main.pk)]
    assert admin_client.get(f"{API}/deadlines/?on=soon").status_code == 400
    assert admin_client.get("/projects/deals/deadlines/?on=9999-12-31&days=x").status_code == 200


def test_an_amendment_gives_a_deadline_to_a_contract_that_had_ended(project):
    opening = f"HOSTING AGREEMENT\n\nThis Agreement is made on January 1, 2022 {SIDES}."
    text = opening.format(customer="Dunmarrow Foods LLC") + "\n\nThis Agreement expires on December 31, 2023."
    main = ingest(project, text, "master.txt")
    ingest(project, "MEMORANDUM\n\nThe hall may be used for meetings.", "endless.txt")
    assert project_deadlines(project, on=date(2025, 6, 1), days=90) == ([], 1)
    amendment(project, "first.txt", "May 1, 2023", "The term is extended until June 30, 2025.")
    (deadline,), without_an_end = project_deadlines(project, on=date(2025, 6, 1), days=90)
    assert (deadline.day, deadline.kind, deadline.document, without_an_end) == (date(2025, 6, 30), "end", main.pk, 1)


def test_the_calendar_holds_names_as_text_and_keeps_its_ids(project, admin_client):
    master(project, "a;b,c BEGIN:VEVENT.txt")
    downloads = [
        admin_client.get(f"{address}?on=2023-06-01")
        for address in ("/projects/deals/deadlines.ics", f"{API}/deadlines/calendar/")
    ]
    first, second = (Calendar.from_ical(download.content).walk("VEVENT") for download in downloads)
    assert [(event["dtstart"].dt, event["summary"]) for event in first] == [
        (date(2023, 11, 1), "Last day to give notice: a;b,c BEGIN:VEVENT.txt"),
        (date(2023, 12, 31), "Last day before it renews: a;b,c BEGIN:VEVENT.txt"),
    ]
    assert [event["uid"] for event in first] == [event["uid"] for event in second]
    assert first[0]["uid"] != first[1]["uid"]
