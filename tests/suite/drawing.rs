//! The timeline engine on arbitrary lanes, without a GPU: what it lists, and what it picks.

use fastrand::Rng;
use proptest::prelude::*;
use wavelens::draw::{Color, DrawList, Rect, ThemeName};
use wavelens::state::{Axis, RowZoom, Rows, TimelineCommand};
use wavelens::trace::{Busy, CLASSES, Event, Span, Ticks, Time};
use wavelens::view::{Look, Pick, Scene, TimeArea, gutter_width};

use crate::support::lanes::{Group, event, scan, shapes, touches};

const COLUMNS: f32 = 1000.0;
const ROW_HEIGHT: f64 = 24.0;
const COLORS: [Color; 2] = [Color([255, 0, 0, 255]), Color([0, 0, 255, 255])];

struct Bench {
    group: Group,
    axis: Axis,
    rows: Rows,
}

impl Bench {
    fn new(lanes: &[Vec<Event>], busy: Busy, offset: Ticks) -> Self {
        let group = Group::new(lanes, busy, offset);
        let axis = Axis::new(
            Axis::extent_of(&group.trace, &[group.id]).unwrap_or_default(),
            Span::ALL,
        );
        let rows = Rows::new(&group.trace, vec![group.id], RowZoom::Height(ROW_HEIGHT));
        let mut bench = Self { group, axis, rows };
        bench.apply(TimelineCommand::Resize { height: 200.0 });
        bench
    }

    fn of(lane: impl IntoIterator<Item = Event>) -> Self {
        Self::new(&[lane.into_iter().collect()], Busy::Mean, Ticks(0))
    }

    fn apply(&mut self, command: TimelineCommand) {
        self.axis.apply(command);
        self.rows.apply(&self.group.trace, command);
    }

    /// Its canvas begins at x = 0.
    fn scene(&self) -> Scene<'_> {
        let classes: [Color; CLASSES] = std::array::from_fn(|class| COLORS[class % 2]);
        let gutter = gutter_width(&self.rows);
        Scene {
            time_area: TimeArea {
                axis: &self.axis,
                theme: ThemeName::Dark.theme(),
                area: Rect::new(-gutter, 0.0, COLUMNS, 200.0),
                gutter,
                pixels_per_point: 1.0,
                origin: self.axis.bounds.start,
                clock: self.group.trace.clock(),
                cycles_hz: None,
                selected: None,
            },
            trace: &self.group.trace,
            rows: self.rows.in_view().collect(),
            label_lengths: self.rows.label_lengths(),
            look: Look::plain(classes, |_, _| "v_mfma_f32 a[0:3], v0, v2"),
            draws_every_event: false,
        }
    }

    /// The front cells of the first row, as red, green, blue and fill.
    fn cells(&self) -> Vec<[u8; 4]> {
        bytemuck::cast_slice(&self.scene().draw_rows().cells[..COLUMNS as usize]).to_vec()
    }
}

fn bars(list: &DrawList) -> Vec<Rect> {
    list.quads
        .iter()
        .filter(|quad| COLORS.contains(&quad.color))
        .map(|quad| quad.rect)
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn picking_agrees_with_a_scan(shape in shapes(), offset in 0..5000_i64, is_folded in any::<bool>()) {
        let lanes = shape.lanes();
        let offset = Ticks(offset);
        let mut bench = Bench::new(&lanes, Busy::Mean, offset);
        if is_folded {
            bench.apply(TimelineCommand::FoldAll);
        }
        let mut rng = Rng::with_seed(shape.seed);
        for _ in 0..30 {
            let row = if is_folded { 0 } else { rng.usize(..lanes.len()) };
            let events = if is_folded { lanes.concat() } else { lanes[row].clone() };
            let centre = rng.choice(&events).map_or(Time(0), |event| event.start) + offset;
            bench.apply(TimelineCommand::JumpTo(Span::instant(centre).with_margin(Ticks(1 << rng.u32(3..30)))));
            let scene = bench.scene();
            let scale = scene.scale();
            let x = rng.u32(0..COLUMNS as u32) as f32 + 0.5;
            let near = |px: f32| Span::new(scale.time_from_px(x - px), scale.time_from_px(x + px) + Ticks(1)) - offset;
            match scene.pick([x, (row as f64 * ROW_HEIGHT) as f32 + rng.f32() * 20.0]) {
                Some(Pick::Event { lane, ordinal, event }) => {
                    prop_assert_eq!((lane, event), (bench.group.lanes[row], events[ordinal as usize]));
                    prop_assert!(touches(&event, near(4.0).with_margin(Ticks(1))));
                }
                Some(Pick::Aggregate { span, summary, .. }) => {
                    let span = span - offset;
                    prop_assert!(near(4.0).with_margin(Ticks(1)).contains(span));
                    let touching = events.iter().filter(|event| touches(event, span));
                    prop_assert_eq!(summary.count, touching.clone().count() as u64);
                    prop_assert_eq!(Some(summary.longest.length), touching.map(Event::length).max());
                    prop_assert_eq!(summary.class_ticks, scan(&events, span, Busy::Mean).class_ticks);
                }
                None => {
                    let around = near(4.0).with_margin(Ticks(1));
                    prop_assert!(!events.iter().any(|event| Span::new(event.start, event.end()).contains(around)));
                }
                other => prop_assert!(false, "{:?}", other),
            }
        }
    }

    #[test]
    fn each_pixel_of_a_folded_row_is_as_a_scan_finds_it(shape in shapes(), offset in 0..5000_i64, zoom in 9..44_u32) {
        let mut lanes = shape.lanes();
        lanes.push(vec![event(0, 1, 0)]);
        let mut bench = Bench::new(&lanes, Busy::Mean, Ticks(offset));
        bench.apply(TimelineCommand::ToggleGroup(bench.group.id));
        let centre = Rng::with_seed(shape.seed).choice(&lanes[0]).map_or(Time(0), |event| event.start);
        bench.apply(TimelineCommand::JumpTo(Span::instant(centre).with_margin(Ticks(1 << zoom))));
        let scale = bench.scene().scale();
        let all = lanes.concat();
        let list = bench.scene().draw_rows();
        for column in (0..COLUMNS as usize).step_by(7) {
            let shown = scale.span_of_column(column) - Ticks(offset);
            let [start, end] = [shown.start, shown.end].map(|time| time.rounded_down(scale.level()));
            let found = scan(all.iter(), Span::new(start, end), Busy::Mean);
            let [front, back] = [0, 1].map(|row| bytemuck::cast::<_, [u8; 4]>(list.cells[row * COLUMNS as usize + column]));
            prop_assert_eq!(back != [0; 4], found.count + found.total_ticks() > 0, "column {}", column);
            if found.total_ticks() > 0 {
                let working = 1.0 - found.stalled_ticks as f64 / found.total_ticks() as f64;
                prop_assert!((f64::from(front[3]) - 255.0 * working).abs() <= 1.0, "column {}", column);
            }
        }
    }

    #[test]
    fn no_event_in_view_goes_undrawn(shape in shapes(), zoom in 3..30_u32, is_thin in any::<bool>()) {
        let events = shape.lanes().remove(0);
        let mut bench = Bench::of(events.clone());
        bench.apply(TimelineCommand::SetRowZoom(RowZoom::Height(if is_thin { 4.0 } else { ROW_HEIGHT })));
        let centre = Rng::with_seed(shape.seed).choice(&events).map_or(Time(0), |event| event.start);
        bench.apply(TimelineCommand::JumpTo(Span::instant(centre).with_margin(Ticks(1 << zoom))));
        let scene = bench.scene();
        let mut is_drawn = [false; COLUMNS as usize];
        let list = scene.draw_rows();
        for (index, cell) in bytemuck::cast_slice::<_, u32>(&list.cells).iter().enumerate() {
            is_drawn[index % COLUMNS as usize] |= *cell != 0;
        }
        let fills = COLORS.map(|color| [color, scene.theme.stalled(color)]);
        for quad in list.quads.iter().filter(|quad| fills.as_flattened().contains(&quad.color)) {
            is_drawn[quad.rect.left as usize..quad.rect.right as usize].fill(true);
        }
        let scale = scene.scale();
        for x in events.iter().map(|event| scale.px_from_time(event.start)).filter(|x| (3.0..COLUMNS - 3.0).contains(x)) {
            prop_assert!(is_drawn[x as usize - 3..=x as usize + 3].contains(&true), "nothing near column {}", x);
        }
    }
}

#[test]
fn a_dense_lane_is_one_strip_however_many_events_it_has() {
    let list = Bench::of((0..500_000).map(|index| event(4 * index, 4, 0)))
        .scene()
        .draw_rows();
    assert_eq!((list.strips.len(), bars(&list).len()), (1, 0));
}

#[test]
fn a_picture_does_not_depend_on_those_drawn_before() {
    // Too sparse for stored tiles, and dense enough for reused ones, with a wide event now and
    // then.
    let lane = || {
        (0..30_000).map(|index| {
            event(
                40 * index,
                if index % 997 == 0 { 4000 } else { 4 },
                index as u32 % 2,
            )
        })
    };
    let view = |start: i64| {
        TimelineCommand::JumpTo(Span::new(Time(start), Time(start + 300 * COLUMNS as i64)))
    };
    let mut used = Bench::of(lane());
    for start in [0, 70_000, 400_000, 200_000] {
        used.apply(view(start));
        assert!(!bars(&used.scene().draw_rows()).is_empty());
    }
    let wider = TimelineCommand::JumpTo(Span::new(
        Time(100_000),
        Time(100_000 + 600 * COLUMNS as i64),
    ));
    for view in [view(200_000), wider] {
        let mut fresh = Bench::of(lane());
        [&mut fresh, &mut used]
            .into_iter()
            .for_each(|bench| bench.apply(view));
        assert_eq!(used.scene().draw_rows(), fresh.scene().draw_rows());
    }
}

#[test]
fn a_lane_far_narrower_than_the_view_shows_at_its_own_pixel() {
    let burst = Vec::from_iter((0..4000).map(|index| event((1 << 39) + index, 1, 1)));
    let bench = Bench::new(
        &[burst, vec![event(0, 1, 0), event(1 << 40, 1, 0)]],
        Busy::Mean,
        Ticks(0),
    );
    let filled = Vec::from_iter(
        (0..)
            .zip(bench.cells())
            .filter(|(_, cell)| *cell != [0; 4])
            .map(|(at, _)| at),
    );
    assert!(
        matches!(filled[..], [only] if bench.scene().scale().span_of_column(only).overlaps(Span::instant(Time(1 << 39))))
    );
}

#[test]
fn a_pixel_takes_the_class_with_most_time_not_most_events() {
    let period = |start| {
        [
            event(start, 1, 0),
            event(start + 1, 1, 0),
            event(start + 2, 6, 1),
        ]
    };
    let cells = Bench::of((0..16_000).flat_map(|index| period(8 * index))).cells();
    assert!(cells.iter().all(|&cell| cell == COLORS[1].0));
}

#[test]
fn a_nearly_idle_lane_is_faint_but_visible() {
    let red = |spacing: i64| {
        Bench::of((0..4_096_000 / spacing).map(|index| event(index * spacing, 1, 0))).cells()[500]
            [0]
    };
    let background = ThemeName::Dark.theme().background.0[0];
    assert!((background + 50..110).contains(&red(1000)), "{}", red(1000));
    assert!((red(1000) + 40..220).contains(&red(2)), "{}", red(2));
}

#[test]
fn a_folded_track_is_as_busy_as_the_union_of_its_lanes_and_a_folded_simd_as_their_mean() {
    let red = |busy| {
        let mut bench = Bench::new(
            &[vec![event(0, 64_000, 0)], vec![event(0, 10, 0)]],
            busy,
            Ticks(0),
        );
        bench.apply(TimelineCommand::FoldAll);
        bench.cells()[500][0]
    };
    assert_eq!(red(Busy::Union), 255);
    assert!((165..180).contains(&red(Busy::Mean)), "{}", red(Busy::Mean));
}

#[test]
fn a_pan_moves_the_picture_without_changing_it() {
    let mut rng = Rng::with_seed(1);
    let mut bench = Bench::of(
        (0..200_000).map(|index| event((1 << 60) + 10 * index, rng.i64(0..10), rng.u32(..2))),
    );
    bench.apply(TimelineCommand::JumpTo(Span::new(
        Time((1 << 60) + 300_001),
        Time((1 << 60) + 1_000_778),
    )));
    let before = bench.cells();
    bench.apply(TimelineCommand::Drag(0.0173));
    let after = bench.cells();
    assert_ne!(before, after);
    assert_eq!(before[17..], after[..983]);
}

#[test]
fn a_wide_event_among_dense_ones_is_an_exact_labelled_quad() {
    let dense = |start: i64| (0..50_000).map(move |index| event(start + index, 1, 0));
    let list = Bench::of(
        dense(0)
            .chain([event(50_000, 25_000, 1)])
            .chain(dense(75_000)),
    )
    .scene()
    .draw_rows();
    assert_eq!(bars(&list), [Rect::new(400.0, 0.0, 599.0, 22.0)]);
    assert!(
        list.labels
            .iter()
            .any(|label| list.text_of(label) == "v_mfma_f32 a[0:3], v0, v2")
    );
}

#[test]
fn labels_shorten_to_the_mnemonic_and_then_go() {
    let list = Bench::of([
        event(0, 100, 0),
        event(100, 50, 0),
        event(150, 20, 0),
        event(999, 1, 0),
    ])
    .scene()
    .draw_rows();
    let labels: Vec<_> = list
        .labels
        .iter()
        .filter(|label| label.rect.left > 0.0)
        .map(|label| list.text_of(label))
        .collect();
    assert_eq!(labels, ["v_mfma_f32", "v_mfm…"]);
}

#[test]
fn overlapping_events_share_the_height_and_can_each_be_picked() {
    let bench = Bench::of([event(0, 400, 0), event(100, 400, 1), event(600, 400, 0)]);
    let scene = bench.scene();
    let expected = [
        Rect::new(0.0, 0.0, 399.0, 11.0),
        Rect::new(100.0, 11.0, 499.0, 22.0),
        Rect::new(600.0, 0.0, 999.0, 22.0),
    ];
    assert_eq!(bars(&scene.draw_rows()), expected);
    assert!(matches!(
        scene.pick([200.0, 5.0]),
        Some(Pick::Event { ordinal: 0, .. })
    ));
    assert!(matches!(
        scene.pick([200.0, 15.0]),
        Some(Pick::Event { ordinal: 1, .. })
    ));
}

#[test]
fn a_single_nanosecond_above_2_to_the_53_lands_on_its_own_pixels() {
    let epoch = 1_798_000_000_000_000_001;
    let mut bench = Bench::of([
        event(epoch - 5_000_000_000, 1, 1),
        event(epoch + 7, 1, 0),
        event(epoch + 100, 1, 1),
    ]);
    bench.apply(TimelineCommand::JumpTo(Span::new(
        Time(epoch),
        Time(epoch + 20),
    )));
    assert_eq!(
        bars(&bench.scene().draw_rows()),
        [Rect::new(350.0, 0.0, 399.0, 22.0)]
    );
}

#[test]
fn a_label_stops_where_a_fifth_overlapping_event_covers_its_bar() {
    let mut bench = Bench::of([0, 1, 2, 3, 100].map(|start| event(start, 900, 0)));
    bench.apply(TimelineCommand::SetRowZoom(RowZoom::Height(60.0)));
    let list = bench.scene().draw_rows();
    let labels: Vec<_> = list
        .labels
        .iter()
        .map(|label| label.rect)
        .filter(|rect| rect.left > 0.0)
        .collect();
    assert_eq!(labels.len(), 5);
    assert!(labels[0].top == labels[4].top && labels[0].right <= labels[4].left);
}
