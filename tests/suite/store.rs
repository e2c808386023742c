//! Lanes, pyramids, tracks and counters against a plain scan.

use fastrand::Rng;
use proptest::prelude::*;
use wavelens::trace::cache::Cache;
use wavelens::trace::{
    Buckets, Busy, ClassSet, Event, Longest, Progress, Sample, Span, Stacking, Stretch, Summary,
    Ticks, Time, TrackSet, Trim,
};

use crate::support::lanes::{Group, event, finish, new_builder, scan, shapes, touches};

/// A span of up to 300 buckets of some level, around some event.
fn some_window(events: &[Event], rng: &mut Rng) -> (u32, Span) {
    let level = if rng.bool() {
        rng.u32(0..14)
    } else {
        rng.u32(0..40)
    };
    let centre = rng.choice(events).map_or(Time(0), |event| event.start);
    (
        level,
        Span::instant(centre).with_margin(Ticks(rng.i64(0..150 << level))),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_bucket_of_lanes_and_groups_equals_a_scan(shape in shapes(), is_union in any::<bool>()) {
        let lanes = shape.lanes();
        let busy = if is_union { Busy::Union } else { Busy::Mean };
        let group = Group::new(&lanes, busy, Ticks(0));
        let all = lanes.concat();
        let nodes = group.lanes.iter().zip(&lanes).map(|(&id, events)| (id, events, Busy::Mean));
        let mut rng = Rng::with_seed(shape.seed);
        let mut buckets = Buckets::default();
        for (id, events, busy) in nodes.chain([(group.id, &all, busy)]) {
            for _ in 0..8 {
                let (level, span) = some_window(&all, &mut rng);
                let whole = Span::new(span.start.rounded_down(level), (span.end - Ticks(1)).rounded_down(level) + Ticks(1 << level));
                let nearby: Vec<_> = events.iter().filter(|event| touches(event, whole)).collect();
                prop_assert_eq!(group.trace.summary(id, level, span), scan(nearby.iter().copied(), whole, busy));

                group.trace.summarize(id, level, span, &mut buckets);
                for at in (buckets.position_of(span.start)..buckets.position_of(span.end)).step_by(3) {
                    let bucket = Span::new(buckets.start_of(at), buckets.start_of(at + 1));
                    prop_assert_eq!(buckets.summary(at..at + 1), scan(nearby.iter().copied(), bucket, busy), "{:?}", bucket);
                }
            }
        }
    }

    #[test]
    fn tiles_kept_from_earlier_frames_or_prepared_hold_what_is_added_up_anew(shape in shapes(), is_union in any::<bool>()) {
        let lanes = shape.lanes();
        let group = Group::new(&lanes, if is_union { Busy::Union } else { Busy::Mean }, Ticks(0));
        let mut rng = Rng::with_seed(shape.seed);
        let [mut anew, mut again] = <[Buckets; 2]>::default();
        for id in [group.lanes[0], group.id] {
            let (first_level, mut span) = some_window(&lanes[0], &mut rng);
            for _ in 0..12 {
                let level = first_level + rng.u32(0..2);
                span = span + Ticks(rng.i64(-90..90) << first_level);
                group.trace.summarize(id, level, span, &mut anew);
                if rng.bool() {
                    group.trace.prepare(Stretch { node: id, level, span: span + Ticks(rng.i64(-90..90) << level) }, &mut again);
                }
                group.trace.summarize_again(id, level, span, &mut again);
                for at in anew.position_of(span.start)..anew.position_of(span.end) {
                    prop_assert_eq!(again.summary(at..at + 1), anew.summary(at..at + 1));
                }
            }
        }
    }

    #[test]
    fn a_lane_finds_what_a_scan_finds(shape in shapes()) {
        let lanes = shape.lanes();
        let group = Group::new(&lanes, Busy::Mean, Ticks(0));
        let mut rng = Rng::with_seed(shape.seed);
        let mut buckets = Buckets::default();
        for (&id, events) in group.lanes.iter().zip(&lanes) {
            let lane = group.trace.lane(id).unwrap();
            prop_assert_eq!(lane.get(events.len() as u64), None);
            for _ in 0..12 {
                let (level, span) = some_window(events, &mut rng);
                let mut expected: Vec<_> = (0..).zip(events.iter().copied()).filter(|(_, event)| touches(event, span)).collect();
                let mut found = Vec::new();
                lane.for_each_in(span, |ordinal, event| found.push((ordinal, event)));
                prop_assert_eq!(&found, &expected);

                let min_length = Ticks(rng.i64(1..4) << level);
                expected.retain(|(_, event)| event.length() >= min_length);
                group.trace.summarize_narrow(id, level, span, min_length, &mut buckets, &mut found);
                prop_assert_eq!(&found, &expected);
                let narrow = Vec::from_iter(events.iter().filter(|it| it.length() < min_length && touches(it, span)));
                for at in (buckets.position_of(span.start) + 1..buckets.position_of(span.end)).step_by(3) {
                    let bucket = Span::new(buckets.start_of(at), buckets.start_of(at + 1));
                    let sums = |summary| Summary { longest: Longest::default(), ..summary };
                    let expected = scan(narrow.iter().copied(), bucket, Busy::Mean);
                    prop_assert_eq!(sums(buckets.summary(at..at + 1)), sums(expected), "{:?}", bucket);
                }

                let from = rng.usize(..=events.len() / 2);
                let to = rng.usize(events.len() / 2..=events.len());
                prop_assert_eq!(lane.get(from as u64), events.get(from).copied());
                let named = events[from..to].iter().filter(|event| event.name == 7).count();
                prop_assert_eq!(lane.count_named(from as u64..to as u64, 7), named as u64);

                let between = lane.ordinals_between(span.start, span.end);
                let mut touching = (0..).zip(events).filter(|(_, event)| touches(event, span));
                prop_assert!(touching.all(|(ordinal, _)| between.contains(&ordinal)));
            }
        }
    }

    #[test]
    fn shuffled_tracks_spill_into_lanes_that_lose_nothing_and_never_overlap(shape in shapes(), nests in any::<bool>()) {
        let key = |event: &Event| (event.start, event.duration, event.stall, event.name, event.class);
        let tracks = shape.lanes();
        let folder = tempfile::tempdir().unwrap();
        let mut set = TrackSet::new(3000, Cache::new(folder.path().into()));
        let ids: Vec<_> = tracks.iter().map(|_| set.add_track(if nests { Stacking::Nested } else { Stacking::Flat })).collect();
        let mut shuffled: Vec<_> = ids.iter().zip(&tracks).flat_map(|(&id, events)| events.iter().map(move |&it| (id, it))).collect();
        Rng::with_seed(shape.seed).shuffle(&mut shuffled);
        shuffled.into_iter().for_each(|(id, event)| set.push(id, event).unwrap());
        let mut builder = new_builder();
        let packed = set.pack(&builder, &Progress::default()).unwrap();
        let nodes: Vec<_> = packed.iter().map(|lanes| builder.add_track(String::new(), lanes, Ticks(0))).collect();
        let trace = finish(builder);
        for (node, mut expected) in nodes.into_iter().zip(tracks) {
            let mut found = Vec::new();
            trace.for_each_lane(node, Span::ALL, &mut |lane| {
                let first = found.len();
                lane.for_each_in(Span::ALL, |_, event| found.push(event));
                assert!(found[first..].windows(2).all(|pair| pair[0].end() <= pair[1].start));
            });
            found.sort_by_key(key);
            expected.sort_by_key(key);
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_counter_keeps_its_samples_and_their_extremes(shape in shapes()) {
        let events = shape.lanes().concat();
        let mut rng = Rng::with_seed(shape.seed);
        let mut samples: Vec<_> = events.iter().map(|event| Sample { time: event.start, value: rng.f64() * 2e6 - 1e6 }).collect();
        let mut builder = new_builder();
        let counter = builder.write_counter("power", "GPU 0", &mut samples).unwrap();
        builder.add_counter(counter);
        let trace = finish(builder);
        for _ in 0..20 {
            let (_, span) = some_window(&events, &mut rng);
            let inside: Vec<_> = samples.iter().copied().filter(|sample| (span.start..span.end).contains(&sample.time)).collect();
            let values = || inside.iter().map(|sample| sample.value);
            let extremes = trace.extremes(&trace.counters()[0], span).map(|it| (it.min, it.max));
            prop_assert_eq!(extremes, values().reduce(f64::min).zip(values().reduce(f64::max)));
            prop_assert_eq!(trace.samples(&trace.counters()[0], span).collect::<Vec<_>>(), inside);
        }
    }
}

#[test]
fn host_calls_nest_below_their_parent_and_gpu_work_takes_any_free_lane() {
    // Event 1 outlives 0 without lying inside it, and 2 lies inside 1 after 0 has ended.
    let events = [event(0, 10, 0), event(5, 95, 1), event(20, 10, 2)];
    for (stacking, expected) in [
        (Stacking::Nested, vec![1, 1, 1]),
        (Stacking::Flat, vec![2, 1]),
    ] {
        let mut set = TrackSet::new(100, Cache::new(std::env::temp_dir()));
        let track = set.add_track(stacking);
        events
            .iter()
            .rev()
            .for_each(|&event| set.push(track, event).unwrap());
        let mut builder = new_builder();
        let lanes = set.pack(&builder, &Progress::default()).unwrap().remove(0);
        assert_eq!(
            lanes.iter().map(|lane| lane.events).collect::<Vec<_>>(),
            expected
        );
        let node = builder.add_track(String::new(), &lanes, Ticks(0));
        let summary = finish(builder).summary(node, 8, Span::instant(Time(0)));
        assert_eq!((summary.total_ticks(), summary.union_ticks), (115, 100));
    }
}

#[test]
fn events_at_both_ends_of_time_share_a_pyramid() {
    let burst = |start: i64| (0..2000).map(move |index| event(start + 2 * index, 1, 1));
    let lane = burst(1 - Time::LIMIT)
        .chain(burst(Time::LIMIT - 4001))
        .collect();
    let group = Group::new(&[lane], Busy::Mean, Ticks(0));
    let summary = group.trace.summary(group.id, 52, Span::ALL);
    assert_eq!((summary.count, summary.total_ticks()), (4000, 4000));
}

#[test]
fn a_trimmed_event_of_no_length_still_counts_in_a_frame() {
    let mut builder = new_builder();
    let mut writer = builder.lane_writer();
    (0..1000).for_each(|index| writer.push(event(index << 12, 0, 1)).unwrap());
    let lane = writer.finish().unwrap();
    let classes = ClassSet::from_iter([1]);
    let extent = lane.extent;
    let lane = builder.add_lane(String::new(), lane, Ticks(0));
    let base = builder.add_trimmed(
        vec![lane],
        std::sync::Arc::new(Trim {
            tick: Ticks(1),
            brief: ClassSet::default(),
            lengths: None,
        }),
        extent,
    );
    let pipe = builder.add_filtered(String::new(), base, classes, 1000);
    let mut buckets = Buckets::default();
    finish(builder).summarize_again(pipe, 10, extent.unwrap(), &mut buckets);
    assert_eq!(buckets.counts().iter().sum::<u64>(), 1000);
}

#[test]
fn a_burst_among_sparse_events_is_summarised_at_its_own_scale() {
    let sparse = (0..20_000).map(|index| event(index << 20, 5, 1));
    let burst = (0..200_000).map(|index| event((20_000 << 20) + index, 1, 2));
    let group = Group::new(&[sparse.chain(burst).collect()], Busy::Mean, Ticks(0));
    let span = Span::new(Time(20_000 << 20), Time((20_000 << 20) + 200_000));
    // At level 5 a tile has 2,048 events, and is stored. At level 3 it has 512, and is added up.
    let stored = |level| group.trace.stored_tile_count(group.lanes[0], level, span);
    assert_eq!([stored(5), stored(3)], [98, 0]);
}
