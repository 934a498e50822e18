"""What is wrong with a running box, and how it is doing."""

from typing import Any

from firmware.on_air.parts import Parts
from firmware.team.floor import OWN
from firmware.words.library import empty_topic

STALLED_S = 2.0
DEAD_S = 3.0  # no real microphone gives digital silence


def faults(box: Parts, no_audio_for_s: float, now_s: float) -> dict[str, str | None]:
    """Every kind of alarm, with its message if it stands."""
    desk, limits = box.desk, box.desk.settings.alarms
    temperature_c, fastest = box.surroundings.temperature_c or 0, desk.settings.style.fastest_words_a_minute
    late_s = max([box.decoder.backlog_s, *(link.lateness_s(now_s) for link in box.outputs.links if not link.fault)])
    is_late = late_s > limits.longest_delay_s and box.feed.is_starved  # a pipe ahead of the clock is not late
    uncaptioned = desk.is_on_air and box.team.holds_the_air and desk.uncaptioned_speech_s > limits.uncaptioned_speech_s
    found: dict[str, object] = {
        "audio": _audio_fault(box, no_audio_for_s),
        "decoder": box.decoder.fault,
        "captions": uncaptioned and "There is speech, but no captions. Check the language and the sound.",
        "delay": (is_late or box.decoder.backlog_s > limits.longest_delay_s)
        and f"Captions are {late_s:.0f} s late. Check the load and the inserter.",
        **{f"inserter {link.name}": link in box.outputs.in_use and link.fault for link in box.outputs.links},
        "gamepad": box.gamepad.fault,
        "headset": box.headset and box.headset.fault,
        "partner": box.team.fault or (box.network and box.network.fault),
        "heat": temperature_c >= limits.hottest_c and f"The box is at {temperature_c:.0f} °C. Check its cooling.",
        "disk": box.keeper.fault,
        "clock": _clock_fault(box),
        "settings": box.surroundings.settings_fault,
        "unit": box.surroundings.unit_fault,
        "words": box.decoder.stock.fault,
        "voice": box.decoder.stock.voice_fault,
        "topic": desk.topic not in desk.settings.style.topics
        and empty_topic(desk.topic, desk.language, box.decoder.stock),
        "script": desk.script_fault,
        "restart": None,  # it is raised as the box starts
        "clipping": desk.meter.is_clipping and not desk.muted and "The audio is clipping. Turn it down.",
        "rate": desk.is_on_air and desk.words_a_minute > fastest and f"Over {fastest} words a minute are hard to read.",
        "overrun": desk.air.overrunning and "The programme has overrun its slot. It stays on air until it is quiet.",
    }
    return {kind: str(message) if message else None for kind, message in found.items()}


def _audio_fault(box: Parts, no_audio_for_s: float) -> str | None:
    desk = box.desk
    if no_audio_for_s > STALLED_S:
        return (
            box.capture.why_silent
            if box.capture and box.team.voice == OWN
            else f"No audio for {STALLED_S:g} s. Check its source."
        )
    if desk.muted or not desk.is_on_air or not box.capture or box.team.voice != OWN:
        return None
    if box.feed.kind == "device" and desk.meter.dead_for_s > DEAD_S:
        return "The sound card gives only digital silence. Check the microphone."
    is_quiet = desk.meter.quiet_for_s > desk.settings.alarms.quiet_s
    return "The audio is silent. Check its source and its level." if is_quiet else None


def _clock_fault(box: Parts) -> str | None:
    if box.clock.is_wrong:
        return "The clock is wrong. Set it, or check the time server."
    waits = box.desk.settings.schedule.slots and not box.clock.is_trusted
    return "The schedule waits for a trusted clock. Check the time server, or schedule.trust_clock." if waits else None


def status(box: Parts) -> dict[str, Any]:
    desk, drift_ppm = box.desk, box.desk.clock.drift_ppm
    return {
        "name": desk.settings.name,
        "on_air": desk.is_on_air,
        "by": "break" if desk.air.in_break else desk.air.state.reason,
        "muted": desk.muted,
        "language": desk.language,
        "topic": desk.topic,
        "script": str(desk.script) if desk.script else None,
        "position": desk.position,
        "respeaker": box.team.people[OWN].name,
        "practising": desk.is_practising,
        "holds_the_air": box.team.holds_the_air,
        "team": box.team.status(),
        "inserter": box.outputs.chosen,
        "topics": desk.topics,
        "recording": recorded_voice(box) is not None,
        "level_dbfs": round(desk.meter.level_dbfs),
        "overruns": box.capture.overruns if box.capture else 0,
        "drift_ppm": None if drift_ppm is None else round(drift_ppm),
        "backlog_s": round(box.decoder.backlog_s, 2),
        "words_a_minute": round(desk.words_a_minute),
        "outputs": {
            link.name: "fault" if link.fault else "live" if link.is_live else "released" for link in box.outputs.links
        },
        "gamepads": box.gamepad.pads.names,
        "clock_trusted": box.clock.is_trusted,
        "temperature_c": box.surroundings.temperature_c,
        "alarms": dict(box.alarms.standing),
    }


def hears_programme(box: Parts) -> bool:
    return box.team.voice == OWN and box.team.own_is_programme


def recorded_voice(box: Parts) -> str | None:
    """The respeaker whose voice may be recorded at this moment."""
    person = box.team.people.get(box.team.voice)
    is_heard = box.desk.is_on_air and not box.desk.muted and box.team.holds_the_air
    return person.name if person and person.may_be_recorded and is_heard and not hears_programme(box) else None
