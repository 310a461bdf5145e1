//! The ways in which we assemble a line otherwise than LLVM, each with its proof.

use gpuisa::text::Style;
use gpuisa_probe::llvm_mc::Assembled;
use gpuisa_tests::chips::{self, Llvm};
use gpuisa_tests::dialect::Dialect;

use super::assembling::Case;
use super::line::Line;
use super::respelling::{self, Respelling, with_vgprs};
use crate::tally::{Class, REFUSED};

type Answers = Option<[String; 2]>;

/// Each class of respellings does those before it too, as a line can need several.
const RESPELLINGS: [Respelling; 5] = [
    respelling::implied,
    respelling::constants,
    respelling::misread,
    respelling::bits,
    respelling::halves,
];

/// What LLVM prints and in some places cannot read, and a word of the same kind that it can.
const UNREADABLE: [(&str, &str); 8] = [
    ("th:0x7", ""),
    ("th:TH_ATOMIC_NT_RETURN", "th:TH_ATOMIC_RETURN"),
    ("0.15915494", "1"),
    ("lit(", "0x1234"),
    ("op_sel:", ""),
    ("sext(", "v1"),
    ("|0x", "|1.5|"),
    ("neg(0x", "neg(1.5)"),
];

pub fn classes<'a>() -> Vec<Class<Case<'a>>> {
    vec![
        Class {
            name: "unused fields",
            reason: "LLVM 24 fills unused fields otherwise, and gets LLVM 22's filling",
            rewrite: |case| (case.llvm == Llvm::V24).then(|| case.ours_and(case.theirs)),
        },
        Class {
            name: "corrected",
            reason: "LLVM 22's answer becomes that of LLVM 24, which corrects it",
            rewrite: |case| Some(case.ours_and(case.other.filter(|_| case.llvm == Llvm::V22)?)),
        },
        Class {
            name: "crash",
            reason: "a crash becomes the other version's answer, or else a refusal",
            rewrite: |case| {
                (*case.theirs == Assembled::Crashed)
                    .then(|| case.ours_and(case.other.unwrap_or(case.theirs)))
            },
        },
        Class {
            name: "in the manuals",
            reason: "AMD's manuals have what LLVM 24 drops, and no literal for a barrier; it gets LLVM 22's answer",
            rewrite: |case| {
                as_in_llvm_22(case, &[&["v_cube"], &["pops_exiting_wave_id"], &["barrier", "lit"]])
            },
        },
        Class {
            name: "dropped name",
            reason: "we keep the names that LLVM 24 drops and that change no other bits; it gets LLVM 22's answer",
            rewrite: |case| {
                as_in_llvm_22(case, &[&["MSG_SAVEWAVE_HAS_TDM"], &["8_f16", "noclamp"]])
            },
        },
        Class {
            name: "implied",
            reason: "LLVM lets a line leave out vcc, or its suffix, only in some formats, and gets it written",
            rewrite: |case| respelled(case, 1),
        },
        Class {
            name: "same constant",
            reason: "LLVM takes some spellings of a constant only in some formats, and gets another, of which it makes the same in a plain instruction",
            rewrite: |case| respelled(case, 2),
        },
        Class {
            name: "misread",
            reason: "LLVM misreads a constant between bars and the operand scc, and gets abs() and src_scc",
            rewrite: |case| respelled(case, 3),
        },
        Class {
            name: "flushes a float",
            reason: "LLVM makes 0 of a float where a word of bits stands, or of a packed double in lit(), and gets the float's bits",
            rewrite: |case| respelled(case, 4),
        },
        Class {
            name: "true16 is spelling",
            reason: "`v1`, `v1.l` and `v1.h` parse in any mix, and LLVM gets each half named",
            rewrite: |case| respelled(case, 5),
        },
        Class {
            name: "cannot read its own text",
            reason: "LLVM refuses a hint, a constant, a sext or an op_sel that it prints for our bytes, and both get the line with a plainer one",
            rewrite: without_unreadable_words,
        },
        Class {
            name: "loses text",
            reason: "LLVM's bytes are not, by its own account, the line that it read, and become a refusal",
            rewrite: |case| loses_text(case)?.then(|| [case.our_answer(), REFUSED.into()]),
        },
        Class {
            name: "truncates",
            reason: "LLVM keeps only the low bits of a number that we point at, and we get those bits",
            rewrite: |case| ours_with(case, truncations),
        },
        Class {
            name: "out of range",
            reason: "LLVM makes 0 or infinity of a float that we point at, and we get those bits",
            rewrite: |case| {
                ours_with(case, |word| match word.parse::<f64>().ok()? {
                    65536.0.. => Some(vec!["0x7c00".into(), "0x7f800000".into()]),
                    0.0..1e-8 => Some(vec!["0".into()]),
                    _ => None,
                })
            },
        },
        Class {
            name: "sc1 with AGPRs",
            reason: "LLVM drops sc1 from an f64 atomic that returns to AGPRs, and both get the same with VGPRs",
            rewrite: |case| {
                let (bytes, line) = with_vgprs(case.ours.as_ref().ok()?, case.line)?;
                Some([case.answer(&bytes), case.their_bytes(case.dialect, &line)?])
            },
        },
        Class {
            name: "passes over a call",
            reason: "LLVM ignores the lit(), lit64() or sext() that we point at, and we get the line without it",
            rewrite: |case| {
                ours_with(case, |word| {
                    let inner = word.rsplit('(').next()?.split(')').next()?;
                    let calls = ["lit", "lit64", "sext"].map(|call| format!("{call}({inner})"));
                    Some(vec![
                        word.replace(&calls[1], &calls[0]),
                        calls.iter().fold(word.into(), |word: String, it| word.replace(it, inner)),
                    ])
                })
            },
        },
        Class {
            name: "passes over a modifier",
            reason: "LLVM's bytes lack a modifier that we point at, and we get the line without it",
            rewrite: |case| {
                ours_with(case, |word| {
                    let is_default = word.ends_with(":0") || ["mul:1", "noclamp"].contains(&word);
                    (case.error()?.modifier().is_some() && !is_default)
                        .then(|| vec![String::new(), word.trim_start_matches("no").into()])
                })
            },
        },
        Class {
            name: "modifier as a number",
            reason: "LLVM takes a cache policy for the last operand where that is missing, and we get a number there",
            rewrite: |case| {
                let (line, theirs) = (Line::new(case.line), case.answer(case.theirs.bytes()?));
                line.words().find(|word| case.error().is_some() && is_cache_policy(word))?;
                let rest = line.map(|_, word| is_cache_policy(word).then(String::new));
                let mut ours =
                    (0..32).map(|number| case.our_answer_to(&format!("{rest}, {number}")));
                Some([ours.find(|ours| *ours == theirs)?, theirs])
            },
        },
        Class {
            name: "four registers wide",
            reason: "LLVM 24 takes a read-only value for four registers only in operations on several 64-bit values, and its answer becomes a refusal",
            rewrite: |case| {
                let mnemonic = case.line.split(' ').next()?;
                let culprit = &case.line[case.error()?.span()?];
                let is_value = ["scc", "_base", "_limit"].iter().any(|it| culprit.contains(it));
                (["v_pk_", "v_wmma_"].iter().any(|it| mnemonic.starts_with(it))
                    && mnemonic.ends_with("64")
                    && is_value)
                    .then(|| [case.our_answer(), REFUSED.into()])
            },
        },
        Class {
            name: "only in one format",
            reason: "LLVM takes in VOPD, or for a load into LDS, what it refuses elsewhere on the chip, and gets the plain instruction",
            rewrite: |case| {
                let halves = case
                    .line
                    .split(" :: ")
                    .map(|half| half.replace("v_dual_", "v_").replace(" lds", ""));
                let plain = Vec::from_iter(
                    halves
                        .filter(|half| half != case.line)
                        .map(|it| case.their_answer(case.dialect, &it)),
                );
                let suspects = ["lds_direct", "dot2acc", "off, off"];
                suspects.iter().find(|it| case.line.contains(*it))?;
                Some([case.our_answer(), plain.into_iter().flatten().find(|it| it == REFUSED)?])
            },
        },
        Class {
            name: "drops a late modifier",
            reason: "LLVM's bytes lack a modifier that is out of order behind lwe or d16, and we get the line without it",
            rewrite: |case| {
                let is_late = |rest: &&str| rest.ends_with(" lwe") || rest.ends_with(" d16");
                let line = Some(case.line.rsplit_once(' ')?.0).filter(is_late)?;
                Some([case.our_answer_to(line), case.answer(case.theirs.bytes()?)])
            },
        },
    ]
}

/// Our answer and LLVM 22's, in place of LLVM 24's, for a line that has all the parts of one of `kinds`.
fn as_in_llvm_22(case: &Case, kinds: &[&[&str]]) -> Answers {
    kinds
        .iter()
        .find(|parts| case.llvm == Llvm::V24 && parts.iter().all(|it| case.line.contains(it)))?;
    let target = chips::relatives_in_llvm_22(case.dialect.target).pop()?;
    Some(case.ours_and(&case.witness.assemble(
        Llvm::V22,
        Dialect { target, ..case.dialect },
        case.line,
    )?))
}

fn is_cache_policy(word: &str) -> bool {
    word.starts_with("th:") || word.starts_with("scope:") || word == "nv"
}

/// Our bytes, and LLVM's for the line after the first `count` respellings.
fn respelled(case: &Case, count: usize) -> Answers {
    let names_halves = count == RESPELLINGS.len();
    let dialect = match case.dialect.names_halves() {
        Some(_) if names_halves => case.dialect.in_true16(),
        None if names_halves => return None,
        _ => case.dialect,
    };
    let printed = Line::new(&dialect.print_at(&case.instruction()?, Style::Vendor, 0).ok()?);
    let line = respell(case, &RESPELLINGS[..count], case.line, &printed)?;
    (line != case.line || dialect != case.dialect).then_some(())?;
    Some([case.our_answer(), case.their_answer(dialect, &line)?])
}

/// Where LLVM 22 cannot disassemble the bytes, our text stands in, as its assembler vouches for the rest.
fn without_unreadable_words(case: &Case) -> Answers {
    let true16 = case.dialect.in_true16();
    let ours = true16.print_at(&case.instruction()?, Style::Vendor, 0).ok()?;
    if chips::llvm_disassembles(true16.target) {
        let theirs = case.witness.disassemble(true16, case.ours.as_ref().ok()?)?;
        let is_printed = |text: &str| {
            UNREADABLE.iter().all(|(word, _)| text.contains(word) || !ours.contains(word))
        };
        theirs.text().is_none_or(is_printed).then_some(())?;
    }
    // An integer operand shows the inline constant 1/(2π) as its bits.
    let (line, printed) = (Line::new(case.line), Line::new(&ours.replace("0x3118", "0.15915494")));
    let line = line.map(|place, word| {
        if repeats_literal(&line, place) {
            return Some("1".into());
        }
        let is_unreadable = |(part, _): &&(&str, _)| {
            word.replace("lit32", "lit").contains(part)
                && (*part == "op_sel:"
                    || word.contains("lit32")
                    || printed.words().any(|it| it.contains(part)))
        };
        UNREADABLE.iter().find(is_unreadable).map(|(_, other)| other.to_string())
    });
    let line = Some(line.to_string()).filter(|line| line != case.line)?;
    let dialects = [case.dialect, true16];
    let theirs = dialects.map(|dialect| {
        let instruction = gpuisa::decode(dialect.target, &dialect.assemble(&line).ok()?).ok()?;
        let printed = Line::new(&dialect.print_at(&instruction, Style::Vendor, 0).ok()?);
        case.their_bytes(dialect, &respell(case, &RESPELLINGS, &line, &printed)?)
    });
    Some([case.our_answer_to(&line), theirs.into_iter().flatten().next()?])
}

/// Whether the operand at `place` has the literal of another, which is about to get a plainer one.
fn repeats_literal(line: &Line, place: usize) -> bool {
    let literal = |at| {
        let word = Some(line.word(at)).filter(|word| !word.contains(':'))?;
        Some(word.split_once("0x")?.1.trim_end_matches([')', '|']))
    };
    let mut sharing =
        (0..line.0.len()).filter(|&at| literal(at).is_some() && literal(at) == literal(place));
    sharing.find(|&at| !line.word(at).starts_with("0x")).is_some_and(|at| at != place)
}

fn respell(case: &Case, steps: &[Respelling], line: &str, printed: &Line) -> Option<String> {
    Some(
        steps
            .iter()
            .try_fold(Line::new(line), |line, step| step(case, &line, printed))?
            .to_string(),
    )
}

/// Whether LLVM 22, on this chip or a close relative, repeats the line otherwise than it prints its bytes.
/// Where it has no disassembler, ours stands in, which the other direction of the sweep vouches for.
fn loses_text(case: &Case) -> Option<bool> {
    case.theirs.bytes()?;
    // LLVM 22 has no cache policy for a prefetch.
    let is_prefetch = case.line.starts_with("s_")
        && (case.line.contains("prefetch") || case.line.contains("probe"));
    let line = Line::new(case.line)
        .map(|_, word| (is_prefetch && is_cache_policy(word)).then(String::new))
        .to_string();
    let relatives = chips::relatives_in_llvm_22(case.dialect.target).into_iter();
    let mut answers =
        relatives.map(|target| Dialect { target, ..case.dialect }).filter_map(|dialect| match case
            .witness
            .assemble(Llvm::V22, dialect, &line)?
        {
            Assembled::Instruction { bytes, text, .. } => Some((dialect, bytes, text)),
            _ => None,
        });
    let (dialect, bytes, echo) = answers.next()?;
    let read_back = match chips::llvm_disassembles(dialect.target) {
        true => case.witness.disassemble(dialect, &bytes)?.text().map(str::to_owned),
        false => dialect.disassemble(&bytes, Style::Vendor).ok(),
    };
    Some(echo.contains("/*") || read_back != Some(echo))
}

/// LLVM's bytes, and ours for the line with one of some other words in the place that our error points at.
fn ours_with(case: &Case, others: impl Fn(&str) -> Option<Vec<String>>) -> Answers {
    let (line, start) = (Line::new(case.line), case.error()?.span()?.start);
    let place = Line::new(case.line.get(..start + 1)?).0.len() - 1;
    let theirs = case.answer(case.theirs.bytes()?);
    let others = others(line.word(place))?;
    let mut answers =
        others.iter().map(|word| case.our_answer_to(&line.with(place, word).to_string()));
    Some([answers.find(|ours| *ours == theirs)?, theirs])
}

/// The number in `word` without some of its high bits, of which a float has those of a double.
fn truncations(word: &str) -> Option<Vec<String>> {
    let (name, number) = word.split_at(word.find(':').map_or(0, |colon| colon + 1));
    let number =
        number.trim_start_matches("lit64(").trim_start_matches("lit(").trim_end_matches(')');
    let hex = number.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    let integer = hex.or_else(|| Some(number.parse::<i64>().ok()? as u64));
    let bits = integer.or_else(|| Some(number.parse::<f64>().ok()?.to_bits()))?;
    let low = (1..=32).map(|width| bits & ((1 << width) - 1));
    Some(low.filter(|&low| Some(low) != integer).map(|low| format!("{name}{low}")).collect())
}
