// Text, with a dark rim that keeps it readable over marks, and plain rectangles.

struct Glyph {
    corners: vec4f,
    texels: vec4f,
    colour: u32,
    spread: f32,
    weight: f32,
}

@group(0) @binding(1) var<storage> glyphs: array<Glyph>;
@group(1) @binding(0) var atlas: texture_2d<f32>;
@group(1) @binding(1) var atlas_sampler: sampler;

struct Ink {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
    @location(1) @interpolate(flat) spread_and_weight: vec2f,
    @location(2) @interpolate(linear) texel: vec2f,
}

@vertex
fn glyph_vertex(@builtin(vertex_index) vertex: u32) -> Ink {
    let glyph = glyphs[vertex / 4u];
    let corner = quad_corner(vertex) * 0.5 + 0.5;
    let clip = (mix(glyph.corners.xy, glyph.corners.zw, corner) / frame.half_pixels - 1.0) * vec2(1.0, -1.0);
    let texel = mix(glyph.texels.xy, glyph.texels.zw, corner);
    return Ink(vec4(clip, 0.0, 1.0), linear_colour(glyph.colour), vec2(glyph.spread, glyph.weight), texel);
}

@fragment
fn glyph_fragment(ink: Ink) -> @location(0) vec4f {
    let spread = ink.spread_and_weight.x;
    if spread == 0.0 {
        return vec4(ink.colour.rgb, 1.0) * ink.colour.a;
    }
    let field = textureSampleLevel(atlas, atlas_sampler, ink.texel, 0.0).r;
    let covered = saturate((field - 0.5) * spread + ink.spread_and_weight.y + 0.5);
    // Blending is linear, which would make light text look heavy and blurred.
    let strength = covered * mix(covered, 1.0, 0.35);
    let rim = smoothstep(0.05, 0.35, field) * 0.85;
    return vec4(ink.colour.rgb * strength + vec3(0.003, 0.004, 0.007) * rim, max(strength, rim));
}
