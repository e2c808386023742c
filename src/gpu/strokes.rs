//! Tessellating strokes with `lyon`.

use bytemuck::{Pod, Zeroable};
use lyon::math::point;
use lyon::path::Polygon;
use lyon::tessellation::{
    BuffersBuilder, LineJoin, StrokeOptions, StrokeTessellator, StrokeVertex, VertexBuffers,
};

use crate::draw::{Color, DrawList};

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: [f32; 2],
    /// The signed distance from the stroke's middle, and its greatest value.
    across: [f32; 2],
    color: Color,
}

#[derive(Default)]
pub struct StrokeMesher {
    tessellator: StrokeTessellator,
    mesh: VertexBuffers<Vertex, u32>,
}

impl StrokeMesher {
    pub fn tessellate(&mut self, list: &DrawList) -> &VertexBuffers<Vertex, u32> {
        self.mesh.clear();
        for stroke in &list.strokes {
            // One more pixel, over which the shader fades the edges.
            let width = stroke.width + 1.0;
            let vertex = |vertex: StrokeVertex<'_, '_>| Vertex {
                position: vertex.position().to_array(),
                across: [vertex.side().to_f32() * width / 2.0, width / 2.0],
                color: stroke.color,
            };
            let points: Vec<_> = list.points[stroke.points.clone()]
                .iter()
                .map(|&[x, y]| point(x, y))
                .collect();
            let options = StrokeOptions::default()
                .with_line_width(width)
                .with_line_join(LineJoin::Bevel);
            let path = Polygon {
                points: &points,
                closed: false,
            };
            let meshed = self.tessellator.tessellate_polygon(
                path,
                &options,
                &mut BuffersBuilder::new(&mut self.mesh, vertex),
            );
            debug_assert!(meshed.is_ok(), "only more than 2^32 vertices can fail");
        }
        &self.mesh
    }
}
