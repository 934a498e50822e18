"""Writes an organisation's signed files, and its dictionary, to a USB stick.

Each stick has a key of its own, which is sealed for each box that is not revoked.
"""

import json
import shutil
from pathlib import Path

from cryptography.fernet import Fernet
from sqlalchemy import select

from decoder_core.files import replacing
from firmware.errors import BoxError
from firmware.sync.messages import DICTIONARY
from firmware.sync.sources import STICK_KEYS, box_cipher, stick_folder_name
from provisioning.server import dictionary
from provisioning.server.fleet import Fleet, Record
from provisioning.server.releases import Publisher
from provisioning.server.revoking import check_not_held
from provisioning.server.tables import boxes


def write_stick(fleet: Fleet, organisation: Record, stick: Path) -> Path:
    if not stick.is_dir():
        raise BoxError(f"There is no folder {stick}. Mount the stick first.")
    publisher, cipher = Publisher(fleet, organisation.id), Fernet(key := Fernet.generate_key())
    with fleet.reading() as db:
        check_not_held(db, organisation.id)
        members = db.execute(select(boxes.c.id, boxes.c.key).filter_by(organisation=organisation.id, revoked=False))
        keys = {box.id: box_cipher(box.key).encrypt(key).decode() for box in members}
        listed = publisher.store(dictionary.changes_since(db, organisation.id, 0).model_dump_json().encode())
    folder = stick / stick_folder_name(organisation.mark)
    with publisher.locked():
        signed = publisher.publish({DICTIONARY: publisher.path_of(listed)})
        metadata = {path.name: path.read_bytes() for path in publisher.repository.metadata.glob("*.json")}
    shutil.rmtree(folder, ignore_errors=True)
    with replacing(folder) as made:
        for part in ("metadata", "files"):
            (made / part).mkdir(parents=True)
        (made / STICK_KEYS).write_text(json.dumps(keys))
        for name, content in metadata.items():
            (made / "metadata" / f"{name}.sealed").write_bytes(cipher.encrypt(content))
        for path in set(signed.values()):
            if path.parent == fleet.public:
                shutil.copyfile(path, made / "files" / path.name)
            else:
                (made / "files" / f"{path.name}.sealed").write_bytes(cipher.encrypt(path.read_bytes()))
    return folder
