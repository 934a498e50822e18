from typing import Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from firmware.captions.codes import Channel


class CaptionSettings(BaseModel, frozen=True, extra="forbid"):
    rows: Literal[2, 3, 4] = 3
    base_row: int = Field(default=15, ge=2, le=15)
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
        if self.base_row < self.rows:
            raise ValueError(f"{self.rows} rows do not fit above base row {self.base_row}")
        return self
