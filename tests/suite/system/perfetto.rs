//! Perfetto's protobuf, written field by field so that the reader's own messages have no part in
//! it.

use serde_json::json;

use crate::support::fixture::Fixture;
use crate::support::runs::picked;
use crate::support::warnings;

fn number(tag: u32, value: u64) -> Vec<u8> {
    let mut out = Vec::new();
    prost::encoding::uint64::encode(tag, &value, &mut out);
    out
}

fn text(tag: u32, value: impl AsRef<[u8]>) -> Vec<u8> {
    let mut out = Vec::new();
    prost::encoding::bytes::encode(tag, &value.as_ref().to_vec(), &mut out);
    out
}

fn message(tag: u32, fields: &[Vec<u8>]) -> Vec<u8> {
    text(tag, fields.concat())
}

/// On the first sequence.
fn packet(fields: &[Vec<u8>]) -> Vec<u8> {
    message(1, &[number(10, 1), fields.concat()])
}

fn slice(track: u64, [start, end]: [u64; 2], fields: &[Vec<u8>]) -> Vec<u8> {
    let begin = message(11, &[number(9, 1), number(11, track), fields.concat()]);
    let finish = message(11, &[number(9, 2), number(11, track)]);
    [
        packet(&[number(8, start), begin]),
        packet(&[number(8, end), finish]),
    ]
    .concat()
}

/// One call with an interned name, which takes as many nanoseconds as the process has for its id.
fn process(pid: u64, name: &str) -> Vec<u8> {
    let track = message(
        60,
        &[
            number(1, pid),
            message(4, &[number(1, pid), number(2, pid)]),
        ],
    );
    let names = message(12, &[message(2, &[number(1, 1), text(2, name)])]);
    [
        packet(&[number(13, 1), number(42, 1), names, track]),
        slice(pid, [1000, 1000 + pid], &[number(10, 1)]),
    ]
    .concat()
}

#[test]
fn merged_ranks_keep_their_own_interned_names() {
    let fixture = Fixture::new();
    fixture.put(
        "merged.proto",
        [process(8, "hipMalloc"), process(7, "hipFree")].concat(),
    );
    assert_eq!(
        picked(
            &fixture.json("events merged.proto --sort duration"),
            "name track duration_ns"
        ),
        json!([
            ["hipMalloc", "Process 8 · Thread 8", 8],
            ["hipFree", "Process 7 · Thread 7", 7]
        ])
    );
    assert_eq!(warnings(&fixture.json("info merged.proto")), json!([]));
}

#[test]
fn dropped_packets_and_overwritten_chunks_are_warned_of() {
    let fixture = Fixture::new();
    let dropped = packet(&[number(42, 1)]);
    let statistics = packet(&[message(35, &[message(1, &[number(3, 5)])])]);
    fixture.put(
        "t.pftrace",
        [process(7, "hipFree"), dropped, statistics].concat(),
    );
    assert_eq!(
        warnings(&fixture.json("info t.pftrace")),
        json!([["packet_loss", 1], ["lost_chunks", 5]])
    );
}

#[test]
fn the_kernels_on_one_stream_track_keep_their_own_gpus_and_their_true_times() {
    let fixture = Fixture::new();
    let kernel = |agent: u64, drawn: [u64; 2], [begin, end]: [u64; 2]| {
        let annotation = |name: &str, value: u64| message(4, &[text(10, name), number(3, value)]);
        let annotations = [
            annotation("begin_ns", begin),
            annotation("end_ns", end),
            annotation("agent", agent),
        ];
        slice(
            9,
            drawn,
            &[
                text(22, "kernel_dispatch"),
                text(23, "k"),
                annotations.concat(),
            ],
        )
    };
    let track = packet(&[
        number(13, 1),
        message(60, &[number(1, 9), text(2, "STREAM [\" 0 \"] ")]),
    ]);
    fixture.put(
        "t.pftrace",
        [
            track,
            kernel(2, [1000, 2500], [1000, 3000]),
            kernel(3, [2501, 6000], [2000, 6000]),
        ]
        .concat(),
    );
    assert_eq!(
        picked(&fixture.json("report t.pftrace")["gpu_time"], "compute_ns"),
        json!([[2000], [4000]])
    );
}

#[test]
fn a_compressed_block_that_cannot_be_unpacked_costs_no_other_packet() {
    let fixture = Fixture::new();
    let instant = |time| {
        message(
            1,
            &[
                number(8, time),
                number(10, 1),
                message(11, &[number(9, 3), text(23, "tick")]),
            ],
        )
    };
    let block = message(1, &[text(50, b"no zlib stream")]);
    std::fs::write(
        fixture.path("t.pftrace"),
        [instant(1000), block, instant(2000)].concat(),
    )
    .unwrap();
    let info = fixture.json("info t.pftrace");
    assert_eq!(picked(&info["warnings"], "count"), json!([[1]]));
    assert_eq!(
        fixture.json("events t.pftrace").as_array().unwrap().len(),
        2
    );
}
