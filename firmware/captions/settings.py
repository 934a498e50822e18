from typing import Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from firmware.captions.codes import Channel

Position = Literal["normal", "lifted", "top"]


class CaptionSettings(BaseModel, frozen=True, extra="forbid"):
    rows: Literal[2, 3, 4] = 3
    base_row: int = Field(default=15, ge=2, le=15)
    lifted_row: int | None = Field(default=None, ge=2, le=15)  # by default, three rows higher
    channel: Channel = "CC1"
    erase_after_s: float = Field(default=4.0, ge=1, le=15)
    double_codes: bool = True  # off only for an inserter that doubles them itself
    french_space_before: str = Field(default="?!;:", pattern=r"^[?!;:]*$")  # ":" in Canadian usage

    @field_validator("channel", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.upper() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _window_fits(self) -> Self:
        for row in filter(None, (self.base_row, self.lifted_row)):
            if row < self.rows:
                raise ValueError(f"{self.rows} rows do not fit above base row {row}; give {self.rows} or more")
        return self

    def row_at(self, position: Position) -> int:
        lifted = self.lifted_row or max(self.base_row - 3, self.rows)
        return {"normal": self.base_row, "lifted": lifted, "top": self.rows}[position]
