// What both shaders share. Every shape is made of quads, four vertices each.
// `SURROUNDED` and `ON_WHITE` are defined before this: see `Variant` in pipelines.rs.

struct Frame {
    clip_from_drawing: mat4x4f,
    // This eye, the middle of the head and the head's directions, in the drawing's units. All but the choice of a
    // solid's faces goes by the head, so that both eyes and all screens agree.
    eye: vec3f,
    // The subject under the pointer, or all ones.
    hovered: u32,
    head: vec3f,
    haze_start: f32,
    right: vec3f,
    // How long a unit of the drawing is in the world.
    scale: f32,
    up: vec3f,
    pixels_per_point: f32,
    half_pixels: vec2f,
    // What a unit covers at a depth of one.
    focal_points: f32,
    focal_pixels: f32,
    background: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

fn linear_colour(packed: u32) -> vec4f {
    let c = unpack4x8unorm(packed);
    return vec4(select(pow((c.rgb + 0.055) / 1.055, vec3(2.4)), c.rgb / 12.92, c.rgb <= vec3(0.04045)), c.a);
}

// The corner of its quad that a vertex is, from -1 to 1.
fn quad_corner(vertex: u32) -> vec2f {
    return vec2(f32(vertex & 1u), f32((vertex >> 1u) & 1u)) * 2.0 - 1.0;
}
