//! The `winit` loop. It sleeps until there is input, a job's answer or a deadline.

use std::sync::Arc;
use std::time::Instant;

use egui::ViewportId;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Icon, Window, WindowId};

use super::painter::Painter;
use super::session::Session;
use super::settings_file::SettingsFile;
use crate::gpu::{Gpu, GpuError, new_instance};
use crate::state::{Command, Request, State};
use crate::trace::cache::Cache;

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error("There is no display to open a window on.")]
    NoDisplay,
    #[error("The window could not be opened: {0}")]
    System(String),
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

fn system(error: impl ToString) -> WindowError {
    WindowError::System(error.to_string())
}

/// Returns when the window is closed.
pub fn run_window(requests: Vec<Request>, cache: Cache) -> Result<(), WindowError> {
    let event_loop = EventLoop::with_user_event().build().map_err(|_| WindowError::NoDisplay)?;
    let context = egui::Context::default();
    let (proxy, own_thread) = (event_loop.create_proxy(), std::thread::current().id());
    context.set_request_repaint_callback(move |_| {
        // This thread's own requests come back in the frame's output, with their delay.
        if std::thread::current().id() != own_thread {
            let _ = proxy.send_event(());
        }
    });
    let mut handler = Handler { context, start: Some((requests, cache)), open: None, outcome: Ok(()) };
    event_loop.run_app(&mut handler).map_err(system)?;
    handler.outcome
}

struct Handler {
    context: egui::Context,
    start: Option<(Vec<Request>, Cache)>,
    open: Option<OpenWindow>,
    outcome: Result<(), WindowError>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((requests, cache)) = self.start.take() else { return };
        match OpenWindow::new(event_loop, &self.context, requests, cache) {
            Ok(open) => self.open = Some(open),
            Err(error) => {
                self.outcome = Err(error);
                event_loop.exit();
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.open.iter().for_each(|open| open.window.request_redraw());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => {
                open.session.apply(Command::Quit);
                open.window.request_redraw();
            }
            WindowEvent::RedrawRequested => {
                if let Err(error) = open.redraw(event_loop) {
                    self.outcome = Err(error.into());
                    event_loop.exit();
                }
            }
            event => {
                if open.input.on_window_event(&open.window, &event).repaint {
                    open.window.request_redraw();
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        if open.next_frame.take_if(|due| *due <= Instant::now()).is_some() {
            open.window.request_redraw();
        }
        event_loop.set_control_flow(open.next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go while the display is still connected.
        self.open = None;
    }
}

struct OpenWindow {
    session: Session,
    painter: Painter,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    next_frame: Option<Instant>,
    settings: SettingsFile,
}

impl OpenWindow {
    fn new(
        event_loop: &ActiveEventLoop,
        context: &egui::Context,
        requests: Vec<Request>,
        cache: Cache,
    ) -> Result<Self, WindowError> {
        let screen = event_loop
            .primary_monitor()
            .map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let size = screen.map_or(LogicalSize::new(1440.0, 900.0), |it| {
            LogicalSize::new(it.width.min(1600.0), it.height.min(1000.0))
        });
        let attributes = Window::default_attributes().with_title("wavelens").with_window_icon(icon());
        let attributes = attributes.with_inner_size(size).with_min_inner_size(LogicalSize::new(640.0, 400.0));
        let window = Arc::new(event_loop.create_window(attributes).map_err(system)?);

        let instance = new_instance();
        // Without any backend there is no surface either.
        let no_driver = |_| GpuError::NoAdapter { refusals: Vec::new() };
        let surface = instance.create_surface(Arc::clone(&window)).map_err(no_driver)?;
        let (painter, config) = Gpu::first_usable(&instance, |gpu| {
            let config = surface_config(&surface, gpu, &window)
                .ok_or(GpuError::failed("it cannot draw to this window"))?;
            gpu.configure(&surface, &config);
            Ok((Painter::new(gpu, config.format), config))
        })?;

        let settings = SettingsFile::of_user();
        let state = State::new(settings.saved.clone());
        let mut session = Session::new(context, &painter.gpu, cache, state);
        requests.into_iter().for_each(|request| session.apply(Command::Open(request)));
        let (scale, texture_side) =
            (window.scale_factor() as f32, painter.gpu.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            &window,
            Some(scale),
            None,
            Some(texture_side),
        );
        Ok(Self {
            session,
            painter,
            surface,
            config,
            input,
            window,
            title: String::new(),
            next_frame: Some(Instant::now()),
            settings,
        })
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<(), GpuError> {
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| self.session.show(ui));
        self.input.handle_platform_output(&self.window, output.platform_output);
        self.painter.update_textures(&mut output.textures_delta);
        if let Some(viewport) = output.viewport_output.get(&ViewportId::ROOT) {
            self.next_frame = Instant::now().checked_add(viewport.repaint_delay);
            if viewport.commands.contains(&egui::ViewportCommand::Close) {
                event_loop.exit();
            }
        }
        if let Some(texture) = self.acquire() {
            self.painter.paint(
                &context,
                output.shapes,
                &texture.texture.create_view(&wgpu::TextureViewDescriptor::default()),
            );
            self.window.pre_present_notify();
            self.painter.gpu.queue.present(texture);
        }
        let title =
            self.session.state.tab().map_or("wavelens".to_owned(), |tab| format!("{} - wavelens", tab.title));
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        // A drag of a divider changes the settings in every frame.
        if !self.input.egui_ctx().input(|input| input.pointer.any_down()) {
            self.settings.save_if_changed(&self.session.state.settings);
        }
        self.painter.gpu.check()
    }

    fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        let gpu = &self.painter.gpu;
        let size: [u32; 2] = self.window.inner_size().into();
        let size = size.map(|side| side.min(gpu.device.limits().max_texture_dimension_2d));
        if size.contains(&0) {
            return None;
        }
        if size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            gpu.configure(&self.surface, &self.config);
        }
        match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(texture)
            | wgpu::CurrentSurfaceTexture::Suboptimal(texture) => Some(texture),
            wgpu::CurrentSurfaceTexture::Occluded => None,
            _ => {
                gpu.configure(&self.surface, &self.config);
                self.window.request_redraw();
                None
            }
        }
    }
}

fn surface_config(
    surface: &wgpu::Surface<'_>,
    gpu: &Gpu,
    window: &Window,
) -> Option<wgpu::SurfaceConfiguration> {
    let size = window.inner_size();
    let usual = surface.get_default_config(&gpu.adapter, size.width.max(1), size.height.max(1))?;
    let is_plain =
        |format: &_| matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm);
    let format = surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain)?;
    Some(wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..usual })
}

fn icon() -> Option<Icon> {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(include_bytes!("../../assets/icon.png"))).read_info().ok()?;
    let mut rgba = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut rgba).ok()?;
    Icon::from_rgba(rgba, frame.width, frame.height).ok()
}
