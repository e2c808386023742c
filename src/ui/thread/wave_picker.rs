//! The side panel's controls for what the views show: target wave, reach, clock range and zoom.

use egui::{Slider, Ui, WidgetInfo};

use crate::analysis::RangeSpec;
use crate::analysis::thread::WaveRow;
use crate::draw::Theme;
use crate::state::thread::{COMPUTE_UNIT, GLOBAL, Reach, ThreadCommand, ThreadDocument};
use crate::state::{PanelId, TimelineCommand, Viewport};
use crate::text::format;
use crate::trace::thread::ThreadTrace;
use crate::trace::{Span, WaveId};
use crate::ui::intents::Intents;
use crate::ui::style::SMALL;
use crate::ui::widgets::ListRow;
use crate::ui::widgets::{choice, section_title, symbol_button, typed};

const PICKERS: [(&str, &str); 4] = [
    ("Shader engine", "SE"),
    ("SIMD", "SIMD"),
    ("Wave slot", "Slot"),
    ("Wave of that slot", "WID"),
];
const ZOOM_STEP: f64 = 2.0;

pub fn show(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, intents: &mut Intents) {
    ui.spacing_mut().item_spacing = egui::Vec2::splat(SMALL);
    if let Some(target) = document.target {
        section_title(ui, "Target wave");
        show_pickers(ui, &document.thread, target, intents);
        show_reach(ui, document, intents);
        show_launch(ui, theme, document);
        section_title(ui, "Clock range");
        show_range(ui, theme, document, target, intents);
    }
    let mut zoomed = vec![(COMPUTE_UNIT, "Wave views"), (GLOBAL, "Global View")];
    zoomed.retain(|&(panel, _)| document.stack.is_ready(panel));
    if !zoomed.is_empty() {
        section_title(ui, "Zoom");
    }
    for (panel, name) in zoomed {
        show_zoom(ui, document, panel, name, intents);
    }
}

fn place_of(thread: &ThreadTrace, wave: WaveId) -> [u32; 4] {
    let WaveRow {
        se,
        simd,
        slot,
        wid,
        ..
    } = WaveRow::of(thread, wave);
    [se, simd, slot, wid]
}

fn show_pickers(ui: &mut Ui, thread: &ThreadTrace, target: WaveId, intents: &mut Intents) {
    let current = place_of(thread, target);
    let width = ((ui.available_width() - SMALL) / 2.0).floor();
    // The waves that agree with the target before `level`. Of other slots than its own, the first
    // stands for all.
    let candidates = |level: usize| {
        let own = thread.wave(target).0.place;
        let waves = thread.details.slots.iter().flat_map(move |it| {
            it.wave_ids()
                .take(if it.place == own { usize::MAX } else { 1 })
        });
        waves
            .map(|wave| (wave, place_of(thread, wave)))
            .filter(move |(_, place)| place[..level] == current[..level])
    };
    for levels in [[0, 1], [2, 3]] {
        ui.horizontal(|ui| {
            for level in levels {
                let (name, prefix) = PICKERS[level];
                let options = || {
                    candidates(level)
                        .map(|(_, place)| place[level])
                        .collect::<std::collections::BTreeSet<_>>()
                };
                let Some(number) = choice(ui, name, width, current[level], options, |it| {
                    format!("{prefix} {it}")
                }) else {
                    continue;
                };
                // Keep as much of the rest as exists there.
                let differences =
                    |place: [u32; 4]| std::array::from_fn::<_, 4, _>(|at| place[at] != current[at]);
                let chosen = candidates(level)
                    .filter(|(_, place)| place[level] == number)
                    .min_by_key(|&(_, it)| differences(it));
                if let Some((wave, _)) = chosen {
                    intents.send(ThreadCommand::SetTarget(wave));
                }
            }
        });
    }
}

fn show_reach(ui: &mut Ui, document: &ThreadDocument, intents: &mut Intents) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 6.0;
        for (reach, name, meaning) in [
            (
                Reach::AllEngines,
                "All engines",
                "Views and costs cover every shader engine",
            ),
            (
                Reach::Engine,
                "Engine",
                "Views and costs cover the target wave's shader engine",
            ),
            (
                Reach::Wave,
                "Wave",
                "Views and costs cover the target wave alone",
            ),
        ] {
            if ui
                .selectable_label(document.reach == reach, name)
                .on_hover_text(meaning)
                .clicked()
            {
                intents.send(ThreadCommand::SetReach(reach));
            }
        }
    });
}

fn show_range(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    target: WaveId,
    intents: &mut Intents,
) {
    let thread = &document.thread;
    let error_id = ui.scope_id().with("range error");
    let whole = thread.details.span;
    let range = if document.range == Span::ALL {
        whole
    } else {
        document.range
    };
    let ends = [range.start, range.end].map(|time| format::grouped((time - whole.start).0));
    let mut wanted = None;
    ui.horizontal(|ui| {
        let width = ((ui.available_width() - SMALL) / 2.0).floor();
        let [from, to] = [
            (0, "Start of the clock range"),
            (1, "End of the clock range"),
        ]
        .map(|(end, name)| typed(ui, name, width, ends[end].clone()));
        if from.is_some() || to.is_some() {
            let text = format!(
                "{}..{}",
                from.as_ref().unwrap_or(&ends[0]),
                to.as_ref().unwrap_or(&ends[1])
            );
            let spec = format::without_grouping(&text)
                .parse::<RangeSpec>()
                .map_err(|cause| format!("Not a range: {cause}."));
            wanted = Some(
                spec.and_then(|spec| spec.resolve_in_thread(thread))
                    .and_then(|span| {
                        span.overlaps(whole).then_some(span).ok_or(format!(
                            "The trace ends at {}.",
                            format::grouped(whole.length().0)
                        ))
                    }),
            );
        }
    });
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        for (name, span) in [
            ("Target wave", thread.wave_span(target)),
            ("Whole trace", Span::ALL),
        ] {
            let hint = "The clock range bounds Compute Unit, Utilization, Hotspot and all costs";
            wanted = ui
                .button(name)
                .on_hover_text(hint)
                .clicked()
                .then_some(Ok(span))
                .or(wanted.take());
        }
    });
    match wanted {
        Some(Ok(span)) => {
            ui.data_mut(|data| data.remove::<String>(error_id));
            intents.send(ThreadCommand::SetRange(span));
        }
        Some(Err(error)) => {
            ui.data_mut(|data| data.insert_temp(error_id, error));
        }
        None => {}
    }
    if let Some(error) = ui.data(|data| data.get_temp::<String>(error_id)) {
        ui.add(egui::Label::new(egui::RichText::new(error).small().color(theme.error)).wrap());
    }
}

/// The slider counts doublings from the whole axis.
fn show_zoom(
    ui: &mut Ui,
    document: &ThreadDocument,
    panel: PanelId,
    name: &str,
    intents: &mut Intents,
) {
    let axis = document.axis(document.axis_id_of(panel));
    let doublings = |length: f64| (axis.bounds.length().as_f64() / length).log2();
    let now = doublings(axis.target.length());
    let deepest = doublings(Viewport::SHORTEST).max(0.01);
    let mut wanted = now;
    let room = ui.available_width();
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 2.0;
        let label = ui.weak(name);
        ui.add_space((72.0 - label.rect.width()).max(0.0));
        if symbol_button(ui, "−", &format!("Zoom {name} out"), now > 1e-9) {
            wanted -= ZOOM_STEP.log2();
        }
        ui.spacing_mut().slider_width = (room - 124.0).max(16.0);
        let slider = Slider::new(&mut wanted, 0.0..=deepest)
            .show_value(false)
            .smart_aim(false)
            .clamping(egui::SliderClamping::Edits);
        ui.add(slider.trailing_fill(true))
            .widget_info(|| WidgetInfo::slider(true, now, format!("Zoom of {name}")));
        if symbol_button(ui, "+", &format!("Zoom {name} in"), now < deepest) {
            wanted += ZOOM_STEP.log2();
        }
    });
    if wanted != now {
        intents.send_to(
            panel,
            TimelineCommand::Zoom {
                anchor: 0.5,
                factor: (wanted - now).exp2(),
            },
        );
    }
}

fn show_launch(ui: &mut Ui, theme: &Theme, document: &ThreadDocument) {
    for (key, value) in document
        .target
        .into_iter()
        .flat_map(|wave| document.thread.wave_launch(wave))
    {
        let (name, figure) = match key.as_str() {
            "dispatcher" => (
                "Dispatcher",
                format!("micro engine {}, pipe {}", value >> 4 & 7, value & 15),
            ),
            "me_id" => ("Micro engine", value.to_string()),
            "pipe_id" => ("Pipe", value.to_string()),
            "cluster_id" => ("Cluster", value.to_string()),
            _ => ("Workgroup", value.to_string()),
        };
        ListRow::fact(theme, name, &figure).show(ui, theme);
    }
}
