import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, HttpUrl, SecretStr


def _host(name: str) -> str:
    if not re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-fA-F]*(:[0-9a-fA-F]*){2,7}", name):
        raise ValueError("give a host's name or address alone; its port is snmp_port")
    return name


class AlarmSettings(BaseModel, frozen=True, extra="forbid"):
    webhook: HttpUrl | None = None
    snmp_host: Annotated[str, AfterValidator(_host)] | None = None
    snmp_port: int = Field(default=162, ge=1, le=65_535)
    snmp_community: SecretStr = SecretStr("public")
    # Net-SNMP keeps this branch for local use; a station with an enterprise number can give its own.
    snmp_oid: Annotated[str, Field(pattern=r"^1\.3(\.\d{1,9}){2,30}$")] = "1.3.6.1.4.1.8072.9999.9999.21"
    quiet_s: float = Field(default=30, ge=3, le=3600)
    uncaptioned_speech_s: float = Field(default=30, ge=3, le=600)
    longest_delay_s: float = Field(default=4, ge=2, le=30)
    hung_decoder_s: float = Field(default=4, ge=2, le=600)  # for one step
    hottest_c: float = Field(default=80, ge=40, le=110)
