// A large system comes as one mesh with a tetrahedron for each particle. Drawing it as round points
// instead lets them be sized, and keeps hundreds of megabytes of targets off the graphics card.

import { BufferAttribute, BufferGeometry, Points, ShaderMaterial, Vector2, Vector3 } from "three";
import { vertexReader } from "./morph.js";

/** @import { Color, Mesh, WebGLRenderer } from "three" */

const vertexShader = `
  attribute float radius;
  uniform float pixels;
  void main() {
    gl_Position = radius > 0.0 ? projectionMatrix * modelViewMatrix * vec4(position, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
    gl_PointSize = max(1.5, radius * pixels * projectionMatrix[1][1] / gl_Position.w);
  }`;

const fragmentShader = `
  uniform vec3 color;
  void main() {
    vec2 across = 2.0 * gl_PointCoord - 1.0;
    float height = 1.0 - dot(across, across);
    if (height < 0.0) discard;
    float lit = max(0.0, dot(vec3(across, sqrt(height)), vec3(-0.35, -0.65, 0.67)));
    gl_FragColor = vec4(color * (0.4 + 0.7 * lit), 1.0);
    #include <colorspace_fragment>
  }`;

/** @param {Mesh} mesh */
export function isTetrahedra({ geometry: { attributes, index } }) {
  const { count } = attributes.position;
  return !attributes.normal && count > 4 && count % 4 === 0 && index?.count === 3 * count;
}

/** @extends {Points<BufferGeometry, ShaderMaterial>} */
export class PointCloud extends Points {
  /**
   * It becomes the mesh's child, and so is shown and hidden with it.
   * @param {Mesh} mesh
   * @param {Color} color
   */
  constructor(mesh, color) {
    const uniforms = { color: { value: color }, pixels: { value: 1 } };
    super(new BufferGeometry(), new ShaderMaterial({ uniforms, vertexShader, fragmentShader }));
    const count = mesh.geometry.attributes.position.count / 4;
    this.centers = new BufferAttribute(new Float32Array(3 * count), 3);
    this.radii = new BufferAttribute(new Float32Array(count), 1);
    this.geometry.setAttribute("position", this.centers).setAttribute("radius", this.radii);
    this.frustumCulled = false;
    this.castShadow = true;
    this.customDepthMaterial = this.customDistanceMaterial = this.shadowMaterial = this.material.clone();
    this.mesh = mesh;
    /** Times the particles' own. */
    this.size = 1;
    mesh.layers.disableAll();
    mesh.add(this);
  }

  /** Moves the points to where the mesh now has its tetrahedra. */
  follow() {
    const [read, corner, center] = [vertexReader(this.mesh), new Vector3(), new Vector3()];
    for (let at = 0; at < this.radii.count; at++) {
      read(4 * at, center);
      for (let other = 1; other < 4; other++) center.add(read(4 * at + other, corner));
      center.multiplyScalar(0.25).toArray(this.centers.array, 3 * at);
      // An absent particle's corners all lie at one point.
      this.radii.array[at] = corner.distanceTo(center);
    }
    this.centers.needsUpdate = this.radii.needsUpdate = true;
  }

  /**
   * Visits at most `most` of the particles that are there, evenly.
   * @param {number} most
   * @param {(center: Vector3, radius: number) => void} visit
   */
  eachLiving(most, visit) {
    const [center, stride] = [new Vector3(), Math.ceil(this.radii.count / most) || 1];
    for (let at = 0; at < this.radii.count; at += stride) {
      const radius = this.radii.array[at];
      if (radius > 0) visit(center.fromBufferAttribute(this.centers, at), radius);
    }
  }

  /**
   * @override
   * @param {WebGLRenderer} renderer
   */
  onBeforeShadow(renderer) {
    this.shadowMaterial.uniforms.pixels.value = this.size * (renderer.getRenderTarget()?.height ?? 0);
    this.shadowMaterial.uniformsNeedUpdate = true;
  }

  /**
   * @override
   * @param {WebGLRenderer} renderer
   */
  onBeforeRender(renderer) {
    this.material.uniforms.pixels.value = this.size * renderer.getDrawingBufferSize(new Vector2()).y;
  }
}
