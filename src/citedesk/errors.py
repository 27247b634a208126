"""The errors that callers can act on."""


class CitedeskError(Exception):
    """Bad input or usage. The message names the cause and the fix; `code` is stable for scripts."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def missing_extra(feature: str, extra: str) -> CitedeskError:
    fix = f'Run `pip install ".[{extra}]"` in the citedesk folder, or add [{extra}] to how you installed it.'
    return CitedeskError("missing_extra", f"{feature} needs the `{extra}` extra. {fix}")
