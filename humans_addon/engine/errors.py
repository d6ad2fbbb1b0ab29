"""The errors that a user can cause. Each message names the cause and the way out."""


class HumansError(Exception):
    """A mistake in the user's input, shown as one line with no traceback."""


class RigError(HumansError):
    """The character or its mapping cannot be used."""


class JobError(HumansError):
    """The job asks for something that makes no sense."""


class GroundError(HumansError):
    """The world has no way where the job wants one. The message names the place, and the object there."""

    def __init__(
        self, message: str, place: tuple[float, float, float] | None = None, object: str | None = None
    ) -> None:
        super().__init__(message)
        self.place = place  # in world space
        self.object = object
