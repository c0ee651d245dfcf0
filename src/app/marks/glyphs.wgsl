// Text, with a rim in the stage's colour that keeps it readable over marks, and plain rectangles.

struct Glyph {
    corner: vec3f,
    colour: u32,
    right: vec3f,
    spread: f32,
    down: vec3f,
    weight: f32,
    texels: vec4f,
    rim: f32,
    is_on_top: u32,
}

@group(1) @binding(0) var<storage> glyphs: array<Glyph>;
@group(2) @binding(0) var atlas: texture_2d<f32>;
@group(2) @binding(1) var atlas_sampler: sampler;

struct Ink {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
    @location(1) @interpolate(flat) edge: vec3f,
    @location(2) texel: vec2f,
    @location(3) @interpolate(flat) rim: vec3f,
}

@vertex
fn glyph_vertex(@builtin(vertex_index) vertex: u32) -> Ink {
    let glyph = glyphs[vertex / 4u];
    let corner = quad_corner(vertex) * 0.5 + 0.5;
    let texel = mix(glyph.texels.xy, glyph.texels.zw, corner);
    var position = frame.clip_from_drawing * vec4(glyph.corner + glyph.right * corner.x + glyph.down * corner.y, 1.0);
    position.z = select(position.z, position.w * 0.999, glyph.is_on_top != 0u);
    let edge = vec3(glyph.spread, glyph.weight, glyph.rim);
    return Ink(position, linear_colour(glyph.colour), edge, texel, linear_colour(frame.background).rgb);
}

@fragment
fn glyph_fragment(ink: Ink) -> @location(0) vec4f {
    let spread = ink.edge.x;
    if spread == 0.0 {
        return vec4(ink.colour.rgb, 1.0) * ink.colour.a;
    }
    let field = textureSampleLevel(atlas, atlas_sampler, ink.texel, 0.0).r;
    let covered = saturate((field - 0.5) * spread + ink.edge.y + 0.5);
    // Blending is linear, which would make light text look heavy and blurred, and dark text thin.
    let strength = covered * select(mix(covered, 1.0, 0.35), 2.0 - covered, ON_WHITE);
    let opacity = max(strength, smoothstep(0.05, 0.35, field) * ink.edge.z);
    return vec4(ink.colour.rgb * strength + ink.rim * (opacity - strength), opacity);
}
