"""Render the animation at the top of the README: the sample, beside a character that plays its capture.

python tools/render_readme.py CHARACTER

The README's shows GDQuest's Mannequiny (CC BY 4.0). It needs bpy, EGL and ffmpeg.
"""

import subprocess
import tempfile
from pathlib import Path

import bpy

from command_line import parser_for, run
from footfall.addon import api
from footfall.addon.headless.open_files import open_character

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "sample_scenes/walk.mp4"
WIDTH, HEIGHT = 400, 270  # pixels, of each half
FRAME_STEP = 2
_TILE = 0.5  # metres
_TILES = 40  # along each side of the floor
_SKY = 0.35, 0.39, 0.44
_FLOOR = (0.75, 0.8, 0.85, 1), (0.9, 0.93, 0.97, 1)
_CHARACTER = 0.9, 0.3, 0.05, 1
# Denoising and few colours without dither keep the footage's half small.
_FILTERS = (
    "[0]framestep={step},scale=-2:{height},crop={width},hqdn3d=4:4:12:12[footage];[1]crop={width}[character];"
    "[footage][character]hstack=shortest=1,"
    "split[a][b];[a]palettegen=max_colors=96[palette];[b][palette]paletteuse=dither=none:diff_mode=rectangle"
)


def stage(character_file: Path) -> None:
    """The character on a tiled floor, seen through the footage's own camera."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    character = open_character(character_file, "")
    capture = api.capture(SAMPLE, api.import_camera(SAMPLE.with_suffix(".camera.json"), SAMPLE))
    for material in bpy.data.materials:
        material.diffuse_color = _CHARACTER
    api.retarget(capture.armature, character)

    bpy.ops.mesh.primitive_grid_add(x_subdivisions=_TILES, y_subdivisions=_TILES, size=_TILES * _TILE)
    floor = bpy.context.object.data
    for colour in _FLOOR:
        floor.materials.append(bpy.data.materials.new("Floor"))
        floor.materials[-1].diffuse_color = colour
    for tile in floor.polygons:
        tile.material_index = sum(divmod(tile.index, _TILES)) % 2


def render(folder: Path) -> None:
    """Numbered pictures, from 0."""
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = _SKY
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.view_settings.view_transform = "Standard"
    scene.display.shading.color_type = "MATERIAL"
    scene.view_settings.exposure = 1
    scene.display.shading.show_shadows = True
    scene.display.render_aa = "5"
    scene.render.resolution_x = round(HEIGHT * scene.render.resolution_x / scene.render.resolution_y)
    scene.render.resolution_y = HEIGHT
    for number, frame in enumerate(range(scene.frame_start, scene.frame_end + 1, FRAME_STEP)):
        scene.frame_set(frame)
        scene.render.filepath = str(folder / f"{number}.png")
        bpy.ops.render.render(write_still=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("character", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs/walk.gif")
    args = parser.parse_args()

    stage(args.character)
    with tempfile.TemporaryDirectory() as folder:
        render(Path(folder))
        rate = bpy.context.scene.render.fps / FRAME_STEP
        inputs = ["-i", str(SAMPLE), "-framerate", str(rate), "-i", f"{folder}/%d.png"]
        filters = _FILTERS.format(step=FRAME_STEP, width=WIDTH, height=HEIGHT)
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", *inputs, "-filter_complex", filters, str(args.output)], check=True
        )
    print(f"{args.output}: {args.output.stat().st_size // 1000} kB")


if __name__ == "__main__":
    run(main)
