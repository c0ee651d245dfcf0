// Marks, and the solid shapes.

struct Mark {
    centre: vec3f,
    colour: u32,
    reach: vec3f,
    subject: u32,
    width: f32,
    radiance: f32,
    softness: f32,
    sight: u32,
}

@group(1) @binding(0) var<storage> marks: array<Mark>;

const LIGHT = vec3(-0.42, 0.76, 0.5);
const NEAR = 0.05;
const HIDDEN = vec4(0.0, 0.0, -1.0, 1.0);

fn axis(index: u32) -> vec3f {
    return vec3f(vec3(index) == vec3(0u, 1u, 2u));
}

fn is_seen(mark: Mark) -> bool {
    let code = (mark.sight & 7u) - 1u;
    let is_beyond = dot(frame.head - mark.centre, axis(code >> 1u)) > 0.0;
    return (mark.sight & 7u) == 0u || is_beyond == ((code & 1u) == 1u);
}

// How deep `point` lies in the world's units, whichever screen it is seen on.
fn depth_of(point: vec3f) -> f32 {
    let offset = point - frame.head;
    return select(dot(offset, cross(frame.up, frame.right)), length(offset), SURROUNDED) * frame.scale;
}

// A little white, mixed in as light, already washes a colour out.
fn haze(point: vec3f) -> f32 {
    let thickness = clamp((depth_of(point) - frame.haze_start) / 130.0, 0.0, 0.75);
    return select(thickness, 0.5 * thickness * thickness, ON_WHITE);
}

// The colour of a solid mark's face, where `light` is from 0 to 1.
fn shaded(mark: Mark, light: f32, point: vec3f) -> vec3f {
    var colour = linear_colour(mark.colour).rgb;
    // On white, shade would turn a pale board into a grey slab.
    let ambient = select(0.0, 0.16 + 0.8 * sqrt(min(colour.r, min(colour.g, colour.b))), ON_WHITE);
    colour *= mix(mix(light, 1.0, ambient), 1.0, mark.radiance);
    if mark.subject == frame.hovered {
        colour = mix(colour, vec3(1.0), 0.2 + 0.3 * light);
    }
    return mix(colour, linear_colour(frame.background).rgb, haze(point) * (1.0 - mark.radiance));
}

struct Face {
    @builtin(position) position: vec4f,
    @location(0) colour: vec3f,
    @location(1) corner: vec2f,
}

// Walls darken towards their foot, where their neighbours would shade them. `rise` is from -1 to 1.
fn face_light(normal: vec3f, rise: f32) -> f32 {
    return select((0.4 + 0.24 * dot(normal, LIGHT)) * (0.66 + 0.34 * rise), 1.0, normal.y > 0.5);
}

fn edged(face: Face) -> vec4f {
    let step = fwidth(face.corner) * frame.pixels_per_point;
    let points_in = (1.0 - abs(face.corner)) / step;
    // On a face of only a few points, edges would be all there is to see.
    let edge = saturate(1.3 - min(points_in.x, points_in.y)) * saturate(1.0 - 2.2 * max(step.x, step.y));
    return vec4(face.colour + select(face.colour * 0.8 + 0.012, face.colour * -0.35, ON_WHITE) * edge, 1.0);
}

// A box needs only the three faces that are turned towards the eye.
@vertex
fn box_vertex(@builtin(vertex_index) vertex: u32) -> Face {
    let mark = marks[vertex / 12u];
    let face = vertex / 4u % 3u;
    let corner = quad_corner(vertex);
    let normal = axis(face) * select(vec3(-1.0), vec3(1.0), frame.eye > mark.centre);
    let outwards = normal + normal.zxy * corner.x + normal.yzx * corner.y;
    let pixels_per_unit = frame.focal_pixels * frame.scale / abs(depth_of(mark.centre));
    let pixels_wide = 2.0 * mark.reach.x * pixels_per_unit;
    // A soft box is never drawn thinner than a pixel. Far fewer of them are drawn instead.
    let widening = max(1.0, mark.softness * 1.3 / pixels_wide);
    let lot = fract(sin(f32(mark.subject % 4099u) * 12.9898) * 43758.547);
    let reach = mark.reach * vec3(widening, 1.0, widening) * f32(lot * widening * widening * widening <= 1.0);
    let point = mark.centre + outwards * reach;
    return Face(frame.clip_from_drawing * vec4(point, 1.0), shaded(mark, face_light(normal, outwards.y), point), corner);
}

@fragment
fn box_fragment(face: Face) -> @location(0) vec4f {
    return edged(face);
}

// One facet of a wedge: the cap that is turned towards the eye, the inner and the outer rim, and the two ends.
@vertex
fn wedge_vertex(@builtin(vertex_index) vertex: u32) -> Face {
    let mark = marks[vertex / 20u];
    let face = vertex / 4u % 5u;
    let corner = quad_corner(vertex);
    let side = select(f32(1u - face % 2u) * 2.0 - 1.0, select(-1.0, 1.0, frame.eye.y > mark.centre.y), face == 0u);
    // Outwards, up and round, each from -1 to 1.
    let on_wall = select(vec3(corner, side), vec3(side, corner.y, corner.x), face < 3u);
    let polar = select(on_wall, vec3(corner.y, side, corner.x), face == 0u);
    let angle = mark.softness + mark.reach.z * polar.z;
    let outwards = vec3(sin(angle), 0.0, -cos(angle));
    let breadth = mark.reach.x * (1.0 + unpack2x16snorm(mark.sight).y * polar.z);
    let radius = mark.width - mark.reach.x + breadth * (1.0 + polar.x);
    let hub = mark.centre - vec3(sin(mark.softness), 0.0, -cos(mark.softness)) * mark.width;
    let point = hub + outwards * radius + axis(1u) * mark.reach.y * polar.y;
    let position = frame.clip_from_drawing * vec4(point, 1.0);
    let normal = side * select(select(cross(outwards, axis(1u)), outwards, face < 3u), axis(1u), face == 0u);
    // A cap darkens towards the hub, where the wedges crowd.
    let light = face_light(normal, polar.y) * select(1.0, 0.3 + 0.7 * radius / (mark.width + mark.reach.x), face == 0u);
    let is_joint = (mark.sight & select(64u, 128u, polar.z > 0.0)) != 0u;
    let to_edges = corner * vec2(select(1.0, 0.001, is_joint), 1.0);
    return Face(select(position, HIDDEN, is_joint && face > 2u), shaded(mark, light, point), to_edges);
}

@fragment
fn wedge_fragment(face: Face) -> @location(0) vec4f {
    return edged(face);
}

struct GemSide {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) upper: vec3f,
    @location(1) @interpolate(flat) lower: vec3f,
    @location(2) height: f32,
}

// Each of the four quads of an octahedron is an upper face and the one below it.
@vertex
fn gem_vertex(@builtin(vertex_index) vertex: u32) -> GemSide {
    let mark = marks[vertex / 16u];
    let quarter = quad_corner(vertex >> 2u);
    let corner = quad_corner(vertex);
    let height = -0.5 * (corner.x + corner.y);
    let across = 0.5 * (corner.x - corner.y) * quarter.x * quarter.y;
    let outwards = vec3(quarter.x * max(-across, 0.0), height * 1.2, quarter.y * max(across, 0.0));
    let point = mark.centre + outwards * mark.reach;
    let position = frame.clip_from_drawing * vec4(point, 1.0);
    let light = 0.5 + 0.45 * dot(quarter, vec2(-0.7, 0.4));
    let upper = shaded(mark, 0.2 + 0.8 * light, point);
    return GemSide(position, upper, shaded(mark, 0.06 + 0.3 * light, point), height);
}

@fragment
fn gem_fragment(side: GemSide) -> @location(0) vec4f {
    return vec4(select(side.lower, side.upper, side.height > 0.0), 1.0);
}
