//! The critical path of a step, drawn over the timeline.

use super::SystemScene;
use crate::analysis::system::steps::{CriticalPath, Stretch};
use crate::draw::{DrawList, Rect};
use crate::trace::TrackId;

impl SystemScene<'_> {
    /// A line along the foot of each track that the path runs on, and across from one to the next.
    pub fn draw_critical_path(&self, path: &CriticalPath, list: &mut DrawList) {
        let time_area = &self.scene.time_area;
        let canvas = time_area.canvas();
        let scale = self.scene.scale();
        let color = time_area.theme.error;
        let mut previous_y = None::<f32>;
        for run in path
            .stretches
            .chunk_by(|left, right| left.track == right.track)
        {
            let [first, last]: [&Stretch; 2] = [&run[0], &run[run.len() - 1]];
            let Some(y) = self.foot_of(first.track) else {
                continue;
            };
            let [left, right] =
                [first.span.start, last.span.end].map(|time| scale.px_from_time(time));
            let line = Rect::new(left, y - time_area.px(3.0), right.max(left + 1.0), y);
            list.fill(line.intersection(canvas), color);
            if let Some(from) = previous_y.replace(y) {
                let across = Rect::new(
                    left,
                    from.min(y) - time_area.px(3.0),
                    left + 1.0,
                    from.max(y),
                );
                list.fill(across.intersection(canvas), color.with_alpha(0.55));
            }
        }
    }

    /// A thread that is hidden stands on its folded twin.
    fn foot_of(&self, track: TrackId) -> Option<f32> {
        let tracks = &self.document.tracks;
        let system = &self.document.system;
        let twin = || {
            tracks
                .shown()
                .find(|&other| system.track(other).queues == [track])
        };
        let placed = tracks
            .place_of(track)
            .or_else(|| tracks.place_of(twin()?))?;
        Some(self.y_of(placed.bottom) - 1.0)
    }
}
