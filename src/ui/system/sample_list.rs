//! Single PC samples, with every field that was recorded.

use egui::{Align, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::SystemWindow;
use crate::analysis::system::samples::{SampleReport, fields_of};
use crate::state::system::SystemCommand;
use crate::text::format::grouped;
use crate::text::names::clipped;
use crate::trace::{Time, TrackId};
use crate::ui::code_list::DIGIT_WIDTH;
use crate::ui::intents::Intents;
use crate::ui::style::{CAPTION, CODE, LARGE, ROW};
use crate::ui::widgets::{hint, text_in};

/// The columns and their widths follow from so many samples.
const SAMPLES_MEASURED: usize = 16;
const MOST_CHARACTERS: usize = 48;

impl SystemWindow<'_> {
    pub(super) fn list_samples(self, ui: &mut Ui, report: &SampleReport, intents: &mut Intents) {
        let system = &self.document.system;
        let listed = &report.listed;
        let measured = Vec::from_iter(
            listed
                .iter()
                .rev()
                .step_by(listed.len().div_ceil(SAMPLES_MEASURED).max(1))
                .map(|it| fields_of(system, it)),
        );
        let Some(titles) = measured
            .first()
            .map(|fields| fields.each_ref().map(|(title, _)| (*title).to_owned()))
        else {
            return;
        };
        let longest = |column: usize| {
            measured
                .iter()
                .map(|fields| fields[column].1.len())
                .max()
                .filter(|&length| length > 0)
        };
        let width_of = |column: usize| {
            Some((
                column,
                (longest(column)? + 2).clamp(titles[column].len(), MOST_CHARACTERS) as f32
                    * DIGIT_WIDTH,
            ))
        };
        let columns = Vec::from_iter((0..titles.len()).filter_map(width_of));
        if report.focused > listed.len() as u64 {
            hint(
                ui,
                &format!(
                    "These are {} of them. Mark a range or select a dispatch to see others.",
                    grouped(listed.len() as u64)
                ),
            );
        }
        let show_row = |ui: &mut Ui, cells: &[String], is_title: bool| {
            let (rect, response) = ui.allocate_exact_size(
                vec2(columns.iter().map(|(_, width)| width + LARGE).sum(), ROW),
                Sense::CLICK,
            );
            response.widget_info(|| {
                WidgetInfo::labeled(
                    Role::Row,
                    true,
                    Vec::from_iter(columns.iter().map(|&(it, _)| &*cells[it])).join(" | "),
                )
            });
            let (font, color) = if is_title {
                (CAPTION, self.theme.weak_text)
            } else {
                (CODE, self.theme.text)
            };
            let mut left = rect.left();
            for &(column, width) in &columns {
                let cell = Rect::from_x_y_ranges(left..=left + width, rect.y_range());
                if ui.is_rect_visible(cell) {
                    text_in(
                        ui,
                        cell,
                        if column == 0 { Align::Max } else { Align::Min },
                        clipped(&cells[column], 200),
                        font.clone(),
                        color,
                    );
                }
                left += width + LARGE;
            }
            response
        };
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            show_row(ui, &titles, true);
            ScrollArea::vertical().show_rows(ui, ROW, listed.len(), |ui, in_view| {
                for sample in &listed[in_view] {
                    let track = TrackId(sample.track as usize);
                    if show_row(ui, &fields_of(system, sample).map(|(_, text)| text), false)
                        .clicked()
                    {
                        intents.send(SystemCommand::GoToSample(
                            track,
                            Time(sample.time) + system.track(track).offset,
                        ));
                    }
                }
            });
        });
    }
}
