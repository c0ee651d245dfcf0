// The blended shapes. They give premultiplied colour, so an alpha of 0 adds light.

struct Veil {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
    // 0 where the mark is strongest, and of length 1 where it has faded out.
    @location(1) fade: vec2f,
}

// What is left of a hazy or a yielding mark at its depth.
fn clearness(mark: Mark) -> f32 {
    let depth = depth_of(mark.centre);
    let behind = depth - frame.haze_start;
    let hazy = saturate(exp((-16.0 - behind) / 15.0) + 0.04);
    // Right behind what is looked at, it would seem a part of that.
    let offset = mark.centre - frame.head;
    let aside = smoothstep(0.34, 0.56, length(vec2(dot(offset, frame.right), dot(offset, frame.up))) / depth);
    let yielding = (0.05 + 0.5 * aside) * smoothstep(0.8, 1.15, depth / frame.haze_start) * saturate(exp(behind / -18.0));
    return select(select(1.0, hazy, (mark.sight & 8u) != 0u), yielding * f32(yielding > 0.025), (mark.sight & 16u) != 0u);
}

fn veil_colour(mark: Mark) -> vec4f {
    let colour = linear_colour(mark.colour);
    let opacity = colour.a * clearness(mark);
    // A faint veil shows far less on white than on black.
    return vec4(colour.rgb, 1.0) * select(opacity, opacity * 3.6 / (1.0 + 2.6 * opacity), ON_WHITE);
}

// A corner of a square round `mark` that faces the viewer.
fn billboard(mark: Mark, corner: vec2f) -> vec4f {
    var right = frame.right;
    var up = frame.up;
    if SURROUNDED {
        let forward = normalize(mark.centre - frame.head);
        right = normalize(cross(forward, frame.up) + frame.right * 1e-6);
        up = cross(right, forward);
    }
    return frame.clip_from_drawing * vec4(mark.centre + (right * corner.x + up * corner.y) * mark.reach.x, 1.0);
}

@vertex
fn pane_vertex(@builtin(vertex_index) vertex: u32) -> Veil {
    let mark = marks[vertex / 4u];
    let corner = quad_corner(vertex);
    let normal = vec3f(mark.reach == vec3(0.0));
    let point = mark.centre + (normal.zxy * corner.x + normal.yzx * corner.y) * mark.reach;
    let position = select(HIDDEN, frame.clip_from_drawing * vec4(point, 1.0), is_seen(mark) && clearness(mark) > 0.0);
    return Veil(position, veil_colour(mark), corner * mark.softness);
}

@fragment
fn pane_fragment(veil: Veil) -> @location(0) vec4f {
    let strength = saturate(1.0 - dot(veil.fade, veil.fade));
    return veil.colour * strength * strength;
}

@vertex
fn spark_vertex(@builtin(vertex_index) vertex: u32) -> Veil {
    let mark = marks[vertex / 4u];
    let corner = quad_corner(vertex);
    let colour = veil_colour(mark);
    let position = select(HIDDEN, billboard(mark, corner), colour.a > 0.0);
    // It hides some of what is behind it, so that many together keep their hue.
    return Veil(position, colour * vec4(1.0, 1.0, 1.0, select(0.8, 1.0, ON_WHITE)), corner);
}

@fragment
fn spark_fragment(veil: Veil) -> @location(0) vec4f {
    let strength = saturate(1.0 - dot(veil.fade, veil.fade));
    return veil.colour * strength * strength * strength;
}

@vertex
fn glow_vertex(@builtin(vertex_index) vertex: u32) -> Veil {
    let mark = marks[vertex / 4u];
    let corner = quad_corner(vertex);
    // From close by, a glow would be a fog over everything.
    let strength = saturate(distance(frame.head, mark.centre) / (mark.reach.x * 24.0) - 0.25);
    let position = select(HIDDEN, billboard(mark, corner), strength > 0.0);
    // No light can be added to white, so there it is a stain.
    let colour = veil_colour(mark) * select(vec4(1.0, 1.0, 1.0, 0.0), vec4(0.6), ON_WHITE);
    return Veil(position, colour * strength * strength, corner);
}

@fragment
fn glow_fragment(veil: Veil) -> @location(0) vec4f {
    let strength = saturate(1.0 - length(veil.fade));
    return veil.colour * strength * strength * strength;
}

struct Stroke {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
    @location(1) fade: f32,
    // Pixels from the middle, and how far the quad reaches.
    @location(2) @interpolate(linear) across: vec2f,
}

@vertex
fn line_vertex(@builtin(vertex_index) vertex: u32) -> Stroke {
    let mark = marks[vertex / 4u];
    let corner = quad_corner(vertex);
    let middle = frame.clip_from_drawing * vec4(mark.centre, 1.0);
    let reach = frame.clip_from_drawing * vec4(mark.reach, 0.0);
    // An end behind the eye is brought forward, as it has no place on the screen.
    var along = corner.x;
    if middle.w + reach.w * along < NEAR * 2.0 {
        along = (NEAR * 2.0 - middle.w) / reach.w;
    }
    let end = middle + reach * along;
    let direction = normalize((reach.xy * middle.w - middle.xy * reach.w) * frame.half_pixels + 1e-6);
    let half_width = mark.width * frame.pixels_per_point / 2.0 + 0.5;
    let offset = vec2(-direction.y, direction.x) * corner.y * half_width / frame.half_pixels * end.w;
    let is_drawn = is_seen(mark) && clearness(mark) > 0.0 && middle.w + abs(reach.w) > NEAR * 2.0;
    let position = select(HIDDEN, end + vec4(offset, 0.0, 0.0), is_drawn);
    return Stroke(position, veil_colour(mark), along * mark.softness, vec2(corner.y, 1.0) * half_width);
}

@fragment
fn line_fragment(stroke: Stroke) -> @location(0) vec4f {
    let strength = saturate(1.0 - stroke.fade * stroke.fade);
    return stroke.colour * saturate(stroke.across.y - abs(stroke.across.x)) * strength * strength;
}

struct Band {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
    @location(1) @interpolate(flat) half_width: f32,
    @location(2) fade: f32,
    // The way from the head to the middle of the line, and how far beside that this is.
    @location(3) place: vec4f,
}

// A line round a viewer. Its width is an angle, and so is the same on both sides of a seam.
@vertex
fn band_vertex(@builtin(vertex_index) vertex: u32) -> Band {
    let mark = marks[vertex / 4u];
    let corner = quad_corner(vertex);
    let end = mark.centre + mark.reach * corner.x - frame.head;
    let half_width = mark.width / 2.0;
    let aside = corner.y * (half_width + 1.0 / frame.pixels_per_point) / frame.focal_points * length(end);
    let point = frame.head + end + normalize(cross(mark.reach, mark.centre - frame.head) + 1e-9) * aside;
    let position = select(HIDDEN, frame.clip_from_drawing * vec4(point, 1.0), is_seen(mark) && clearness(mark) > 0.0);
    return Band(position, veil_colour(mark), half_width, corner.x * mark.softness, vec4(end, aside));
}

@fragment
fn band_fragment(band: Band) -> @location(0) vec4f {
    let across = band.place.w / length(band.place.xyz) * frame.focal_points;
    let pixel = max(length(vec2(dpdx(across), dpdy(across))), 1e-6);
    let strength = saturate(1.0 - band.fade * band.fade);
    return band.colour * saturate((band.half_width - abs(across)) / pixel + 0.5) * strength * strength;
}
