"""The one error that a user can mend. Commands show it without a traceback and exit with status 2."""


class InputError(Exception):
    """Faults in the study, the data or the call. Each message names its place, the value found and the remedy."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(self.faults)
