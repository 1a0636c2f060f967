// The things of a glTF that can be listed and picked.

import { Box3, Color, Mesh, MeshStandardMaterial, SkinnedMesh, Vector3 } from "three";
import { vertexReader } from "./morph.js";
import { PointCloud, isTetrahedra } from "./particles.js";

/** @import { Object3D } from "three" */

/** How many points of a deforming mesh or a cloud stand for all of it. */
const SAMPLES = 400;

/**
 * The name in the file, which the loader respells.
 * @param {Object3D} node
 * @returns {string}
 */
export function nameOf(node) {
  return node.userData.name ?? node.name;
}

/**
 * Those of the bodies that lie under it are their own.
 * @param {Object3D} node
 * @returns {Mesh[]}
 */
export function meshesUnder(node) {
  const parts = node.children.filter((child) => !("tracked" in node.userData && "tracked" in child.userData));
  return [...(node instanceof Mesh ? [node] : []), ...parts.flatMap(meshesUnder)];
}

/**
 * What is absent, or has another colour just now, is scaled to nothing.
 * @param {Object3D} node
 */
export function isPresent(node) {
  return node.matrixWorld.determinant() !== 0;
}

/** @param {Mesh} mesh */
function deforms(mesh) {
  return mesh instanceof SkinnedMesh || Boolean(mesh.morphTargetInfluences);
}

/**
 * A skinned mesh is a root of the file. It belongs to the body that holds its bones.
 * @param {Object3D} root
 */
function adoptSkinnedMeshes(root) {
  for (const mesh of meshesUnder(root)) {
    if (!(mesh instanceof SkinnedMesh)) continue;
    // three.js would cull it by where it was at first.
    mesh.frustumCulled = false;
    mesh.skeleton.bones[0].parent?.add(mesh);
  }
}

/** @param {Mesh | undefined} mesh */
function colorOf(mesh) {
  return mesh?.material instanceof MeshStandardMaterial ? mesh.material.color : new Color(0.7, 0.7, 0.7);
}

export class Body {
  /**
   * @param {Object3D} node
   * @param {{ kind: string, number: number }} known
   */
  constructor(node, { kind, number }) {
    this.node = node;
    this.name = nameOf(node);
    this.kind = kind;
    this.number = number;
    this.meshes = meshesUnder(node);
    this.color = colorOf(this.meshes[0]);
    const particleMeshes = kind === "particles" ? this.meshes : [];
    this.clouds = particleMeshes.filter(isTetrahedra).map((mesh) => new PointCloud(mesh, colorOf(mesh)));
    this.spheres = this.clouds.length ? [] : particleMeshes.map((mesh) => ({ mesh, radius: mesh.scale.x }));
  }

  get moves() {
    return this.kind !== "static" && this.kind !== "drawn";
  }

  /** @param {number} size Times their own radius, or 0 to hide them. */
  sizeParticles(size) {
    if (this.kind !== "particles") return;
    this.node.visible = size > 0;
    for (const cloud of this.clouds) cloud.size = size;
    for (const { mesh, radius } of this.spheres) mesh.scale.setScalar(radius * (size || 1));
  }

  /**
   * Visits points that outline it as it now stands.
   * @param {(point: Vector3) => void} visit
   */
  outline(visit) {
    if (this.clouds.length) return this.clouds.filter(isPresent).forEach((cloud) => cloud.eachLiving(SAMPLES, visit));
    const [point, box] = [new Vector3(), new Box3()];
    for (const mesh of this.meshes.filter(isPresent)) {
      if (deforms(mesh)) {
        const read = mesh instanceof SkinnedMesh ? mesh.getVertexPosition.bind(mesh) : vertexReader(mesh);
        const { count } = mesh.geometry.attributes.position;
        const stride = Math.ceil(count / SAMPLES);
        for (let at = 0; at < count; at += stride) visit(read(at, point).applyMatrix4(mesh.matrixWorld));
      } else if (mesh.geometry.boundingBox) {
        box.copy(mesh.geometry.boundingBox).applyMatrix4(mesh.matrixWorld);
        visit(box.min);
        visit(box.max);
      }
    }
  }

  bounds() {
    const box = new Box3();
    this.outline((point) => box.expandByPoint(point));
    return box;
  }
}

/**
 * @param {Object3D} root
 * @param {import("./server.js").Scene | null} scene
 * @param {Set<string>} animated The nodes that have keys.
 */
export function findBodies(root, scene, animated) {
  adoptSkinnedMeshes(root);
  /** @type {Map<string, Object3D>} */
  const mutables = new Map();
  root.traverse((node) => "tracked" in node.userData && mutables.set(nameOf(node), node));
  if (scene)
    return scene.bodies.map((description) => new Body(mutables.get(description.name) ?? new Mesh(), description));
  // In a glTF from elsewhere, each node at the top that draws something is a body.
  const nodes = mutables.size ? [...mutables.values()] : root.children.filter((child) => meshesUnder(child).length);
  return nodes.map((node) => new Body(node, guessKind(node, animated)));
}

/**
 * @param {Object3D} node
 * @param {Set<string>} animated
 */
function guessKind(node, animated) {
  const meshes = meshesUnder(node);
  if (meshes.length && meshes.every(isTetrahedra)) return { kind: "particles", number: 0 };
  if (meshes.some(deforms)) return { kind: "soft", number: 1 };
  if (node.children.length && node.children.every((child) => /#\d+$/.test(nameOf(child)))) {
    return { kind: "particles", number: node.children.length };
  }
  let moves = false;
  node.traverse((part) => (moves ||= animated.has(part.name || part.uuid)));
  return { kind: moves ? "moving" : "static", number: 1 };
}
