// Text, with a dark rim that keeps it readable over marks, and plain rectangles.

struct Glyph {
    frame: mat3x4f,
    texels: vec4f,
    colour: u32,
    spread: f32,
    weight: f32,
    rim: f32,
}

@group(0) @binding(1) var<storage> glyphs: array<Glyph>;
@group(1) @binding(0) var atlas: texture_2d<f32>;
@group(1) @binding(1) var atlas_sampler: sampler;

struct Ink {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
    @location(1) @interpolate(flat) edge: vec3f,
    @location(2) texel: vec2f,
}

@vertex
fn glyph_vertex(@builtin(vertex_index) vertex: u32) -> Ink {
    let glyph = glyphs[vertex / 4u];
    let corner = quad_corner(vertex) * 0.5 + 0.5;
    let texel = mix(glyph.texels.xy, glyph.texels.zw, corner);
    return Ink(glyph.frame * vec3(1.0, corner), linear_colour(glyph.colour), vec3(glyph.spread, glyph.weight, glyph.rim), texel);
}

@fragment
fn glyph_fragment(ink: Ink) -> @location(0) vec4f {
    let spread = ink.edge.x;
    if spread == 0.0 {
        return vec4(ink.colour.rgb, 1.0) * ink.colour.a;
    }
    let field = textureSampleLevel(atlas, atlas_sampler, ink.texel, 0.0).r;
    let covered = saturate((field - 0.5) * spread + ink.edge.y + 0.5);
    // Blending is linear, which would make light text look heavy and blurred.
    let strength = covered * mix(covered, 1.0, 0.35);
    let rim = smoothstep(0.05, 0.35, field) * ink.edge.z;
    return vec4(ink.colour.rgb * strength + vec3(0.003, 0.004, 0.007) * rim, max(strength, rim));
}
