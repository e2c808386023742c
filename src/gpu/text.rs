//! Canvas text through `glyphon`, from a cache of shaped labels.

use std::sync::Arc;

use glyphon::{
    Attrs, Buffer, Family, FontSystem, Metrics, Shaping, TextArea, TextAtlas, TextBounds,
    TextRenderer, fontdb,
};
use rustc_hash::FxHashMap;

use super::device::Gpu;
use super::system_fonts::{cjk_fonts, is_cjk};
use crate::draw::{Align, DrawList, Font, Label, fonts};

const LINE_HEIGHT: f32 = 14.0;

/// Above this many labels, those that the last frame did not use are dropped.
const CACHED_LABELS: usize = 4096;

struct Shaped {
    buffer: Buffer,
    width: f32,
    last_frame: u64,
}

pub struct Text {
    fonts: FontSystem,
    has_cjk_fonts: bool,
    glyphs: glyphon::SwashCache,
    atlas: TextAtlas,
    viewport: glyphon::Viewport,
    /// By [`Font`], then by text.
    shaped: [FxHashMap<String, Shaped>; 2],
    frame: u64,
}

impl Text {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let mut database = fontdb::Database::new();
        for font in [fonts::SANS, fonts::MONO] {
            database.load_font_source(fontdb::Source::Binary(Arc::new(font)));
        }
        database.set_sans_serif_family("Inter Variable");
        database.set_monospace_family("JetBrains Mono");
        let cache = glyphon::Cache::new(&gpu.device);
        Self {
            // The other constructors scan the system's fonts.
            fonts: FontSystem::new_with_locale_and_db("en-US".to_owned(), database),
            has_cjk_fonts: false,
            glyphs: glyphon::SwashCache::new(),
            atlas: TextAtlas::with_color_mode(
                &gpu.device,
                &gpu.queue,
                &cache,
                format,
                glyphon::ColorMode::Web,
            ),
            viewport: glyphon::Viewport::new(&gpu.device, &cache),
            shaped: Default::default(),
            frame: 0,
        }
    }

    pub fn new_renderer(&mut self, gpu: &Gpu) -> TextRenderer {
        TextRenderer::new(
            &mut self.atlas,
            &gpu.device,
            wgpu::MultisampleState::default(),
            None,
        )
    }

    pub fn begin_frame(&mut self, gpu: &Gpu, [width, height]: [u32; 2]) {
        self.viewport
            .update(&gpu.queue, glyphon::Resolution { width, height });
        self.atlas.trim();
        for labels in self
            .shaped
            .iter_mut()
            .filter(|labels| labels.len() > CACHED_LABELS)
        {
            labels.retain(|_, shaped| shaped.last_frame == self.frame);
        }
        self.frame += 1;
    }

    pub fn prepare(&mut self, gpu: &Gpu, renderer: &mut TextRenderer, list: &DrawList, scale: f32) {
        for label in &list.labels {
            self.shape(list.text_of(label), label.font);
        }
        let areas = list.labels.iter().map(|label| {
            area(
                label,
                &self.shaped[label.font as usize][list.text_of(label)],
                scale,
            )
        });
        let fonts = &mut self.fonts;
        let atlas = &mut self.atlas;
        let glyphs = &mut self.glyphs;
        if renderer
            .prepare(
                &gpu.device,
                &gpu.queue,
                fonts,
                atlas,
                &self.viewport,
                areas,
                glyphs,
            )
            .is_err()
        {
            // A full atlas leaves the renderer half prepared. The frame goes without its labels.
            *renderer = self.new_renderer(gpu);
        }
    }

    pub fn render(&self, renderer: &TextRenderer, pass: &mut wgpu::RenderPass<'_>) {
        let rendered = renderer.render(&self.atlas, &self.viewport, pass);
        debug_assert!(rendered.is_ok(), "the atlas changes only between frames");
    }

    fn shape(&mut self, text: &str, font: Font) {
        let labels = &mut self.shaped[font as usize];
        if let Some(shaped) = labels.get_mut(text) {
            shaped.last_frame = self.frame;
            return;
        }
        let has_cjk = text.chars().any(is_cjk);
        if has_cjk && !self.has_cjk_fonts {
            for font in cjk_fonts() {
                let source = fontdb::Source::Binary(font.file.clone());
                self.fonts.db_mut().load_font_source(source);
            }
            self.has_cjk_fonts = true;
        }
        let family = match font {
            Font::Caption => Family::SansSerif,
            Font::Code => Family::Monospace,
        };
        // Basic shaping is faster, but does not search all fonts for a missing glyph.
        let shaping = if font == Font::Code && !has_cjk {
            Shaping::Basic
        } else {
            Shaping::Advanced
        };
        let mut buffer = Buffer::new_empty(Metrics::new(Font::SIZE, LINE_HEIGHT));
        buffer.set_wrap(glyphon::Wrap::None);
        buffer.set_text(
            &text.replace(char::is_control, " "),
            &Attrs::new().family(family),
            shaping,
            None,
        );
        buffer.shape_until_scroll(&mut self.fonts, false);
        let width = buffer.layout_runs().next().map_or(0.0, |run| run.line_w);
        labels.insert(
            text.to_owned(),
            Shaped {
                buffer,
                width,
                last_frame: self.frame,
            },
        );
    }
}

fn area<'a>(label: &Label, shaped: &'a Shaped, scale: f32) -> TextArea<'a> {
    let rect = label.rect;
    let indent = match label.align {
        Align::Left => 0.0,
        Align::Centre => (rect.width() - shaped.width * scale) / 2.0,
        Align::Right => rect.width() - shaped.width * scale,
    };
    let [red, green, blue, alpha] = label.color.0;
    TextArea {
        buffer: &shaped.buffer,
        left: (rect.left + indent).round(),
        top: (rect.middle_y() - LINE_HEIGHT * scale / 2.0).round(),
        scale,
        bounds: TextBounds {
            left: rect.left as i32,
            right: rect.right.ceil() as i32,
            top: 0,
            bottom: 1 << 20,
        },
        default_color: glyphon::Color::rgba(red, green, blue, alpha),
        custom_glyphs: &[],
    }
}
