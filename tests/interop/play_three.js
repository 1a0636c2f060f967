// play_three.js FILE REQUEST OUT: validates a glTF file, plays it in three.js, and writes what it
// evaluates to. REQUEST and OUT are JSON, as `check.py` describes.
import { readFileSync, writeFileSync } from "node:fs";

import validator from "gltf-validator";
import { AnimationMixer, LoopOnce, Quaternion, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [file, requestFile, outFile] = process.argv.slice(2);
const request = JSON.parse(readFileSync(requestFile, "utf8"));
const bytes = new Uint8Array(readFileSync(file));
const { issues } = await validator.validateBytes(bytes);

// Node has neither an image decoder nor the event that reports a data URI's progress.
globalThis.ProgressEvent ??= class extends Event {};
const loader = new GLTFLoader().register(() => ({ name: "no_images", loadTexture: async () => null }));
const gltf = await loader.setMeshoptDecoder(MeshoptDecoder).parseAsync(bytes.buffer, "");

const nodes = new Map();
gltf.scene.traverse((node) => nodes.set(node.userData.name, node));
// A skinned mesh is a root of the file. It belongs to the node that holds its bones.
for (const mesh of gltf.scene.getObjectsByProperty("isSkinnedMesh", true)) mesh.skeleton.bones[0].parent.add(mesh);
const mixer = new AnimationMixer(gltf.scene);
for (const clip of gltf.animations.filter(({ name }) => name === (request.clip ?? name))) {
  const action = mixer.clipAction(clip).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  action.play();
}

function shownMeshes(root) {
  const meshes = [];
  root.traverse((node) => node.isMesh && node.matrixWorld.determinant() !== 0 && meshes.push(node));
  return meshes;
}

function shownVertices(root) {
  const vertices = [];
  shownMeshes(root).forEach((node) => {
    for (let i = 0; i < node.geometry.attributes.position.count; i++) {
      vertices.push(node.getVertexPosition(i, new Vector3()).applyMatrix4(node.matrixWorld).toArray());
    }
  });
  return vertices;
}

function pose(node) {
  const { x, y, z, w } = node.getWorldQuaternion(new Quaternion());
  return [...node.getWorldPosition(new Vector3()).toArray(), w, x, y, z];
}

const frames = [];
for (let frame = 0; frame < request.frames; frame++) {
  mixer.setTime(frame / request.fps);
  gltf.scene.updateMatrixWorld(true);
  frames.push({
    poses: request.posed.map((name) => pose(nodes.get(name))),
    vertices: request.deformed.map((name) => shownVertices(nodes.get(name))),
    colors: [...request.posed, ...request.deformed].map((name) =>
      shownMeshes(nodes.get(name)).map((mesh) => mesh.material.color.toArray()),
    ),
  });
}
const problems = issues.messages.filter((message) => message.severity <= 1);
writeFileSync(outFile, JSON.stringify({ frames, animations: gltf.animations.length, problems }));
