// One result: a glTF that can be set to any time, and what the server says of it.

import {
  AnimationMixer,
  Box3,
  Light,
  LoopOnce,
  Mesh,
  PerspectiveCamera,
  Points,
  Sphere,
  Texture,
  Vector3,
} from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { findBodies, nameOf } from "./bodies.js";
import { sampleBody, sampleMovers } from "./sampling.js";
import { fetchPart } from "./server.js";
import { fetchTracks } from "./tracks.js";
import { Units } from "./units.js";

/** How many moments of a clip decide where its action is. */
const BOUNDS_SAMPLES = 8;

/**
 * Gives null if a newer result has replaced the take.
 * @param {number} take
 * @param {number} wanted The index of the animation to play, if the file has it.
 */
export async function loadClip(take, wanted) {
  const [description, bytes] = await Promise.all([
    fetchPart(take, "description").then((response) => response?.json()),
    fetchPart(take, "scene.glb").then((response) => response?.arrayBuffer()),
  ]);
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  return description && bytes ? new Clip(take, await loader.parseAsync(bytes, ""), description, wanted) : null;
}

export class Clip {
  /**
   * @param {number} take
   * @param {import("three/addons/loaders/GLTFLoader.js").GLTF} gltf
   * @param {import("./server.js").Description} description
   * @param {number} wanted
   */
  constructor(take, { scene: root, animations }, description, wanted) {
    const { scene } = description;
    this.animations = animations.map(({ name }) => name);
    this.playing = animations[wanted] ? wanted : 0;
    const animation = animations.at(this.playing);
    this.take = take;
    this.root = root;
    this.description = description;
    this.units = new Units(scene);
    /** @type {number} */
    this.fps = root.userData.fps ?? 30;
    this.lastFrame = scene ? scene.frames - 1 : Math.ceil((animation?.duration ?? 0) * this.fps - 0.01);
    /** The overlays that are part of the file. */
    this.baked = root.children.find((node) => nameOf(node) === "#overlays")?.children ?? [];
    const animated = new Set(animation?.tracks.map(({ name }) => name.slice(0, name.lastIndexOf("."))));
    this.bodies = findBodies(root, scene, animated);
    this.cameras = root.getObjectsByProperty("isCamera", true).filter((node) => node instanceof PerspectiveCamera);
    this.mixer = new AnimationMixer(root);
    this.action = animation && this.mixer.clipAction(animation).setLoop(LoopOnce, 1).play();
    this.frame = NaN;
    /** Around all that moves, through the whole clip. */
    this.reach = this.measure();
  }

  /** @param {number} frame May be fractional. */
  seek(frame) {
    if (frame === this.frame) return;
    this.frame = frame;
    if (this.action) this.action.time = frame / this.fps;
    this.mixer.update(0);
    this.root.updateMatrixWorld();
    for (const body of this.bodies) body.clouds.forEach((cloud) => cloud.follow());
  }

  /** @private */
  measure() {
    const movers = this.bodies.filter((body) => body.moves);
    const box = new Box3();
    for (let sample = BOUNDS_SAMPLES; sample >= 0; sample--) {
      this.seek(Math.round((this.lastFrame * sample) / BOUNDS_SAMPLES));
      for (const body of movers.length ? movers : this.bodies) box.union(body.bounds());
    }
    const reach = box.isEmpty() ? new Sphere(new Vector3(), 0) : box.getBoundingSphere(new Sphere());
    reach.radius ||= this.units.meters;
    return reach;
  }

  /** The tracks that arrows and trails are drawn from. */
  async overlayTracks() {
    return this.description.scene ? fetchTracks(this.take, "overlays") : sampleMovers(this);
  }

  /**
   * All that is known of one body.
   * @param {number} body
   * @param {number | Vector3 | null} particle Its index, or a point that it is now nearest to.
   * @returns {Promise<import("./tracks.js").Track | undefined>}
   */
  async track(body, particle) {
    if (!this.description.scene) return sampleBody(this, body, particle);
    let query = `body=${body}&frame=${Math.round(this.frame)}`;
    if (typeof particle === "number") {
      query += `&particle=${Math.min(particle, this.bodies[body].number - 1)}`;
    } else if (particle) {
      const { x, y, z } = this.units.toScene(particle.clone());
      query += `&x=${x}&y=${y}&z=${z}`;
    }
    return (await fetchTracks(this.take, `track?${query}`))[0];
  }

  dispose() {
    this.root.traverse((node) => {
      if (node instanceof Light) node.dispose();
      if (!(node instanceof Mesh || node instanceof Points)) return;
      node.geometry.dispose();
      for (const material of [node.material, node.customDepthMaterial ?? []].flat()) {
        // The environment is shared with the next clip.
        const parts = Object.values({ ...material, envMap: null });
        parts.forEach((part) => part instanceof Texture && part.dispose());
        material.dispose();
      }
    });
  }
}
