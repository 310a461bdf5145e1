//! Other ways to write a line that we take, for an LLVM that reads only those. Each gets the line, and our
//! text for what we made of it, which has the same operands at the same places.

use super::assembling::Case;
use super::line::Line;

pub type Respelling = fn(&Case, &Line, &Line) -> Option<Line>;

/// `|x|` becomes `abs(x)`, and the operand `scc` becomes `src_scc`.
pub fn misread(_: &Case, line: &Line, printed: &Line) -> Option<Line> {
    let line = line.map(|place, word| (word == "scc").then(|| printed.word(place).into()));
    Some(line.map(|_, word| match word.strip_suffix('|')?.split_once('|')? {
        (_, inner) if inner.starts_with(char::is_alphabetic) && !inner.starts_with("lit") => None,
        ("-", inner) => Some(format!("neg(abs({inner}))")),
        (_, inner) => Some(format!("abs({inner})")),
    }))
}

/// A `vcc` that the line leaves out is written, and so is the suffix of SDWA, and that of VOP3 where LLVM
/// gives up on the short form's constant bus.
pub fn implied(case: &Case, line: &Line, printed: &Line) -> Option<Line> {
    let operand_count = |line: &Line| line.words().skip(1).filter(|it| !is_modifier(it)).count();
    let needs_suffix = printed.word(0).ends_with("_sdwa") && case.theirs.bytes().is_none()
        || case.theirs.to_string().contains("constant bus");
    let mut line = if needs_suffix { line.with(0, printed.word(0)) } else { line.clone() };
    if operand_count(&line) < operand_count(printed) && printed.word(1).starts_with("vcc") {
        line.0.insert(1, printed.0[1].clone());
    }
    Some(line)
}

/// Each 16-bit VGPR is named as a half, and `op_sel` says the same.
pub fn halves(_: &Case, line: &Line, printed: &Line) -> Option<Line> {
    let line = line.map(|place, word| {
        let named = printed.word(place);
        let is_named = named.contains(".l") || named.contains(".h");
        let is_same_register = || register_number(word) == register_number(named);
        (is_named && is_same_register()).then(|| named.into()).or(is_op_sel(word).then(String::new))
    });
    let place = readable_op_sel(printed).words().position(is_op_sel);
    let Some(place) = place else { return Some(line) };
    let mut words = line.0;
    words.insert(place.min(words.len()), printed.word(place).into());
    Some(Line(words))
}

/// LLVM refuses the `op_sel` that it prints for an accumulator. The names of the halves say the same.
pub fn readable_op_sel(line: &Line) -> Line {
    line.map(|_, word| (line.word(0).contains("fmac") && is_op_sel(word)).then(String::new))
}

/// The bytes and the text of an f64 atomic with `sc1`, with VGPRs in place of its AGPRs.
pub fn with_vgprs(bytes: &[u8], text: &str) -> Option<(Vec<u8>, String)> {
    const ACC: usize = 55;
    ["_atomic_", "_f64 a[", " sc1"].iter().all(|it| text.contains(it)).then_some(())?;
    let mut bytes = bytes.to_vec();
    *bytes.get_mut(ACC / 8)? &= !(1 << (ACC % 8));
    Some((bytes, text.replace(" a[", " v[")))
}

/// A float in a word of bits is spelled as those bits, and a packed double in `lit()` as its high word.
pub fn bits(_: &Case, line: &Line, printed: &Line) -> Option<Line> {
    let takes_bits = |place| {
        let is_mask = line.word(0).contains("_class_") && place > 2;
        line.word(0).starts_with("s_setreg_imm32") || is_mask && !printed.word(place).contains('.')
    };
    Some(line.map(|place, word| {
        let number = word.rsplit('(').next()?.trim_end_matches(')');
        if word.starts_with("lit(")
            && line.word(0).starts_with("v_pk_")
            && line.word(0).ends_with("_f64")
        {
            let double = number.parse::<f64>().ok().filter(|_| number.contains('.'))?;
            return Some(format!("lit({:#x})", double.to_bits() >> 32));
        }
        let float = number
            .parse::<f32>()
            .ok()
            .filter(|_| number.contains(['.', 'e']) && takes_bits(place))?;
        Some(format!("{:#x}", float.to_bits()))
    }))
}

/// Each constant is spelled as we print it, if LLVM makes the same of both spellings in a plain instruction.
pub fn constants(case: &Case, line: &Line, printed: &Line) -> Option<Line> {
    const PLAIN: [&str; 5] = [
        "s_nop",
        "v_mov_b32 v0,",
        "v_rcp_f32_e32 v0,",
        "v_rcp_f64_e32 v[0:1],",
        "v_cvt_f32_f16_e32 v0,",
    ];
    Some(line.map(|place, word| {
        let ours = printed.word(place);
        (place > 0 && word != ours && is_constant(word) && is_constant(ours)).then_some(())?;
        let respelled = line.with(place, ours).to_string();
        (case.our_answer_to(&respelled) == case.our_answer()).then_some(())?;
        let answers = PLAIN.map(|plain| {
            [word, ours].map(|it| case.their_bytes(case.dialect, &format!("{plain} {it}")))
        });
        let is_alike = answers.iter().any(|[theirs, ours]| theirs.is_some() && theirs == ours);
        (is_alike || line.word(0).contains("bf16") && bfloat(word).as_deref() == Some(ours))
            .then(|| ours.into())
    }))
}

fn is_op_sel(word: &str) -> bool {
    word.starts_with("op_sel:")
}

fn is_modifier(word: &str) -> bool {
    word.split('[').next().is_some_and(|name| name.contains(':')) || word.ends_with("clamp")
}

fn is_constant(word: &str) -> bool {
    let calls = ["neg(", "abs(", "sext(", "lit(", "lit64(", "|", "-"];
    match calls.iter().find_map(|call| word.strip_prefix(call)) {
        Some(inner) => is_constant(inner),
        None => word.starts_with(|it: char| it.is_ascii_digit()),
    }
}

/// That of `v5`, `-|v5.h|`, `[v5]` or `v[2+3]`.
fn register_number(word: &str) -> Option<u32> {
    let digits = word.split_once('v')?.1.split(|it: char| !it.is_ascii_digit());
    Some(digits.filter_map(|it| it.parse::<u32>().ok()).sum())
}

/// The bits of a decimal as a bfloat16, rounded to the nearest.
fn bfloat(word: &str) -> Option<String> {
    let bits = word.parse::<f32>().ok()?.to_bits();
    Some(format!("{:#x}", (bits + 0x7fff + (bits >> 16 & 1)) >> 16))
}
