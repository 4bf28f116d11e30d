"""How instrumented code is known."""

from types import CodeType

#: The last constant of all instrumented code is a tuple that starts with this.
TAG = "\0npcompat"


def is_instrumented(code: CodeType) -> bool:
    last = code.co_consts[-1] if code.co_consts else None
    return type(last) is tuple and last[:1] == (TAG,)
