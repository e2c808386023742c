// The overlay's triangles. Positions are points from the target's top left corner.

struct Screen {
    size: vec2f,
    padding: vec2f,
}

@group(0) @binding(0) var<uniform> screen: Screen;
// Glyphs, and a white texel for plain fills. Its colours are premultiplied, as are the vertices'.
@group(0) @binding(1) var atlas: texture_2d<f32>;
@group(0) @binding(2) var atlas_sampler: sampler;

struct Out {
    @builtin(position) position: vec4f,
    @location(0) place: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn overlay_vertex(@location(0) point: vec2f, @location(1) place: vec2f, @location(2) color: vec4f) -> Out {
    return Out(vec4f(point / screen.size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), place, color);
}

// It has no branch, since a software driver runs both sides of each.
@fragment
fn overlay_fragment(in: Out) -> @location(0) vec4f {
    return in.color * textureSampleLevel(atlas, atlas_sampler, in.place, 0.0);
}
