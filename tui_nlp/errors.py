"""The one error that users are meant to see."""

from tui_nlp.language import Text, render


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the remedy, in the reader's language."""

    def __init__(self, message: Text) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return render(self.message)
