"""Each line that is to have a buffer ends in its name, or in `-` if the source gives none."""
# mypy: ignore-errors
from minicl import Buffer


def make():
    return Buffer()


def prepare():
    """It has a (docstring."""
    fresh = Buffer()
    fresh.length()
    return fresh


class Image:
    def __init__(self):
        self.memory = Buffer()


plain = Buffer(int("64"))  # plain
annotated: Buffer = Buffer()  # annotated
spread = Buffer(  # spread
    size=64,
)
summed = plain + 1  # summed
copied = plain.copy()  # copied
made = make()  # made
prepared = prepare()  # prepared
camera = Image()  # camera
pool = [Buffer() for _ in range(2)]  # pool[]
pool.append(Buffer())  # pool[]
pool[0] = Buffer()  # pool[0]
length = Buffer().length()  # -
options = dict(
    target=Buffer()  # -
)
text = "wrong = Buffer()"; Buffer()  # noqa: E702  # -
