//! What the pointer is over on a system timeline, in words.

use egui::{RichText, Ui};

use super::SystemView;
use crate::text::format::{self, exact_nanoseconds};
use crate::text::names::clipped;
use crate::trace::system::{Domain, Track};
use crate::trace::{Clock, Span, Ticks};
use crate::ui::widgets::{ListRow, card, card_title};
use crate::view::{Pick, SystemScene};

const LONGEST_NAME_SHOWN: usize = 240;

/// A title, and facts below it.
type Words = (String, Vec<(&'static str, String)>);

impl SystemView<'_> {
    pub fn tooltip(self, scene: &SystemScene<'_>, point: [f32; 2]) -> Option<impl FnOnce(&mut Ui)> {
        let system = &self.document.system;
        let theme = self.theme;
        let y = f64::from((point[1] - scene.scene.area.top) / scene.scene.pixels_per_point);
        let track = system.track(
            self.document
                .tracks
                .in_view()
                .find(|track| y >= 0.0 && y < track.bottom)?
                .id,
        );

        let (title, facts) = match scene.scene.pick(point) {
            Some(Pick::Aggregate { span, summary, .. }) => {
                let title = format!(
                    "{} in these {}",
                    format::counted(summary.count, "event"),
                    format::duration(span.length(), Clock::Nanoseconds)
                );
                let class = summary
                    .class_ticks
                    .iter()
                    .zip(0..)
                    .max()
                    .map_or(0, |(_, class)| class);
                let longest = clipped(self.document.short_name(summary.longest.name, class), 80);
                (
                    title,
                    vec![
                        ("Longest", longest),
                        ("It took", exact_nanoseconds(summary.longest.length)),
                    ],
                )
            }
            Some(pick) => {
                let found = scene.event_of(&pick)?;
                let domain = (
                    "Domain",
                    Domain::from_class(found.event.class).name().to_owned(),
                );
                let times = [
                    ("Start", found.span.start - system.details.span.start),
                    ("Duration", found.span.length()),
                ];
                (
                    clipped(
                        self.document.full_name(found.event.name),
                        LONGEST_NAME_SHOWN,
                    ),
                    [domain]
                        .into_iter()
                        .chain(times.map(|(name, it)| (name, exact_nanoseconds(it))))
                        .collect(),
                )
            }
            None => {
                let [start, end] = [0.0, 1.0]
                    .map(|right| scene.scene.scale().time_from_px(point[0].floor() + right));
                self.reading(
                    track,
                    Span::new(start, end.max(start + Ticks(1))) - track.offset,
                )?
            }
        };
        Some(move |ui: &mut Ui| {
            card(ui);
            card_title(ui, theme, RichText::new(title));
            for (name, figure) in facts.iter() {
                ListRow::fact(theme, name, figure).show(ui, theme);
            }
        })
    }

    /// The samples of a counter in `span`, or else the one before it.
    fn reading(self, track: &Track, span: Span) -> Option<Words> {
        let system = &self.document.system;
        let unit = &track.counter.as_ref()?.unit;
        let trace = &system.trace;
        let counter = system.counter_of(track)?;
        let [before, until] =
            [span.start, span.end].map(|time| trace.samples_before(counter, time));
        let facts = match trace.extremes(counter, span).filter(|_| until - before > 1) {
            Some(all) => {
                vec![
                    ("Samples here", format::grouped(until - before)),
                    ("Least", format::measured(all.min, unit)),
                    ("Greatest", format::measured(all.max, unit)),
                ]
            }
            None => {
                let sample = trace
                    .samples_at(counter, until.checked_sub(1)?..until)
                    .next()?;
                let time = sample.time + track.offset - system.details.span.start;
                vec![
                    ("Value", format::measured(sample.value, unit)),
                    ("Sampled at", exact_nanoseconds(time)),
                ]
            }
        };
        Some((track.name.clone(), facts))
    }
}
