// Quads, strips and strokes. Positions are physical pixels from the target's top left corner.

struct Screen {
    size: vec2f,
    padding: vec2f,
}

@group(0) @binding(0) var<uniform> screen: Screen;
// A texel for each pixel column of a strip: its colour, and in alpha how far up it fills.
@group(0) @binding(1) var cells: texture_2d<f32>;

fn clip_from_px(px: vec2f) -> vec4f {
    return vec4f(px / screen.size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0);
}

// `rect` is left, top, right, bottom.
fn corner(rect: vec4f, vertex: u32) -> vec2f {
    return select(rect.xy, rect.zw, vec2<bool>((vertex & 1u) != 0u, (vertex & 2u) != 0u));
}

// A quad one pixel wide tapers to the middle of its foot. One triangle then covers the same pixel
// centres, and the other is culled before it is set up.
fn quad_corner(rect: vec4f, vertex: u32) -> vec2f {
    let tapers = rect.z - rect.x == 1.0 && (vertex & 2u) != 0u;
    return select(corner(rect, vertex), vec2f(rect.x + 0.5, rect.w), tapers);
}

struct QuadOut {
    @builtin(position) position: vec4f,
    // Still packed: setting a triangle up costs by the number of values that it carries.
    @location(0) @interpolate(flat) color: u32,
}

@vertex
fn quad_vertex(@builtin(vertex_index) vertex: u32, @location(0) rect: vec4f, @location(1) color: u32) -> QuadOut {
    return QuadOut(clip_from_px(quad_corner(rect, vertex)), color);
}

@fragment
fn quad_fragment(in: QuadOut) -> @location(0) vec4f {
    return unpack4x8unorm(in.color);
}

struct StripOut {
    @builtin(position) position: vec4f,
    @location(0) column: f32,
    @location(1) height: f32,
    @location(2) @interpolate(flat) rows: vec2u,
}

@vertex
fn strip_vertex(
    @builtin(vertex_index) vertex: u32,
    @location(0) rect: vec4f,
    @location(1) first_column: u32,
    @location(2) rows: vec2u,
) -> StripOut {
    let px = corner(rect, vertex);
    let height = select(1.0, 0.0, (vertex & 2u) != 0u);
    return StripOut(clip_from_px(px), f32(first_column) + px.x - rect.x, height, rows);
}

@fragment
fn strip_fragment(in: StripOut) -> @location(0) vec4f {
    let column = u32(in.column);
    let front = textureLoad(cells, vec2u(column, in.rows.x), 0);
    let back = textureLoad(cells, vec2u(column, in.rows.y), 0);
    let cell = select(back, front, in.height < front.a);
    if in.height >= cell.a {
        discard;
    }
    return vec4f(cell.rgb, 1.0);
}

struct StrokeOut {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    // The signed distance from the stroke's middle, and its greatest value.
    @location(1) across: vec2f,
}

@vertex
fn stroke_vertex(@location(0) px: vec2f, @location(1) across: vec2f, @location(2) color: vec4f) -> StrokeOut {
    return StrokeOut(clip_from_px(px), color, across);
}

// Fading the outer pixel smooths the edge without multisampling, which a software driver cannot afford.
@fragment
fn stroke_fragment(in: StrokeOut) -> @location(0) vec4f {
    return vec4f(in.color.rgb, in.color.a * saturate(in.across.y - abs(in.across.x)));
}
