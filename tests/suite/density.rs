//! The compute pass against its twin, and both against the events.

use fastrand::Rng;
use wavelens::analysis::density::{
    Density, Grid, MANY_STARTS, MAX_BINS, Samples, bin_on_cpu, for_each_chunk,
};
use wavelens::app::bin_density;
use wavelens::gpu::DensityPass;
use wavelens::trace::{Busy, Event, Ticks};

use crate::support::gpu;
use crate::support::lanes::{Group, event};

fn on_gpu(samples: Samples<'_>, bins: usize, shift: u32) -> Vec<u64> {
    let pass = DensityPass::new(gpu());
    let mut histogram = pass.begin(bins, shift);
    histogram.add(samples);
    histogram.finish().unwrap()
}

#[test]
fn the_shader_equals_its_twin_bin_for_bin_across_dispatches() {
    let mut rng = Rng::with_seed(5);
    let positions: Vec<u32> = (0..4_300_000)
        .map(|_| rng.u32(..) >> rng.u32(..8))
        .collect();
    let weights: Vec<u32> = (0..50_000).map(|_| rng.u32(..)).collect();
    let plain = Samples {
        positions: &positions,
        weights: None,
    };
    let weighted = Samples {
        positions: &positions[..weights.len()],
        weights: Some(&weights),
    };
    for (samples, bins) in [(plain, MAX_BINS), (weighted, 1500)] {
        let mut twin = vec![0; bins];
        bin_on_cpu(samples, 21, &mut twin);
        assert_eq!(on_gpu(samples, bins, 21), twin);
    }
}

#[test]
fn a_bin_does_not_wrap_at_2_to_the_32() {
    let samples = Samples {
        positions: &[4, 5, 6],
        weights: Some(&[u32::MAX; 3]),
    };
    assert_eq!(on_gpu(samples, 2, 2), [0, 3 * u64::from(u32::MAX)]);
}

#[test]
fn raw_starts_and_summaries_both_count_every_event() {
    for (origin, step) in [(-500, 3), (1_798_000_000_000_000_001, 900_000_000)] {
        let mut rng = Rng::with_seed(9);
        let mut lane = || {
            (0..60_000)
                .filter(|&index| rng.i64(0..60_000) < index)
                .map(|index| event(origin + index * step, 2, 0))
                .collect()
        };
        let lanes: [Vec<Event>; 2] = [lane(), lane()];
        let offset = Ticks(777);
        let events = lanes.concat();
        let group = Group::new(&lanes, Busy::Mean, offset);
        let span = group.trace.aligned_extent(&[group.id]).unwrap();
        let grid = Grid::covering(span);
        let mut exact = vec![0_u64; grid.bins];
        events.iter().for_each(|event| {
            exact[((event.start + offset - span.start).0 >> grid.bin_bits) as usize] += 1
        });

        let binned = |raw_limit| {
            bin_density(
                &DensityPass::new(gpu()),
                &group.trace,
                &[group.id],
                span,
                raw_limit,
                None,
            )
            .unwrap()
            .counts
        };
        assert_eq!(binned(u64::MAX), exact);

        let mut twin = vec![0; grid.bins];
        for_each_chunk(&group.trace, &[group.id], grid, 0, |samples| {
            bin_on_cpu(samples, grid.position_shift(), &mut twin)
        });
        assert_eq!(binned(0), twin);
        assert_eq!(twin.iter().sum::<u64>(), events.len() as u64);
        // A summary is an eighth of a bin, so an event moves by at most one bin.
        let running =
            |counts: &[u64], bins: usize| counts[..bins.min(counts.len())].iter().sum::<u64>();
        assert!((0..grid.bins).all(|bin| {
            (running(&exact, bin)..=running(&exact, bin + 1)).contains(&running(&twin, bin))
        }));
    }
}

#[test]
fn counting_only_what_changed_gives_the_same_bins() {
    let mut rng = Rng::with_seed(4);
    let lanes = Vec::from_iter((0..6).map(|_| {
        (0..500)
            .map(|index| event(index * 90 + rng.i64(0..80), 2, 0))
            .collect()
    }));
    let group = Group::new(&lanes, Busy::Mean, Ticks(0));
    let trace = &group.trace;
    let all = &group.trace.node(group.id).children;
    let grid = Grid::covering(trace.aligned_extent(all).unwrap());
    let count = |roots, earlier| Density::on_cpu(trace, roots, grid, u64::MAX, earlier);
    let mut binned = Vec::new();
    let changed = Density::of(
        trace,
        &all[1..],
        grid,
        u64::MAX,
        Some(count(&all[..5], None)),
        |roots| {
            binned.extend_from_slice(roots);
            Ok::<_, ()>(Density::on_cpu(trace, roots, grid, u64::MAX, None).counts)
        },
    );
    assert_eq!(
        (changed, binned),
        (Ok(count(&all[1..], None)), vec![all[5], all[0]])
    );
}

#[test]
fn a_huge_root_is_binned_once_however_often_it_is_hidden() {
    let lane = |events: u64| Vec::from_iter((0..events as i64).map(|it| event(it * 7, 3, 0)));
    let group = Group::new(
        &[lane(MANY_STARTS), lane(900), lane(40)],
        Busy::Mean,
        Ticks(0),
    );
    let trace = &group.trace;
    let all = &group.trace.node(group.id).children;
    let grid = Grid::covering(trace.aligned_extent(all).unwrap());
    let mut density = None;
    let mut times_binned = 0;
    for shown in [&all[..], &all[1..], &all[..], &all[..1], &[], &all[..]] {
        let anew = |roots: &[_]| {
            let mut counts = vec![0; grid.bins];
            for_each_chunk(trace, roots, grid, u64::MAX, |it| {
                bin_on_cpu(it, grid.position_shift(), &mut counts)
            });
            counts
        };
        let changed = Density::of(trace, shown, grid, u64::MAX, density, |roots| {
            times_binned += usize::from(roots.contains(&all[0]));
            Ok::<_, ()>(anew(roots))
        });
        density = changed.ok();
        assert_eq!(density.as_ref().unwrap().counts, anew(shown));
    }
    assert_eq!(times_binned, 1);
}
