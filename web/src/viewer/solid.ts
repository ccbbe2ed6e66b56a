// Paints a solid picture with WebGL. Depth is read from light, haze, a plumb line under each
// thing, and its shadows on the three far walls, which have a grid.

import type { Camera } from "./camera.ts";
import { MESHES } from "./meshes.ts";
import { scalesOf } from "./motion.ts";
import { axesOf, distance, minus, mix, plus, times } from "./space.ts";
import type { Point, SceneSettings, Sprite } from "./types.ts";

/** A tube's far end is wider than its near one by the share `flare`. */
type Solid = {
  mesh: keyof typeof MESHES;
  centre: Point;
  axes: Point[];
  colour: number[];
  flare?: number;
};

// `squash` presses a solid flat against the wall through `wall`.
const VERTEX_SHADER = `
precision highp float;
attribute vec3 position, normal;
uniform mat3 axes, view;
uniform vec3 centre, eye, squash, wall;
uniform vec4 lens;
uniform float flare;
varying vec3 place, outward, ray;
varying float depth;
void main() {
  vec3 flared = vec3(position.x, position.yz * (1.0 + flare * (position.x + 0.5)));
  place = mix(centre + axes * flared, wall, squash);
  outward = normalize(axes * normal) * view;
  ray = (place - eye) * view;
  depth = (ray.z - lens.z) / lens.w;
  gl_Position = vec4(ray.xy * lens.xy, ray.z - 0.4 * lens.z, ray.z);
}`;

const FRAGMENT_SHADER = `
precision highp float;
uniform vec4 colour;
uniform vec3 ground, corner, squash;
uniform float grid;
varying vec3 place, outward, ray;
varying float depth;
void main() {
  vec3 shade = colour.rgb;
  if (grid > 0.0) {
    vec3 gap = 0.5 - abs(fract((place - corner) / 100.0) - 0.5) + squash;
    shade += 0.09 * (1.0 - smoothstep(0.01, 0.04, min(gap.x, min(gap.y, gap.z))));
  } else if (squash == vec3(0.0)) {
    vec3 n = normalize(outward), light = normalize(vec3(-0.4, 0.7, -0.6));
    float highlight = pow(max(dot(n, normalize(light - normalize(ray))), 0.0), 40.0);
    shade = shade * (0.5 + 0.62 * max(dot(n, light), 0.0)) + 0.35 * highlight;
    shade = mix(shade, ground, 0.45 * smoothstep(-0.4, 0.9, depth));
  }
  gl_FragColor = vec4(shade * colour.a, colour.a);
}`;

const UPRIGHT = axesOf([1, 0, 0]);

const channels = (colour: string) =>
  [1, 3, 5, 7].map((at) => Number(`0x${colour.slice(at, at + 2)}`) / 255);

const stretched = (axes: Point[], size: Point): Point[] =>
  axes.map((axis, n) => times(axis, size[n]));

function tube(from: Point, to: Point, width: number, colour: number[]): Solid {
  const axes = stretched(axesOf(minus(to, from)), [distance(from, to), width, width]);
  return { mesh: "tube", centre: mix(from, to, 0.5), axes, colour };
}

/** The twelve edges of a box. */
function cage(low: Point, high: Point, width: number, colour: number[]): Solid[] {
  const corner = (bits: number): Point =>
    low.map((_, axis) => ((bits >> axis) & 1 ? high : low)[axis]);
  return [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) =>
    [1, 2, 4]
      .filter((axis) => !(bits & axis))
      .map((axis) => tube(corner(bits), corner(bits | axis), width, colour)),
  );
}

function solidsOf({ look, points, spine, facing, presence }: Sprite): Solid[] {
  const solids: Solid[] = [];
  for (const [fill] of look.lines.slice(-1)) {
    const [[, full]] = look.lines;
    const colour = channels(fill);
    const widths = scalesOf(spine, look.taper).map((scale) => scale * full * presence);
    spine.forEach((centre, n) => {
      const axes = UPRIGHT.map((axis) => times(axis, widths[n]));
      solids.push({ mesh: "ball", centre, axes, colour });
      if (n > 0 && widths[n] > 0 && distance(spine[n - 1], centre) > 1) {
        const flare = widths[n - 1] / widths[n] - 1;
        solids.push({ ...tube(centre, spine[n - 1], widths[n], colour), flare });
      }
    });
  }
  const turned = axesOf(facing).map((axis) => times(axis, presence));
  for (const part of look.parts.filter(({ role }) => role === "body")) {
    const size = typeof part.size === "number" ? [part.size, part.size, part.size] : part.size;
    const mesh = part.form === "disc" ? "ball" : part.form === "box" ? "cube" : "gem";
    const colour = channels(part.fill ?? part.edge?.[0] ?? "#00000000");
    // A ring becomes a bubble, and an outline a cage.
    if (!part.fill && mesh === "ball") colour[3] *= 0.3;
    for (const point of points) {
      const centre = stretched(turned, part.at).reduce(plus, point);
      const [low, high] = [-0.5, 0.5].map((side) => plus(centre, times(size, side)));
      if (!part.fill && mesh === "cube") solids.push(...cage(low, high, 6, colour));
      else solids.push({ mesh, centre, axes: stretched(turned, size), colour });
    }
  }
  return solids;
}

export class SolidPainter {
  readonly works: boolean;
  private gl: WebGLRenderingContext;
  private uniform: Record<string, WebGLUniformLocation | null>;
  private firstVertex: Record<string, number> = {};

  constructor(gl: WebGLRenderingContext) {
    this.gl = gl;
    const program = gl.createProgram();
    const sources = new Map([
      [Number(gl.VERTEX_SHADER), VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ]);
    for (const [kind, source] of sources) {
      const shader = gl.createShader(kind) as WebGLShader;
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    this.works = Boolean(gl.getProgramParameter(program, gl.LINK_STATUS));
    gl.useProgram(program);
    const names = "axes view centre eye squash wall lens flare colour ground corner grid".split(
      " ",
    );
    this.uniform = Object.fromEntries(names.map((n) => [n, gl.getUniformLocation(program, n)]));

    let count = 0;
    for (const [name, numbers] of Object.entries(MESHES)) {
      this.firstVertex[name] = count;
      count += numbers.length / 6;
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(Object.values(MESHES).flat()), gl.STATIC_DRAW);
    ["position", "normal"].forEach((name, n) => {
      const attribute = gl.getAttribLocation(program, name);
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(attribute, 3, gl.FLOAT, false, 24, 12 * n);
    });
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  draw({ mesh, centre, axes, colour, flare = 0 }: Solid) {
    const { gl, uniform } = this;
    gl.uniformMatrix3fv(uniform.axes, false, axes.flat());
    gl.uniform3fv(uniform.centre, centre);
    gl.uniform4fv(uniform.colour, colour);
    gl.uniform1f(uniform.flare, flare);
    gl.drawArrays(gl.TRIANGLES, this.firstVertex[mesh], MESHES[mesh].length / 6);
  }

  paint({ low, high, fill }: SceneSettings, camera: Camera, sprites: Sprite[]) {
    const { gl, uniform } = this;
    const { width, height } = gl.canvas;
    const { eye, focus, range, radius } = camera;
    const ground = channels(fill);
    // A large canvas may be given fewer pixels than it asks for.
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix3fv(uniform.view, false, [camera.right, camera.up, camera.forward].flat());
    gl.uniform3fv(uniform.eye, eye);
    gl.uniform4f(uniform.lens, (2 * focus) / width, (2 * focus) / height, range, radius);
    gl.uniform3fv(uniform.ground, ground.slice(0, 3));
    gl.uniform3fv(uniform.corner, low);

    const solids = sprites.flatMap(solidsOf);
    const opaque = solids.filter(({ colour }) => colour[3] === 1);
    const [centre, axes] = [mix(low, high, 0.5), stretched(UPRIGHT, minus(high, low))];
    gl.disable(gl.DEPTH_TEST);
    UPRIGHT.forEach((squash, axis) => {
      const isFloor = axis === 2;
      const colour = mix(ground, [1, 1, 1, 1], isFloor ? 0.07 : 0.02 * axis);
      gl.uniform3fv(uniform.squash, squash);
      const seenFromInside = [eye[axis] > low[axis] && low, eye[axis] < high[axis] && high];
      for (const wall of seenFromInside.filter((side) => side !== false)) {
        gl.uniform3fv(uniform.wall, wall);
        gl.uniform1f(uniform.grid, 1);
        this.draw({ mesh: "cube", centre, axes, colour });
        gl.uniform1f(uniform.grid, 0);
        for (const solid of opaque) {
          this.draw({ ...solid, colour: mix(colour, solid.colour, isFloor ? 0.3 : 0.12) });
        }
      }
    });

    gl.uniform3f(uniform.squash, 0, 0, 0);
    gl.enable(gl.DEPTH_TEST);
    for (const solid of opaque) this.draw(solid);
    gl.depthMask(false);
    const things = sprites.filter(({ look, points }) => points.length === 1 && !look.lines.length);
    const plumbs = things.map(({ points: [top], presence }) =>
      tube(top, [top[0], top[1], low[2]], 4, [1, 1, 1, 0.3 * presence]),
    );
    const translucent = solids.filter(({ colour }) => colour[3] < 1);
    for (const solid of [...cage(low, high, 4, [1, 1, 1, 0.14]), ...plumbs, ...translucent]) {
      this.draw(solid);
    }
  }
}
