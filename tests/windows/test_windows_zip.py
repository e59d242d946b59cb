"""The Windows zip under Wine, in the oldest Blender that it claims, on a Windows without the Visual C++ runtime."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from bare_blenders import FOLDER, Blender, built_zip, home_in, largest_difference, made_blender

pytestmark = pytest.mark.windows

CLIP = "progress Übung 散歩.mp4"
# The process that stands for Blender starts with the runtime on its PATH.
PREAMBLE = """
(runtime,) = [folder for folder in os.get_exec_path() if folder.endswith("runtime")]
os.add_dll_directory(runtime)
os.environ["TEMP"] = os.path.abspath("temp")
"""
# blender.exe finds its runtime by a manifest, which its children do not inherit. So this process must not pass it on.
KEEP_THE_RUNTIME = """
os.environ["PATH"] = ";".join(folder for folder in os.get_exec_path() if folder != runtime)
"""
REFUSAL = """
def refusal(function, *arguments):
    try:
        function(*arguments)
    except api.FootfallError as error:
        return str(error)
"""


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def blender(tmp_path_factory):
    root = made_blender("windows")
    # Root may write anywhere, unless it gives that right up.
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    with home_in(tmp_path_factory.mktemp("windows")) as home:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(root / "prefix"),
            "WINEDEBUG": "-all",
            # Wine's own ucrtbase lacks functions that SciPy calls. Its stand-ins for the runtime must not be used.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b;msvcp140,vcruntime140,vcruntime140_1=n",
            "WINEPATH": on_windows(root / "runtime"),
            "BLENDER_USER_RESOURCES": on_windows(home / "blender"),
        }
        command = [*as_a_user, "wine", root / "Blender/4.4/python/bin/python.exe", "-X", "utf8"]
        try:
            blender = Blender(command, home, environment, PREAMBLE)
            blender.install(built_zip("windows-x64", "3.11"))
            blender.preamble += KEEP_THE_RUNTIME
            yield blender
        finally:
            subprocess.run(["wineserver", "--kill"], env=environment)


@contextmanager
def unwritable(*folders):
    for folder in folders:
        folder.chmod(0o555)
    try:
        yield
    finally:
        for folder in folders:
            folder.chmod(0o755)


def test_a_capture_finds_blenders_runtime_and_gives_what_linux_does(blender, blind_take):
    shutil.copy(blender.home / "walk.mp4", blender.home / CLIP)
    blender.run(f"""
bpy.ops.footfall.capture(filepath=os.path.abspath({CLIP!r}))
api.export_take(bpy.context.object, os.path.abspath("walk.take"))
api.export(bpy.context.object, os.path.abspath("walk.fbx"))
""")
    assert largest_difference(blender.home / "walk.take", blind_take) < 0.002
    assert (blender.home / "walk.fbx").read_bytes().startswith(b"Kaydara FBX Binary")
    (log,) = blender.cache.rglob("last-capture.log")
    for words in ("Windows-10", "Blender 4.4", CLIP, "exit status 0"):
        assert words in log.read_text("utf-8")


def test_without_blenders_runtime_either_the_refusal_says_what_to_install(blender):
    link = FOLDER / "windows/Blender/blender.crt"
    hidden = link.rename(link.with_name("hidden"))
    try:
        refusal = blender.run(REFUSAL + 'result = refusal(api.capture, os.path.abspath("walk.mp4"))')
    finally:
        hidden.rename(link)
    assert "0xC0000135" in refusal and "Visual C++ Redistributable" in refusal


def test_a_cancel_ends_the_worker_and_leaves_nothing(blender):
    result = blender.run("""
import glob, time
objects = len(bpy.data.objects)
job = api.start_capture(os.path.abspath("walk.mp4")).job
while job.worker.running and not job.worker.done:
    time.sleep(0.005)
result = {"running": [job.worker.running], "scratch": [len(glob.glob("temp/footfall-*"))]}
job.cancel()
result["running"].append(job.worker.running)
result["scratch"].append(len(glob.glob("temp/footfall-*")))
result["new objects"] = len(bpy.data.objects) - objects
""")
    assert result == {"running": [True, False], "scratch": [1, 0], "new objects": 0}


def test_an_unwritable_output_folder_is_refused_and_an_unwritable_cache_is_not(blender):
    locked = blender.home / "locked"
    locked.mkdir()
    shutil.rmtree(blender.cache, ignore_errors=True)
    blender.cache.mkdir(parents=True)
    extension = [blender.extension, *filter(os.path.isdir, blender.extension.rglob("*"))]
    with unwritable(locked, blender.cache, *extension):
        refusals = blender.run(f"""{REFUSAL}
bpy.ops.footfall.capture(filepath=os.path.abspath("walk.mp4"))
writers = [(api.export_take, "locked/a.take"), (api.export, "locked/a.bvh"), (api.export, "locked/a.fbx")]
result = [refusal(write, bpy.context.object, os.path.abspath(path)) for write, path in writers]
""")
    for refusal, name in zip(refusals, ("a.take", "a.bvh", "a.fbx"), strict=True):
        assert f"{name}: cannot be written" in refusal
    assert not [*locked.iterdir(), *blender.cache.iterdir()]


def test_an_output_is_replaced_unless_another_program_holds_it_open(blender, take_file):
    shutil.copy(take_file, blender.home / "sample.take")
    for name in ("free.bvh", "held.bvh"):
        (blender.home / name).write_text("old")
    free, held = blender.run(f"""{REFUSAL}
armature = api.import_take(os.path.abspath("sample.take")).armature
with open("held.bvh"):
    result = [refusal(api.export, armature, os.path.abspath(name)) for name in ("free.bvh", "held.bvh")]
""")
    assert free is None and (blender.home / "free.bvh").read_text().startswith("HIERARCHY")
    assert "open in another program" in held and (blender.home / "held.bvh").read_text() == "old"
    assert not list(blender.home.glob(".footfall-*"))
