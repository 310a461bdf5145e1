//! Each kernel, what gpuisa does to it, and the results that the host works out for it.

use anyhow::{Context, Result};
use gpuisa_hardware::THREADS;

pub struct Case {
    pub name: &'static str,
    pub source: Source,
    /// What nvdisasm must then show.
    pub shows: &'static str,
    /// The input, and the expected output.
    pub data: fn() -> [Vec<u32>; 2],
}

pub enum Source {
    Sass(&'static str),
    Ptx(&'static str, Edit),
    /// The same, with `patch --fix`.
    Mended(&'static str, Edit),
    /// What `examples/python/generate.py` writes for rows of this size.
    Generated(u32),
    /// What `examples/python/profile_blocks.py` makes of a text, and how many threads enter each block.
    Profiled(&'static str, &'static [u32]),
}

/// From the exact listing of what ptxas made, to the listing that is written back.
pub type Edit = fn(&str) -> Result<String>;

const MIX: &str = include_str!("../../kernels/mix.ptx");
const ROW: u32 = 19;
const ROUNDS: u32 = THREADS * (THREADS - 1) / 2;

pub const CASES: &[Case] = &[
    Case {
        name: "unchanged",
        source: Source::Ptx(MIX, |listing| Ok(listing.into())),
        shows: "0x5a5a1234",
        data: || mixed(0x5a5a_1234),
    },
    Case {
        name: "patched",
        source: Source::Ptx(MIX, |listing| Ok(listing.replace("0x5a5a1234", "0x1badcafe"))),
        shows: "0x1badcafe",
        data: || mixed(0x1bad_cafe),
    },
    Case {
        name: "default-control",
        source: Source::Ptx(include_str!("../../kernels/product.ptx"), with_default_control),
        shows: "HMMA.1688.F32",
        data: product,
    },
    Case {
        name: "mended-matrix",
        source: Source::Mended(include_str!("../../kernels/product.ptx"), with_least_control),
        shows: "HMMA.1688.F32",
        data: product,
    },
    Case {
        name: "mended",
        source: Source::Mended(include_str!("../../kernels/called.ptx"), with_least_control),
        shows: "0x5a5a1234",
        data: || mixed(0x5a5a_1234),
    },
    Case {
        name: "grown",
        source: Source::Ptx(include_str!("../../kernels/called.ptx"), grown),
        shows: "MOV R100, 0x1badcafe",
        data: || mixed(0x1bad_cafe),
    },
    Case {
        name: "from-nothing",
        source: Source::Sass(include_str!("../../kernels/from_nothing.sass")),
        shows: "SHFL.BFLY",
        data: turned_round,
    },
    Case { name: "generated", source: Source::Generated(ROW), shows: "+0x48]", data: row_sums },
    Case {
        name: "profiled",
        source: Source::Profiled(
            include_str!("../../kernels/rounds.sass"),
            &[THREADS, THREADS + ROUNDS, ROUNDS, THREADS],
        ),
        shows: ".E.ADD.STRONG.GPU",
        data: || [vec![0], (0..THREADS).map(|thread| 3 * thread).collect()],
    },
];

fn row_sums() -> [Vec<u32>; 2] {
    let input = Vec::from_iter((0..THREADS * ROW).map(|index| index * index));
    let expected = input.chunks(ROW as usize).map(|row| row.iter().sum()).collect();
    [input, expected]
}

fn turned_round() -> [Vec<u32>; 2] {
    const BLOCKS: u32 = 1;
    let input = Vec::from_iter((0..THREADS).map(|thread| thread * thread * 0x101));
    let end = |thread: u32| input[(THREADS - 1 - (thread ^ 1)) as usize] + BLOCKS;
    let expected = (0..THREADS).map(end).collect();
    [input, expected]
}

fn mixed(key: u32) -> [Vec<u32>; 2] {
    let start = |thread: u32| thread.wrapping_mul(0x9e37_79b9);
    let end = |thread| (0..thread).fold(start(thread), |x, _| x.wrapping_mul(3) ^ key);
    [(0..THREADS).map(start).collect(), (0..THREADS).map(end).collect()]
}

/// Puts a no-op before each load, call and return, and gives the called function another key, in a register
/// that the kernel did not have.
fn grown(listing: &str) -> Result<String> {
    let mut text = String::new();
    for line in listing.lines() {
        if line.contains("0x5a5a1234") {
            text += "[B------:R-:W-:Y:S12] MOV R100, 0x1badcafe ;\n";
        } else if [" LD", " CALL.", " RET."].iter().any(|mnemonic| line.contains(mnemonic)) {
            text += "[B------:R-:W-:Y:S02] NOP ;\n";
        }
        text += &(line.replace("0x5a5a1234", "R100") + "\n");
    }
    Ok(text)
}

/// Takes out every wait and barrier, and cuts every stall to one cycle.
fn with_least_control(listing: &str) -> Result<String> {
    let weaken =
        |line: &str| match line.trim_start().strip_prefix('[').and_then(|it| it.split_once(']')) {
            Some((bits, text)) if !bits.ends_with("S00") => {
                format!("[B------:R-:W-:-:S01]{text}\n")
            }
            _ => format!("{line}\n"),
        };
    Ok(listing.lines().map(weaken).collect())
}

/// Takes out all control bits, and the no-ops with which ptxas keeps distances.
fn with_default_control(listing: &str) -> Result<String> {
    const FILLERS: [&str; 3] = ["PMTRIG", "NOP", "@!UPT UIADD3"];
    let bare = |line: &str| {
        let code = line.split("//").next().unwrap_or_default().trim();
        let controlled = code.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        controlled.map_or(code, |(_, text)| text.trim_start()).replace(".reuse", "")
    };
    let (body, end) = listing.split_at(listing.rfind("EXIT").context("the kernel has no end")?);
    let is_kept = |line: &String| !FILLERS.iter().any(|filler| line.starts_with(filler));
    let lines = body.lines().map(bare).filter(is_kept).chain(end.lines().map(bare));
    Ok(Vec::from_iter(lines).join("\n"))
}

/// The threads hold the matrices as PTX's manual says for `mma.m16n8k8`.
fn product() -> [Vec<u32>; 2] {
    /// 0 to 7 as 16-bit floats. Their sums of products are exact.
    const HALVES: [u32; 8] = [0, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700];
    let a = |row: u32, k: u32| (row * row + 3 * k + row / 8) % 8;
    let b = |k: u32, column: u32| (k * column + 5 * k + column + 1) % 8;
    let d = |row, column| 2 * (0..8).map(|k| a(row, k) * b(k, column)).sum::<u32>();
    let pack = |low: u32, high: u32| HALVES[low as usize] | HALVES[high as usize] << 16;

    let (mut input, mut expected) = (Vec::new(), Vec::new());
    for thread in 0..THREADS {
        let (group, first) = (thread / 4, thread % 4 * 2);
        input.extend([group, group + 8].map(|row| pack(a(row, first), a(row, first + 1))));
        input.extend([pack(b(first, group), b(first + 1, group)), 0]);
        let own = [group, group + 8].map(|row| [d(row, first), d(row, first + 1)]).concat();
        expected.extend((0..4).map(|index| ((own[index] + own[(index + 1) % 4]) as f32).to_bits()));
    }
    [input, expected]
}
