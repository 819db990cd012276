import threading
import time

from solomic import InputError
from support.window import click, settle, until


def endless(job):
    while True:
        job.progress("Counting", 0.5)
        time.sleep(0.005)


def test_work_runs_beside_the_event_loop_and_answers_on_it(qtbot, session):
    threads = []
    session.jobs.start(
        "", lambda job: threading.get_ident(), lambda ident: threads.extend([ident, threading.get_ident()])
    )
    settle(qtbot, session)
    assert threads[0] != threads[1] == threading.get_ident()


def test_the_footer_shows_progress_and_cancels(qtbot, session, window):
    calls = []
    session.jobs.start("Job", endless, calls.append, calls.append, lambda: calls.append("finished"))
    until(qtbot, lambda: window.sidebar.job_bar.stage.text() == "Counting")
    click(window.sidebar.job_bar.cancel)
    settle(qtbot, session)
    assert calls == ["finished"]
    assert not window.sidebar.job_bar.cancel.isVisible()


def test_a_refusal_is_shown_as_plain_text(qtbot, session, window):
    def refuse(job):
        raise InputError("<b>take.wav</b> is silent.")

    session.jobs.start("", refuse)
    settle(qtbot, session)
    assert window.banner.isVisible()
    assert window.banner.text() == "<b>take.wav</b> is silent."


def test_only_the_latest_of_many_updates_is_drawn(qtbot, session):
    drawn = []

    def draw(number):
        drawn.append(number)

    session.jobs.start("", lambda job: [job.post_latest(draw, number) for number in range(100)]).ended.wait()
    settle(qtbot, session)
    assert drawn == [99]


def test_a_hung_job_is_left_behind_and_never_heard_again(qtbot, session):
    started, release, calls = threading.Event(), threading.Event(), []
    job = session.jobs.start("", lambda job: (started.set(), release.wait()), calls.append)
    started.wait()
    assert not session.jobs.abandon(0.05)
    release.set()
    job.ended.wait()
    qtbot.wait(20)
    assert calls == []


def test_edits_are_saved_in_order_even_if_the_window_closes_at_once(session, window, project_copy):
    session.adopt(project_copy)
    session.edit(lambda calibration: (time.sleep(0.1), calibration.annotate([1], "first")))
    session.edit(lambda calibration: calibration.annotate([1], "second"))
    window.close()
    with type(project_copy).open(project_copy.path) as reopened:
        assert reopened.project.take(1).note == "second"
