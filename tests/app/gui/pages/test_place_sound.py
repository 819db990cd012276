from solomic_app.gui.steps import Step
from support.window import click, until


def test_the_sound_of_a_places_take_is_shown_on_request(qtbot, window, session, places_copy):
    session.adopt(places_copy)
    window.show_step(Step.TEACH)
    listed = window.page(Step.TEACH).places
    listed.tree.setCurrentItem(listed.tree.topLevelItem(0).child(0))
    click(listed.look)
    sound = listed.take_dialog.sound
    until(qtbot, lambda: sound.analysis)
    assert sound.spectrogram.isVisible() and not sound.response.isVisible()
    assert sound.spectrogram.data.seconds == places_copy.takes[0].seconds
    listed.take_dialog.reject()
