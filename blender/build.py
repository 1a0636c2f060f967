"""Packs the extension as the zip that Blender installs: `python blender/build.py simkiln.zip`."""

import argparse
import zipfile
from pathlib import Path


def build(target: Path) -> None:
    here = Path(__file__).resolve()
    modules = [file for file in here.parent.glob("*.py") if file != here]
    files = [here.with_name("blender_manifest.toml"), *modules, *here.parent.parent.glob("LICENSE-*")]
    with zipfile.ZipFile(target, "w") as archive:
        for file in sorted(files):
            # A bare ZipInfo has a fixed date, so the same sources give the same zip.
            entry = zipfile.ZipInfo(file.name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path, help="the file to write")
    build(parser.parse_args().zip)
