"""Trains a face network with hard-negative mining, and writes a model for `fragsight faces --model`."""

import argparse
import random
import sys
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from data import DataError, Faces, read_backgrounds, read_faces
from export import save_model
from graphics import make_graphics
from mining import hard_crops, random_crops
from networks import PRESETS, Network
from samples import background_windows, face_windows, non_face_windows

HELD_OUT = 32  # The last of every so many faces and background images is kept for the progress report.
BATCHES_MADE_AT_ONCE = 8


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--faces", type=Path, required=True, help="a folder with faces.csv and its sheets")
    parser.add_argument("--backgrounds", type=Path, nargs="+", required=True, help="folders of images without faces")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the model, written after every round")
    parser.add_argument("--preset", choices=PRESETS, default="default", help="which network")
    parser.add_argument("--rounds", type=positive, default=17, help="of training, each followed by mining")
    parser.add_argument("--steps", type=positive, default=400, help="in each round")
    parser.add_argument("--batch", type=positive, default=4096, help="windows in each step, a third of them faces")
    parser.add_argument("--views", type=positive, default=16384, help="of backgrounds, searched in each round")
    parser.add_argument("--seed", type=int, default=1, help="for every random choice")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu", help="PyTorch's")
    arguments = parser.parse_args()
    if arguments.batch < 8:
        parser.error("--batch must be at least 8")
    if arguments.output.is_dir() or not arguments.output.parent.is_dir():
        parser.error(f"{arguments.output} must name a file in a folder that exists")
    return arguments


def load(arguments: argparse.Namespace) -> list[tuple[Faces, Tensor]]:
    """The faces and backgrounds to train on, and then those held out."""
    faces, images = read_faces(arguments.faces), read_backgrounds(arguments.backgrounds)
    if min(len(faces.tiles), len(images)) < HELD_OUT:
        raise DataError(f"at least {HELD_OUT} faces and {HELD_OUT} background images are needed")
    chance = random.Random(arguments.seed)
    parts = []
    for held in (False, True):
        chosen = (torch.arange(len(faces.tiles)) % HELD_OUT == HELD_OUT - 1) == held
        squares = torch.cat([image for i, image in enumerate(images) if (i % HELD_OUT == HELD_OUT - 1) == held])
        squares = torch.cat([squares, make_graphics(len(squares) // 6, squares, chance)]).to(arguments.device)
        parts.append((Faces(*(values[chosen].to(arguments.device) for values in (faces.tiles, faces.poses))), squares))
    return parts


def loss_of(network: Network, face_batch: Tensor, truth: Tensor, non_face_batch: Tensor) -> Tensor:
    outputs = network(torch.cat([face_batch, non_face_batch])).flatten(1)
    with torch.autocast(outputs.device.type, enabled=False):
        logits, faces = network.logits(outputs), len(truth)
        mistakes = functional.softplus(torch.cat([-logits[:faces], logits[faces:]]))
        return mistakes.mean() + network.placement_loss(outputs[:faces], truth)


@torch.no_grad()
def report(network: Network, faces: Faces, backgrounds: Tensor, views: int) -> str:
    """On the same distorted windows every time, so that rounds compare."""
    with torch.random.fork_rng([backgrounds.device] if backgrounds.is_cuda else []):
        torch.manual_seed(0)
        windows, truth = face_windows(faces, background_windows(random_crops(backgrounds, 64), 8 * len(faces.tiles)))
        _, false_logits = hard_crops(network, backgrounds, views, 10)
    outputs = network(windows).flatten(1)
    recall = (network.logits(outputs) > false_logits[-1]).float().mean()
    yaw, roll = (network.yaw_and_roll(outputs) - truth[:, 3::2]).abs().mean(0)
    return f"held out: {recall:.1%} of faces beat the tenth best non-face; yaw {yaw:.1f}, roll {roll:.1f} degrees off"


def train(arguments: argparse.Namespace) -> None:
    torch.manual_seed(arguments.seed)
    torch.backends.cudnn.benchmark = True
    (faces, backgrounds), held_out = load(arguments)
    network = PRESETS[arguments.preset]().to(arguments.device, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 6e-3, total_steps=arguments.rounds * arguments.steps + 1, pct_start=0.1
    )
    third, mined = arguments.batch // 3, arguments.steps * arguments.batch // 48 + 1
    hard = random_crops(backgrounds, arguments.views // 8 + 1)
    start = time.monotonic()
    for round_number in range(1, arguments.rounds + 1):
        plain = random_crops(backgrounds, arguments.views // 8 + 1)
        network.train()
        for first in range(0, arguments.steps, BATCHES_MADE_AT_ONCE):
            count = min(BATCHES_MADE_AT_ONCE, arguments.steps - first)
            windows, truth = face_windows(faces, background_windows(plain, third * count))
            others = non_face_windows(faces, plain, hard, 2 * third * count)
            for step in range(count):
                with torch.autocast(backgrounds.device.type, torch.bfloat16):
                    loss = loss_of(network, windows[step::count], truth[step::count], others[step::count])
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                schedule.step()
        network.eval()
        save_model(network, arguments.output)
        with torch.autocast(backgrounds.device.type, torch.bfloat16):
            crops, _ = hard_crops(network, backgrounds, arguments.views, mined)
        hard = torch.cat([crops, hard])[: 10 * mined]
        progress = f"round {round_number}, {time.monotonic() - start:.0f} s, loss {loss.item():.3f}"
        print(f"{progress}; {report(network, *held_out, arguments.views // 8 + 1)}", file=sys.stderr)


if __name__ == "__main__":
    try:
        train(parse_arguments())
    except (DataError, OSError) as error:
        print(f"train.py: {error}", file=sys.stderr)
        sys.exit(2)
