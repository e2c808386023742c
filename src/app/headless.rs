//! The whole window, drawn to a texture.

use super::painter::Painter;
use super::session::Session;
use crate::gpu::{Gpu, GpuError, Target};
use crate::state::State;
use crate::trace::cache::Cache;
use crate::write::Picture;

const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// Panels learn their size in one frame, and what depends on that follows in the next.
pub(super) const FRAMES_TO_SETTLE: usize = 3;

pub struct Headless {
    pub session: Session,
    painter: Painter,
    target: Target,
    pub(super) context: egui::Context,
    pixels_per_point: f32,
    time: f64,
}

impl Headless {
    pub fn new(
        size: [u32; 2],
        pixels_per_point: f32,
        cache: Cache,
        state: State,
    ) -> Result<Self, GpuError> {
        let (painter, target) = open_gpu(size)?;
        let context = egui::Context::default();
        let mut session = Session::new(&context, cache, state);
        session.compute_on(&painter.gpu);
        Ok(Self {
            session,
            painter,
            target,
            context,
            pixels_per_point,
            time: 0.0,
        })
    }

    /// Carries on with a new device.
    pub fn recover(&mut self) -> Result<(), GpuError> {
        (self.painter, self.target) = open_gpu(self.target.size())?;
        self.painter.take_over(&self.context);
        self.session.compute_on(&self.painter.gpu);
        Ok(())
    }

    pub fn gpu(&self) -> &Gpu {
        &self.painter.gpu
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Runs and submits one frame, without waiting for the GPU.
    pub fn frame(&mut self, events: Vec<egui::Event>) {
        let output = self.lay_out(events);
        self.submit(output);
    }

    pub(super) fn lay_out(&mut self, events: Vec<egui::Event>) -> egui::FullOutput {
        self.time += FRAME_SECONDS;
        let size = egui::Vec2::from(
            self.target
                .size()
                .map(|px| px as f32 / self.pixels_per_point),
        );
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        let mut input = egui::RawInput {
            screen_rect,
            time: Some(self.time),
            events,
            ..egui::RawInput::default()
        };
        input
            .viewports
            .entry(egui::ViewportId::ROOT)
            .or_default()
            .native_pixels_per_point = Some(self.pixels_per_point);
        self.context.run_ui(input, |ui| self.session.show(ui))
    }

    pub(super) fn submit(&mut self, mut output: egui::FullOutput) {
        self.painter.update_textures(&mut output.textures_delta);
        self.painter
            .paint(&self.context, output.shapes, &self.target.view);
        self.session.after_frame();
    }

    /// The window once its jobs have ended and its layout has settled.
    pub fn picture(&mut self) -> Result<Picture, GpuError> {
        for _ in 0..FRAMES_TO_SETTLE {
            self.session.finish_jobs();
            self.frame(Vec::new());
        }
        self.target.picture(&self.painter.gpu)
    }
}

fn open_gpu(size: [u32; 2]) -> Result<(Painter, Target), GpuError> {
    Gpu::headless(|gpu| Ok((Painter::new(gpu, Target::FORMAT), Target::new(gpu, size))))
}
