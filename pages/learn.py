"""Learn: one question at a time, each with a figure that the real core computes."""

from pages.ui.session.current import current_session
from pages.ui.views.learn import lessons
from pages.ui.widgets.heading import heading
from pages.ui.widgets.tabs import lazy_tabs

session = current_session()
heading("Learn", session, names_the_data=False)
lazy_tabs(session, lessons.TABS_KEY, lessons.LESSONS)
session.jobs.get("lessons", None, lessons.work_ahead, is_spare=True).begin()
