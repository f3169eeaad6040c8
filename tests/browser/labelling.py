"""Use the Label page's desk as a person would."""

from playwright.sync_api import expect


class Desk:
    def __init__(self, page):
        self.page = page
        self.card = page.locator(".desk .card")

    def part(self, selector):
        return self.page.locator(f".desk {selector}")

    def ready(self):
        expect(self.part(".choice").first).to_be_visible()
        return self

    def saved(self):
        expect(self.part(".saving")).to_have_text("✓ All saved")

    def watch(self):
        """From now on, note what each key meant on the screen at the moment it was pressed."""
        self.card.evaluate(
            """card => {
              const desk = card.closest('.desk');
              [window.meant, window.whileStopped] = [[], 0];
              addEventListener('keydown', ({key}) => {
                const choices = [...desk.querySelectorAll('.choice')];
                const choice = choices.find(c => c.querySelector('kbd').textContent === key);
                if (desk.classList.contains('stopped')) return window.whileStopped++;
                if (!choice) return;
                const row = Number(card.querySelector('.about b').textContent.split(' ')[1]);
                window.meant.push([row, choice.querySelector('.name').textContent]);
              }, true);
            }"""
        )
        return self

    @property
    def meant(self):
        """Pairs of a row's number and its label, in the order of the keys."""
        return [tuple(pair) for pair in self.page.evaluate("window.meant")]

    @property
    def keys_while_stopped(self):
        """The desk stops, and says so, when the server is seconds behind."""
        return self.page.evaluate("window.whileStopped")

    @property
    def unsaved(self):
        return int(self.part(".saving").get_attribute("data-unsaved"))
