//! Curves, wave states and derived lanes, each against a plain scan.

use proptest::prelude::*;
use wavelens::analysis::curve::{Curve, Spread};
use wavelens::analysis::thread::wave_states::WaveStates;
use wavelens::isa::Hold;
use wavelens::synth;
use wavelens::synth::thread::Gemm;
use wavelens::trace::thread::{PipeOptions, Scope, ThreadTrace, TokenType};
use wavelens::trace::{Buckets, Progress, Span, Ticks, Time, WaveId};

use crate::support::fixture::Fixture;

fn build(tokens: u64) -> ThreadTrace {
    synth::thread::build(
        &Gemm::new(tokens, 5),
        &Fixture::new().cache(),
        &Progress::default(),
    )
    .unwrap()
}

proptest! {
    #[test]
    fn a_curve_has_the_extremes_of_a_scan_in_every_column(
        steps in prop::collection::vec((1..9_usize, 0..40_u8), 1..700),
        width in 1..900_usize,
    ) {
        let by_tick: Vec<f32> = steps.iter().flat_map(|&(length, value)| vec![value.into(); length]).collect();
        let curve: Curve = (0..).map(Time).zip(by_tick.iter().copied().map(Spread::of).chain([Spread::NONE])).collect();
        let columns = (0..).map(|column| Span::new(Time(column * width as i64), Time((column + 1) * width as i64)));
        for (found, values) in curve.over_each(columns).zip(by_tick.chunks(width)) {
            prop_assert_eq!(found, values.iter().copied().map(Spread::of).reduce(Spread::join).unwrap());
        }
        prop_assert!(curve.over(Span::new(Time(-5), Time(0))).is_none());
    }
}

#[test]
fn wave_states_keep_every_peak_however_coarsely_they_are_held() {
    let thread = build(600_000);
    let trace = &thread.trace;
    let whole = thread.details.span;
    let mut counts = vec![[0_u8; 4]; whole.length().0 as usize];
    for slot in &thread.details.slots {
        let lane = trace.node(slot.node).companion.unwrap();
        trace.for_each_event(lane, Span::ALL, &mut |_, state| {
            let from = (state.start + trace.node(lane).offset - whole.start).0 as usize;
            counts[from..][..state.duration.0 as usize]
                .iter_mut()
                .for_each(|counts| counts[state.class as usize - 1] += 1);
        });
    }
    let check = |curves: &[Curve; 4], within: Span, width: i64| {
        let columns = (within.start.0 / width + 1..within.end.0 / width)
            .map(|it| Span::new(Time(it * width), Time((it + 1) * width)));
        for (column, (state, curve)) in
            columns.flat_map(|column| curves.iter().enumerate().map(move |it| (column, it)))
        {
            let ticks = &counts[(column.start - whole.start).0 as usize..][..width as usize];
            let expected = ticks
                .iter()
                .map(|counts| Spread::of(counts[state].into()))
                .reduce(Spread::join);
            assert_eq!(Some(curve.over(column)), expected, "{state} {column:?}");
        }
    };
    let [exact, coarse] = [u64::MAX, 2000]
        .map(|most| WaveStates::of(&thread, Scope::All, most, &Progress::default()));
    assert!(exact.resolution == Ticks(1) && coarse.resolution >= Ticks(256));
    check(&exact.curves, whole, 7);
    check(&coarse.curves, whole, coarse.resolution.0);
    let part = Span::new(whole.start + Ticks(50_000), whole.start + Ticks(53_000));
    let buckets = part.widened(coarse.resolution.0.ilog2());
    assert!(
        buckets.contains(part) && buckets.length().0 < part.length().0 + 2 * coarse.resolution.0
    );
    for (coarse, exact) in coarse.curves.iter().zip(&exact.curves) {
        assert_eq!(coarse.over(buckets), exact.over(buckets));
    }
    check(&coarse.exact(trace, part), part, 1);
}

#[test]
fn the_summaries_of_utilization_equal_the_issue_time_of_the_tokens() {
    let thread = build(900_000);
    let trace = &thread.trace;
    let engine = thread.details.pipe_roots[&PipeOptions::default()][1];
    let lane = *trace
        .node(engine)
        .children
        .iter()
        .find(|&&id| trace.node(id).label == "VMEM2")
        .unwrap();
    let memory = [TokenType::Vmem, TokenType::Flat, TokenType::Lds].map(|kind| kind as u32);
    for (node, level) in [(lane, 3), (lane, 11), (engine, 6), (engine, 12)] {
        let mut buckets = Buckets::default();
        trace.summarize(node, level, trace.node(node).extent.unwrap(), &mut buckets);
        let mut expected = vec![0; buckets.counts().len()];
        for wave in (0..thread.wave_count()).map(WaveId) {
            let place = thread.wave(wave).0.place;
            thread.for_each_token(wave, |_, token| {
                let is_in_lane = place.simd == 2 && memory.contains(&token.class);
                if place.engine == 1
                    && if node == lane {
                        is_in_lane
                    } else {
                        token.class != TokenType::Immed as u32
                    }
                {
                    let from = if token.class == TokenType::Msg as u32 {
                        token.end() - Ticks(4)
                    } else {
                        token.start + token.stall
                    };
                    let isa = &thread.details.isa;
                    let end = match isa.kind(token.name as usize).hold(&isa.target) {
                        Hold::Cycles(cycles) if token.class == TokenType::Matrix as u32 => {
                            from.0 + i64::from(cycles)
                        }
                        _ => token.end().0,
                    };
                    (from.0..end).for_each(|tick| expected[buckets.position_of(Time(tick))] += 1);
                }
            });
        }
        let found: Vec<u64> = (0..expected.len())
            .map(|at| buckets.summary(at..at + 1).total_ticks())
            .collect();
        assert!(
            found == expected && expected.iter().sum::<u64>() > 10_000,
            "level {level}"
        );
    }
}
