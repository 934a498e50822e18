from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, model_validator

from firmware.captions.settings import CaptionSettings
from hw.inserter.port import check_address
from hw.inserter.settings import LinkSettings, Protocol

InLowerCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Address = Annotated[str, AfterValidator(check_address)]
PACKET_FORMATS = ("grand-alliance", "cdp")


class OutputSettings(BaseModel, frozen=True, extra="forbid"):
    inserter: Address
    protocol: Annotated[Protocol, InLowerCase] = "eeg"
    link: LinkSettings = LinkSettings()
    captions: CaptionSettings = CaptionSettings()

    @model_validator(mode="after")
    def _link_suits_protocol(self) -> Self:
        check_link(self.protocol, self.link)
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
