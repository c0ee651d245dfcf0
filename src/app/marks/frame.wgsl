// What both shaders share. Every shape is made of quads, four vertices each.

struct Frame {
    clip_from_drawing: mat4x4f,
    // The eye and the screen's directions, in the drawing's units.
    eye: vec3f,
    // The subject under the pointer, or all ones.
    hovered: u32,
    right: vec3f,
    haze_start: f32,
    up: vec3f,
    pixels_per_point: f32,
    half_pixels: vec2f,
    background: u32,
    haze_per_unit: f32,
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
