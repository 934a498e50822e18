import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr, model_validator

from firmware.captions.settings import CaptionSettings
from hw.inserter.port import check_address
from hw.inserter.settings import LinkSettings, Protocol

InLowerCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Address = Annotated[str, AfterValidator(check_address)]
PACKET_FORMATS = ("grand-alliance", "cdp")
SCREENS = "screens"  # the output of a box that has no inserter


class OutputSettings(BaseModel, frozen=True, extra="forbid"):
    inserter: Address
    protocol: Annotated[Protocol, InLowerCase] = "eeg"
    link: LinkSettings = LinkSettings()
    captions: CaptionSettings = CaptionSettings()

    @model_validator(mode="after")
    def _link_suits_protocol(self) -> Self:
        check_link(self.protocol, self.link)
        return self


class StreamSettings(BaseModel, frozen=True, extra="forbid"):
    service: Annotated[Literal["obs", "youtube", "zoom"], InLowerCase]
    url: SecretStr
    password: SecretStr = SecretStr("")
    language: str | None = Field(default=None, pattern=r"^[a-z]{2}-[A-Z]{2}$")  # for Zoom

    @model_validator(mode="after")
    def _url_suits_service(self) -> Self:
        scheme = "ws" if self.service == "obs" else "http"
        if not re.fullmatch(rf"{scheme}s?://[!-~]+", self.url.get_secret_value()):
            raise ValueError(f"the url for {self.service} starts with {scheme}:// or {scheme}s://, and has no spaces")
        return self


def check_link(protocol: Protocol, link: LinkSettings) -> None:
    link = link.completed(protocol)
    if protocol in PACKET_FORMATS:
        if link.mode == "text" or link.dial or link.monitor or link.framing != "8N1":
            raise ValueError(f"{protocol} is 8N1 only, with no text mode, modem or monitor; remove those from [link]")
    elif not link.take_command:
        raise ValueError('this inserter needs a link.take_command, such as "^A3 2 F{field}<cr>"')
    if link.monitor and not (check_address(link.monitor) and link.echo_command):
        raise ValueError("link.monitor needs a link.echo_command for this inserter")
