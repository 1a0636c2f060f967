// Reading a deforming mesh as it stands now.

/** @import { Mesh, Vector3 } from "three" */

/**
 * Of its hundreds of targets at most two have weight, and three.js would visit all for each vertex.
 * @param {Mesh} mesh
 * @returns {(vertex: number, out: Vector3) => Vector3}
 */
export function vertexReader({ geometry, morphTargetInfluences = [] }) {
  const base = geometry.attributes.position;
  const active = (geometry.morphAttributes.position ?? [])
    .map((offsets, at) => ({ offsets, weight: morphTargetInfluences[at] }))
    .filter(({ weight }) => weight !== 0);
  return (vertex, out) => {
    out.fromBufferAttribute(base, vertex);
    for (const { offsets, weight } of active) {
      out.x += weight * offsets.getX(vertex);
      out.y += weight * offsets.getY(vertex);
      out.z += weight * offsets.getZ(vertex);
    }
    return out;
  };
}
