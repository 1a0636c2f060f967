// vat_three.js FOLDER: validates a variant's `vat.glb`, and prints the vertices and normals of each frame as JSON.
// three.js reads the mesh, and the player in `tools` decodes the texture.
import { readFileSync } from "node:fs";

import validator from "gltf-validator";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const read = (name) => new Uint8Array(readFileSync(`${process.argv[2]}/${name}`));
const source = readFileSync(new URL("../../tools/vat.js", import.meta.url), "utf8");
const linked = source.replace('"three"', JSON.stringify(import.meta.resolve("three")));
const { decodeTexture } = await import(`data:text/javascript,${encodeURIComponent(linked)}`);

const { issues } = await validator.validateBytes(read("vat.glb"));
const gltf = await new GLTFLoader().parseAsync(read("vat.glb").buffer, "");
const { width, height, data } = await decodeTexture(read("vat.png").buffer);
const { Min, Max, Frames } = JSON.parse(new TextDecoder().decode(read("vat-remap_info.json")))["os-remap"];
const frames = Array.from({ length: Frames }, () => []);
gltf.scene.traverse((mesh) => {
  const { position, uv1 } = mesh.geometry?.attributes ?? {};
  for (let at = 0; at < (position?.count ?? 0); at++) {
    frames.forEach((vertices, frame) => {
      const texel = (down) => {
        const row = Math.floor((uv1.getY(at) + down) * height) + frame;
        return [...data.subarray(4 * (row * width + Math.floor(uv1.getX(at) * width))).subarray(0, 3)];
      };
      const [x, y, z] = texel(0).map((share, axis) => Min[axis] + share * (Max[axis] - Min[axis]));
      const [nx, ny, nz] = texel(0.5).map((share) => 2 * share - 1);
      vertices.push([position.getX(at) + x, position.getY(at) + z, position.getZ(at) - y, nx, nz, -ny]);
    });
  }
});
console.log(JSON.stringify({ frames, problems: issues.messages.filter((message) => message.severity <= 1) }));
