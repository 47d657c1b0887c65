"""Build biotester/jvm/bridge.jar from the sources beside this file, or check that it is current.

python java/build.py [--check]
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
JAR = HERE.parent / "biotester" / "jvm" / "bridge.jar"
DIGEST, COMPILER = "META-INF/sources.sha256", "META-INF/compiler"


def compile_bridge() -> dict[str, bytes]:
    sources = sorted(HERE.rglob("*.java"))
    digest = hashlib.sha256(b"".join(source.read_text(encoding="utf-8").encode() for source in sources))
    version = subprocess.run(["javac", "-version"], check=True, capture_output=True).stdout.split(b".")[0]
    with tempfile.TemporaryDirectory() as folder:
        # Inline concatenation spares the JVM a bootstrap step at start-up.
        flags = ["--release", "11", "-Xlint:all,-options", "-Werror", "-XDstringConcat=inline", "-d", folder]
        subprocess.run(["javac", *flags, *sources], check=True)
        classes = {path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*.class")}
    return {DIGEST: digest.hexdigest().encode(), COMPILER: version, **dict(sorted(classes.items()))}


def is_current(fresh: dict[str, bytes]) -> bool:
    with zipfile.ZipFile(JAR) as jar:
        built = {name: jar.read(name) for name in jar.namelist()}
    # Another JDK writes other bytes, so then only the sources are compared.
    return built == fresh if built[COMPILER] == fresh[COMPILER] else built[DIGEST] == fresh[DIGEST]


if __name__ == "__main__":
    entries = compile_bridge()
    if "--check" in sys.argv:
        sys.exit(0 if is_current(entries) else "bridge.jar is stale against java/. Run: python java/build.py")
    with zipfile.ZipFile(JAR, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
