#!/usr/bin/env bash
# Makes the README's pictures from the samples.
set -euo pipefail
cd "$(dirname "$0")/.."
simkiln=${SIMKILN:-cargo run --release --quiet --}

for sample in wrecking_ball cloth fountain; do
  $simkiln preview "samples/$sample.yaml" -o "docs/images/$sample.gif" --size 272x180 --frames 0..90:2 --quality high
done
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
$simkiln bake samples/marbles.yaml -o "$scratch" --variant 0 --format rgb --frames 24 --set render/quality=best \
  --set render/samples=2048 --set screen_width=824 --set screen_height=320
cp "$scratch/000000/camera/rgb/0024.png" docs/images/marbles.png
$simkiln preview samples/fabrics.yaml -o docs/images/fabrics.png --frames last --size 640x260 --quality high
$simkiln preview samples/movi_f.yaml -o docs/images/variants.png --variants 6 --columns 6 --size 134 --frames 8 --quality best
$simkiln preview samples/cape.yaml -o docs/images/cape.png --frames 0..72:18 --columns 5 --size 170x260 --quality high
$simkiln preview samples/wall.yaml -o docs/images/wall.png --frames 10..58:16 --columns 4 --size 212x170 --quality high
