//! The `winit` loop. It sleeps until there is input, a job's answer or a deadline.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::ViewportId;
use egui_winit::accesskit_winit;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Icon, Window, WindowAttributes, WindowId};

use super::files::rescue;
use super::headless::Headless;
use super::screen::Screen;
use super::session::Session;
use super::settings_file::{SettingsFile, config_folder};
use crate::gpu::GpuError;
use crate::panels::CATALOG;
use crate::state::{Command, Request};
use crate::trace::cache::Cache;

/// A driver that resets the GPU needs a moment before it can be opened again.
const RECOVERY_PAUSE: Duration = Duration::from_millis(500);
const MOST_FAILURES_IN_A_ROW: u32 = 6;
/// The overlay makes its atlas as wide as it may.
const WIDEST_FONT_ATLAS: u32 = 8192;

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error("There is no display to open a window on.")]
    NoDisplay,
    #[error("The window failed: {0}.")]
    System(String),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// With what became of the unsaved work.
    #[error("{0} {1}")]
    Rescued(Box<Self>, String),
}

fn system(error: impl ToString) -> WindowError {
    WindowError::System(error.to_string())
}

enum Wake {
    Repaint,
    Accessibility(accesskit_winit::WindowEvent),
}

impl From<accesskit_winit::Event> for Wake {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::Accessibility(event.window_event)
    }
}

/// Gives a window its input in the user's place.
pub(super) trait Script {
    /// `None` closes the window.
    fn next_input(&mut self, session: &mut Session) -> Option<Vec<egui::Event>>;

    /// The GPU has finished the frame too.
    fn presented(&mut self);
}

/// Moves what a headless window shows to a real one of its size. No setting is saved.
pub(super) fn run_script(headless: Headless, script: &mut dyn Script) -> Result<(), WindowError> {
    let owner = Owner::Script(script, headless.target().size().into());
    run(headless.context, headless.session, owner)
}

enum Owner<'a> {
    User(SettingsFile),
    Script(&'a mut dyn Script, PhysicalSize<u32>),
}

/// Returns when the window is closed.
pub fn run_window(requests: Vec<Request>, cache: Cache) -> Result<(), WindowError> {
    let context = egui::Context::default();
    let settings = SettingsFile::of_user();
    // Traces load while the display and the driver start.
    let mut session = Session::new(&context, cache, CATALOG.state(settings.saved.clone()));
    for request in requests {
        session.apply(Command::Open(request));
    }

    run(context, session, Owner::User(settings))
}

fn run(context: egui::Context, session: Session, owner: Owner<'_>) -> Result<(), WindowError> {
    let event_loop = EventLoop::with_user_event()
        .build()
        .map_err(|_| WindowError::NoDisplay)?;
    let proxy = event_loop.create_proxy();
    let waker = proxy.clone();
    let own_thread = std::thread::current().id();
    context.set_request_repaint_callback(move |_| {
        // This thread's own requests come back in the frame's output, with their delay.
        if std::thread::current().id() != own_thread {
            let _ = waker.send_event(Wake::Repaint);
        }
    });

    let mut handler = Handler {
        context,
        proxy,
        session,
        owner,
        open: None,
        outcome: Ok(()),
    };
    let ran = catch_unwind(AssertUnwindSafe(|| {
        event_loop.run_app(&mut handler).map_err(system)
    }));
    let outcome = ran
        .unwrap_or(Err(system("it met a fault in wavelens itself")))
        .and(handler.outcome);
    outcome.map_err(|error| {
        match rescue(
            &handler.session.state,
            &config_folder().unwrap_or_else(std::env::temp_dir),
        ) {
            None => error,
            Some(account) => WindowError::Rescued(Box::new(error), account),
        }
    })
}

struct Handler<'a> {
    context: egui::Context,
    proxy: EventLoopProxy<Wake>,
    session: Session,
    owner: Owner<'a>,
    open: Option<OpenWindow>,
    outcome: Result<(), WindowError>,
}

struct OpenWindow {
    /// `None` from its loss until it is replaced.
    screen: Option<Screen>,
    failures: u32,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    next_frame: Option<Instant>,
}

impl ApplicationHandler<Wake> for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            let opened = self
                .open_window(event_loop)
                .map(|open| self.open = Some(open));
            self.end_on_error(opened, event_loop);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        use accesskit_winit::WindowEvent::*;
        let Some(open) = &mut self.open else { return };
        match wake {
            Wake::Repaint => {}
            Wake::Accessibility(InitialTreeRequested) => self.context.enable_accesskit(),
            Wake::Accessibility(ActionRequested(request)) => {
                open.input.on_accesskit_action_request(request)
            }
            Wake::Accessibility(AccessibilityDeactivated) => self.context.disable_accesskit(),
        }
        open.window.request_redraw();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => {
                self.session.apply(Command::Quit);
                open.window.request_redraw();
            }
            WindowEvent::RedrawRequested => {
                let drawn = match &mut self.owner {
                    Owner::User(settings) => {
                        let drawn = open.redraw(&mut self.session, Vec::new(), event_loop);
                        // A drag of a divider changes the settings in every frame.
                        if !self.context.input(|input| input.pointer.any_down()) {
                            settings.save_if_changed(&self.session.state.settings);
                        }
                        drawn
                    }
                    Owner::Script(script, _) => open.follow(*script, &mut self.session, event_loop),
                };
                self.end_on_error(drawn.map_err(WindowError::Gpu), event_loop);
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
        if open
            .next_frame
            .take_if(|due| *due <= Instant::now())
            .is_some()
        {
            open.window.request_redraw();
        }
        event_loop.set_control_flow(
            open.next_frame
                .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go while the display is still connected.
        self.open = None;
    }
}

impl Handler<'_> {
    fn end_on_error(&mut self, result: Result<(), WindowError>, event_loop: &ActiveEventLoop) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }

    fn open_window(&mut self, event_loop: &ActiveEventLoop) -> Result<OpenWindow, WindowError> {
        let mut attributes = attributes(event_loop);
        if let Owner::Script(_, size) = self.owner {
            attributes = attributes.with_inner_size(size);
        }
        let window = Arc::new(event_loop.create_window(attributes).map_err(system)?);
        let mut screen = Screen::new(&window)?;
        if self.context.cumulative_frame_nr() > 0 {
            screen.painter.take_over(&self.context);
        }
        self.session.compute_on(&screen.painter.gpu);
        let scale = Some(window.scale_factor() as f32);
        let largest_texture = screen.painter.gpu.device.limits().max_texture_dimension_2d;
        let texture_side = Some(largest_texture.min(WIDEST_FONT_ATLAS) as usize);
        let mut input = egui_winit::State::new(
            self.context.clone(),
            ViewportId::ROOT,
            &window,
            scale,
            None,
            texture_side,
        );
        input.init_accesskit(event_loop, &window, self.proxy.clone());
        window.set_visible(true);
        let next_frame = Some(Instant::now());
        Ok(OpenWindow {
            screen: Some(screen),
            failures: 0,
            input,
            window,
            title: String::new(),
            next_frame,
        })
    }
}

impl OpenWindow {
    fn follow(
        &mut self,
        script: &mut dyn Script,
        session: &mut Session,
        event_loop: &ActiveEventLoop,
    ) -> Result<(), GpuError> {
        let Some(events) = script.next_input(session) else {
            event_loop.exit();
            return Ok(());
        };
        self.redraw(session, events, event_loop)?;
        if let Some(screen) = &self.screen {
            screen.painter.gpu.finish()?;
        }
        script.presented();
        self.window.request_redraw();
        Ok(())
    }

    /// `events` come on top of the user's.
    fn redraw(
        &mut self,
        session: &mut Session,
        events: Vec<egui::Event>,
        event_loop: &ActiveEventLoop,
    ) -> Result<(), GpuError> {
        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(&self.window);
        input.events.extend(events);
        let mut output = context.run_ui(input, |ui| session.show(ui));
        self.input
            .handle_platform_output(&self.window, output.platform_output);
        if let Some(viewport) = output.viewport_output.get(&ViewportId::ROOT) {
            self.next_frame = Instant::now().checked_add(viewport.repaint_delay);
            if viewport.commands.contains(&egui::ViewportCommand::Close) {
                event_loop.exit();
            }
        }
        let title = session.state.tab().map_or("wavelens".to_owned(), |tab| {
            format!("{} - wavelens", tab.title)
        });
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        let drawn = self.take_screen(session).and_then(|mut screen| {
            screen
                .present(&context, &mut output.textures_delta, output.shapes)
                .map(|()| screen)
        });
        output.textures_delta.clear();
        session.after_frame();
        match drawn {
            Ok(screen) => {
                self.screen = Some(screen);
                self.failures = 0;
            }
            Err(error) if self.failures == MOST_FAILURES_IN_A_ROW => return Err(error),
            Err(error) => {
                log::warn!("the screen is opened again: {error}");
                std::thread::sleep(RECOVERY_PAUSE * self.failures);
                self.failures += 1;
                self.next_frame = Some(Instant::now());
            }
        }
        Ok(())
    }

    fn take_screen(&mut self, session: &mut Session) -> Result<Screen, GpuError> {
        self.screen.take().map_or_else(
            || {
                let mut screen = Screen::new(&self.window)?;
                screen.painter.take_over(self.input.egui_ctx());
                session.compute_on(&screen.painter.gpu);
                Ok(screen)
            },
            Ok,
        )
    }
}

/// It starts hidden, because the accessibility tree must be there before it shows.
fn attributes(event_loop: &ActiveEventLoop) -> WindowAttributes {
    let screen = event_loop
        .primary_monitor()
        .map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
    let size = screen.map_or(LogicalSize::new(1440.0, 900.0), |it| {
        LogicalSize::new(it.width.min(1600.0), it.height.min(1000.0))
    });
    let attributes = Window::default_attributes()
        .with_title("wavelens")
        .with_window_icon(icon())
        .with_visible(false);
    // A desktop finds the icon by this name, on X11 too.
    #[cfg(target_os = "linux")]
    let attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(
        attributes, "wavelens", "wavelens",
    );
    attributes
        .with_inner_size(size)
        .with_min_inner_size(LogicalSize::new(640.0, 400.0))
}

fn icon() -> Option<Icon> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(include_bytes!(
        "../../assets/icon.png"
    )))
    .read_info()
    .ok()?;
    let mut rgba = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut rgba).ok()?;
    Icon::from_rgba(rgba, frame.width, frame.height).ok()
}
