// Plays what `--format vat` writes, in three.js. A browser decodes images to 8 bits, so this reads the PNG itself.
import { DataTexture, FloatType, RGBAFormat } from "three";

/** Takes a 16-bit PNG of red, green and blue, and gives its size and its texels from 0 to 1, with an alpha. */
export async function decodeTexture(buffer) {
  const file = new DataView(buffer);
  const [width, height] = [file.getUint32(16), file.getUint32(20)];
  const chunks = [];
  for (let at = 8; at < buffer.byteLength; at += 12 + file.getUint32(at)) {
    const isData = file.getUint32(at + 4) === 0x49444154; // IDAT
    if (isData) chunks.push(new Uint8Array(buffer, at + 8, file.getUint32(at)));
  }
  const inflated = new Blob(chunks).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(inflated).arrayBuffer());
  const [stride, data] = [1 + 6 * width, new Float32Array(4 * width * height).fill(1)];
  for (let y = 0; y < height; y++) {
    // Each row starts with the number of the filter that predicts its bytes.
    for (let x = 1, at = y * stride + 1; x < stride; x++, at++) {
      const [left, up] = [x > 6 ? bytes[at - 6] : 0, y > 0 ? bytes[at - stride] : 0];
      const corner = x > 6 && y > 0 ? bytes[at - stride - 6] : 0;
      const miss = (byte) => Math.abs(left + up - corner - byte);
      const paeth = miss(left) <= Math.min(miss(up), miss(corner)) ? left : miss(up) <= miss(corner) ? up : corner;
      bytes[at] += [0, left, up, (left + up) >> 1, paeth][bytes[y * stride]];
    }
    for (let part = 0, at = y * stride + 1; part < 3 * width; part++, at += 2) {
      data[4 * y * width + part + Math.floor(part / 3)] = (256 * bytes[at] + bytes[at + 1]) / 65535;
    }
  }
  return { width, height, data };
}

const DECLARATIONS = `
  #ifndef USE_UV1
    attribute vec2 uv1;
  #endif
  uniform highp sampler2D vat;
  uniform vec3 vatMin, vatMax;
  uniform float vatFrame;
  vec3 vatTexel(float down) {
    ivec2 texel = ivec2((uv1 + vec2(0.0, down)) * vec2(textureSize(vat, 0))) + ivec2(0, int(vatFrame));
    return mix(texelFetch(vat, texel, 0).rgb, texelFetch(vat, texel + ivec2(0, ceil(fract(vatFrame))), 0).rgb, fract(vatFrame));
  }
  vec3 fromBlender(vec3 vector) {
    return vec3(vector.x, vector.z, -vector.y);
  }
`;

/**
 * Makes the meshes under `root`, the scene of `vat.glb`, follow the texture. `png` is the ArrayBuffer of `vat.png`,
 * and `info` the parsed `vat-remap_info.json`. It gives a function that shows a time in seconds, and loops.
 */
export async function animate(root, png, info) {
  const { width, height, data } = await decodeTexture(png);
  const texture = new DataTexture(data, width, height, RGBAFormat, FloatType);
  texture.needsUpdate = true;
  const { Min, Max, Frames } = info["os-remap"];
  const uniforms = { vat: { value: texture }, vatMin: { value: Min }, vatMax: { value: Max }, vatFrame: { value: 0 } };
  root.traverse((mesh) => {
    if (!mesh.isMesh) return;
    // Its bounds are those of the first frame.
    mesh.frustumCulled = false;
    mesh.material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, uniforms);
      shader.vertexShader = (DECLARATIONS + shader.vertexShader)
        .replace("#include <beginnormal_vertex>", "vec3 objectNormal = fromBlender(2.0 * vatTexel(0.5) - 1.0);")
        .replace("#include <begin_vertex>", "vec3 transformed = position + fromBlender(mix(vatMin, vatMax, vatTexel(0.0)));");
    };
  });
  return (seconds) => (uniforms.vatFrame.value = (seconds * info.fps) % Math.max(Frames - 1, 1e-9));
}
