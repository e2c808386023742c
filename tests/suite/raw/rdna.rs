//! The tokens of gfx10 to gfx12, against figures that were worked out from the packets.

use serde_json::json;
use wavelens::trace::thread::TokenType;

use super::streams::{Capture, ENTRY, Rdna, S_NOP, V_MOV};

const END_ON_GFX10: u32 = 0xbf81_0000;
const END: u32 = 0xbfb0_0000;
const DELAY_ALU: u32 = 0xbf87_0000;
const BARRIER_WAIT: u32 = 0xbf94_ffff;
const OMITS_BARRIER_WAITS: u64 = 1 << 59;

#[test]
fn a_ready_packet_of_gfx10_overtakes_the_instruction_of_its_cycle() {
    let mut stream = Rdna::with_wave(10, 0);
    stream
        .ready(3)
        .valu(4)
        .valu(2)
        .ready(0)
        .operation(1, 11)
        .immediate(7)
        .end(5);
    let capture = Capture::new(
        "gfx1030",
        &[V_MOV, V_MOV, V_MOV, S_NOP, END_ON_GFX10],
        &stream.bytes(),
    );
    assert_eq!(
        capture.tokens(),
        json!([
            ["VALU", 12, 5, 6, 1],
            ["VALU", 18, 1, 2, 2],
            ["VALU", 20, 0, 4, 3],
            ["IMMED", 24, 3, 4, 4],
            ["MSG", 28, 0, 4, 5]
        ])
    );
    assert_eq!(capture.warnings(), json!([]));
}

#[test]
fn a_barrier_of_gfx11_lasts_until_the_next_packet_and_some_lines_leave_no_token() {
    let barrier = 0xbfbd_0000;
    let mut stream = Rdna::with_wave(11, 0);
    stream
        .valu(1)
        .operation(1, 19)
        .wait(18)
        .operation(0, 83)
        .valu(0)
        .immediate(1)
        .end(2);
    let capture = Capture::new(
        "gfx1100",
        &[V_MOV, DELAY_ALU, barrier, V_MOV, V_MOV, END],
        &stream.bytes(),
    );
    assert_eq!(
        capture.tokens(),
        json!([
            ["VALU", 11, 0, 1, 1],
            ["MSG", 12, 0, 18, 3],
            ["VALU", 30, 0, 1, 4],
            ["IMMED", 31, 0, 1, 5],
            ["MSG", 32, 0, 1, 6]
        ])
    );
    let thread = capture.open();
    let neighbour = thread
        .trace
        .lane(thread.details.other_simd[&0])
        .unwrap()
        .get(0)
        .unwrap();
    assert_eq!([neighbour.start.0, neighbour.duration.0], [30, 4]);
    assert_eq!(TokenType::from_class(neighbour.class), TokenType::Lds);
}

#[test]
fn a_wait_at_a_barrier_of_gfx12_is_put_back_only_where_it_was_left_out() {
    let words = [
        V_MOV,
        BARRIER_WAIT,
        S_NOP,
        V_MOV,
        BARRIER_WAIT,
        S_NOP,
        V_MOV,
        BARRIER_WAIT,
        V_MOV,
        END,
    ];
    let mut stream = Rdna::with_wave(12, OMITS_BARRIER_WAITS);
    stream.valu(1).immediate(4).valu(1);
    stream.operation(5, 19).immediate(1).valu(1);
    stream.wait(10).valu(0).end(2);
    let capture = Capture::new("gfx1200", &words, &stream.bytes());
    assert_eq!(capture.lines(), Vec::from_iter(1..=10));
    let tokens = capture.tokens();
    assert_eq!(
        json!([tokens[1], tokens[4], tokens[7]]),
        json!([
            ["IMMED", 12, 0, 1, 2],
            ["IMMED", 17, 4, 5, 5],
            ["IMMED", 24, 0, 9, 8]
        ])
    );
}

#[test]
fn an_address_may_follow_the_end_of_its_wave() {
    let set_pc = 0xbe80_4800;
    let mut stream = Rdna::with_wave(12, 0);
    stream.operation(1, 5).valu(3).end(3).address(ENTRY + 8);
    assert_eq!(
        Capture::new("gfx1201", &[set_pc, S_NOP, V_MOV, END], &stream.bytes()).lines(),
        [1, 3, 4]
    );
}

#[test]
fn timestamps_give_long_delays_clocks_and_losses() {
    // The flags for a clock and for a loss, and the packet's length.
    for (generation, clock, loss, bits) in [(11, 1 << 9, 1 << 8, 48), (12, 1 << 7, 1 << 8, 64)] {
        let mut stream = Rdna::with_wave(generation, 0);
        stream
            .put(1 | clock | 1000 << 12, bits)
            .put(1 | loss | 50_000 << 12, bits);
        stream.put(1 | clock | 3000 << 12, bits).valu(0).end(2);
        let capture = Capture::new(
            &format!("gfx{generation}00"),
            &[V_MOV, END],
            &stream.bytes(),
        );
        assert_eq!(capture.tokens()[0][1], 50_010);
        assert_eq!(capture.open().details.shader_hz, Some(2.5e9));
        assert_eq!(capture.warnings(), json!([["packet_loss", 1]]));
    }
}

#[test]
fn packets_that_straddle_the_chunks_of_a_file_are_read() {
    let repeats = 200_000;
    let back_by_one = 0xbfa2_fffe;
    let mut stream = Rdna::with_wave(11, 0);
    for trip in 0..repeats {
        stream.valu(1).put(0, 4 * (trip % 3)).operation(1, 3);
    }
    stream.valu(1).operation(1, 4).end(2);
    let capture = Capture::new("gfx1100", &[V_MOV, back_by_one, END], &stream.bytes());
    assert_eq!(capture.open().token_count(), u64::from(2 * repeats + 3));
    assert_eq!(capture.warnings(), json!([]));
}
