"""The errors that are no bugs. Commands show them without a traceback."""


class InputError(Exception):
    """Faults in the study, the data or the call. Each message names its place, the value found and the remedy."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(self.faults)


class WorkerLost(RuntimeError):
    def __str__(self) -> str:
        return (
            "A worker process was killed, most likely for want of memory. Earlier runs are unharmed. "
            "Try again with fewer at once, as with --jobs 1."
        )
