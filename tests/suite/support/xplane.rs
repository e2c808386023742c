//! An XPlane file as JAX writes it, put together field by field.

use prost::encoding::{WireType, encode_key, encode_varint};

const STATS: [&str; 9] = [
    "correlation_id",
    "hlo_module",
    "hlo_op",
    "name",
    "jit_f",
    "step_num",
    "Hlo Proto",
    "profile_start_time",
    "memcpy_details",
];

fn number(tag: u32, value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode_key(tag, WireType::Varint, &mut bytes);
    encode_varint(value, &mut bytes);
    bytes
}

fn nested(tag: u32, parts: &[Vec<u8>]) -> Vec<u8> {
    let content = parts.concat();
    let mut bytes = Vec::new();
    encode_key(tag, WireType::LengthDelimited, &mut bytes);
    encode_varint(content.len() as u64, &mut bytes);
    [bytes, content].concat()
}

fn text(tag: u32, text: &str) -> Vec<u8> {
    nested(tag, &[text.into()])
}

fn id_of(stat: &str) -> u64 {
    STATS.iter().position(|&name| name == stat).unwrap() as u64 + 1
}

fn stat(tag: u32, name: &str, value: Vec<u8>) -> Vec<u8> {
    nested(tag, &[number(1, id_of(name)), value])
}

/// Times are microseconds.
fn event(name: u64, start: u64, length: u64, stats: &[Vec<u8>]) -> Vec<u8> {
    nested(
        4,
        &[
            number(1, name),
            number(2, start * 1_000_000),
            number(3, length * 1_000_000),
            stats.concat(),
        ],
    )
}

fn line(name: &str, start_ns: u64, events: &[Vec<u8>]) -> Vec<u8> {
    nested(
        3,
        &[
            number(1, u64::MAX - start_ns),
            text(2, name),
            number(3, start_ns),
            events.concat(),
        ],
    )
}

/// The names of events count from 1.
fn plane(name: &str, content: &[Vec<u8>], event_names: &[&str]) -> Vec<u8> {
    let entries = |tag, names: &[&str]| {
        Vec::from_iter(names.iter().zip(1..).map(|(name, id)| {
            nested(
                tag,
                &[number(1, id), nested(2, &[number(1, id), text(2, name)])],
            )
        }))
        .concat()
    };
    nested(
        1,
        &[
            text(2, name),
            content.concat(),
            entries(4, event_names),
            entries(5, &STATS),
        ],
    )
}

/// Two steps, each with a product of two kernels and a copy.
pub fn two_steps() -> Vec<u8> {
    let mut work = Vec::new();
    let mut calls = Vec::new();
    for step in 0..2 {
        calls.push(event(
            1,
            100 * step,
            100,
            &[stat(4, "step_num", number(4, 40 + step))],
        ));
        for nth in 0..3 {
            let mut stats = vec![stat(4, "correlation_id", number(3, 1 + 3 * step + nth))];
            calls.push(event(2, 100 * step + 1 + nth, 1, &stats));
            if nth < 2 {
                stats.extend([
                    stat(4, "hlo_module", number(7, id_of("jit_f"))),
                    stat(4, "hlo_op", text(5, "dot.1")),
                    stat(4, "name", text(5, "jit(f)/dot_general")),
                ]);
            } else {
                stats.push(stat(4, "memcpy_details", text(5, "kind:1 size:64")));
            }
            work.push(event(1 + nth, 100 * step + 20 * nth, 10, &stats));
        }
    }
    let shape = nested(3, &[number(2, 16), number(3, 8), number(3, 4)]);
    let input = nested(2, &[text(1, "x"), shape.clone(), number(35, 1)]);
    let product = nested(
        2,
        &[
            text(1, "dot.1"),
            shape,
            nested(7, &[text(3, "f.py"), number(4, 12)]),
            number(35, 2),
            number(36, 1),
        ],
    );
    let module = nested(
        6,
        &[nested(1, &[text(1, "jit_f"), nested(3, &[input, product])])],
    );
    [
        plane(
            "/host:metadata",
            &[nested(
                4,
                &[number(1, 1), nested(2, &[stat(5, "Hlo Proto", module)])],
            )],
            &[],
        ),
        plane(
            "/device:GPU:0",
            &[
                line("Stream #1(Kernel)", 10_000, &work),
                line("XLA Ops", 10_000, &work[..1]),
            ],
            &["pad", "gemm", "CopyDeviceToDevice"],
        ),
        plane("/device:CUSTOM:x", &[line("Stream #1", 0, &work)], &[]),
        plane(
            "/host:CPU",
            &[line("python", 0, &calls)],
            &["train", "hipModuleLaunchKernel"],
        ),
        plane(
            "Task Environment",
            &[stat(
                6,
                "profile_start_time",
                number(3, 1_700_000_000_000_000_000),
            )],
            &[],
        ),
        text(4, "node0"),
    ]
    .concat()
}
