//! New random words: legal ones with a few bits flipped, and every opcode filled at random.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_probe::nvdisasm::{self, Word};
use gpuisa_spec_compiler::sass::is_reserved;
use gpuisa_tests::dialect::encode;
use gpuisa_tests::entropy::Entropy;

use super::{architectures, print, reassemble};
use crate::Options;
use crate::tally::{Comparison, REFUSED, Tally};

/// The shares that must be reached, in percent.
const IDENTICAL: f64 = 99.0;
const IDENTICAL_OF_EACH: f64 = 95.0;
const MOST_DIFFERENT: f64 = 0.05;
const MOST_ACCEPTED: f64 = 2.0;
/// A mnemonic with fewer words than this has no share worth judging.
const FEWEST_WORDS: usize = 100;

/// The opcode and the variant.
const CODE: u128 = 0xfff | 1 << 91;
/// The stall, the yield flag, the barriers and reuse; and values of them that most forms allow.
const CONTROL: (u128, u128) = (0x1e_07ff << 105, 0x7f1 << 105);

/// How the words that nvdisasm prints came out.
#[derive(Default)]
struct Counts {
    identical: usize,
    different: usize,
    refused: usize,
}

impl Counts {
    fn total(&self) -> usize {
        self.identical + self.different + self.refused
    }

    fn add(&mut self, ours: &Result<String>, theirs: &str) {
        *match ours {
            Ok(ours) if ours == theirs => &mut self.identical,
            Ok(_) => &mut self.different,
            Err(_) => &mut self.refused,
        } += 1;
    }
}

fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let mut table = String::from(
        "| Target | Mnemonics | Forms | Words | Identical | Different | Worst mnemonic | Reserved, identical | Illegal | Accepted |\n\
         |---|--:|--:|--:|--:|--:|---|--:|--:|--:|\n",
    );
    let mut tallies = Vec::new();
    for target in architectures(options) {
        tallies.extend(sweep(target, options, &mut table)?);
    }
    println!("{table}");
    Ok(tallies)
}

fn sweep(target: Target, options: &Options, table: &mut String) -> Result<[Tally; 2]> {
    let words = draw(target, options)?;
    let answers = nvdisasm::decode_legal(target.name(), &words)?;
    let code = |word: &Word| u128::from_le_bytes(*word) & CODE;
    let assigned: BTreeSet<u128> = words
        .iter()
        .zip(&answers)
        .filter(|(_, answer)| answer.is_some())
        .map(|(word, _)| code(word))
        .collect();
    let mut tally = Tally::new(format!("{target} sweep: bytes to text"));
    let (mut all, mut reserved, mut each) =
        (Counts::default(), Counts::default(), BTreeMap::<&str, Counts>::new());
    let (mut illegal, mut accepted, mut agreed) = (0, 0, Vec::new());
    for (word, answer) in
        words.iter().zip(&answers).filter(|(word, _)| assigned.contains(&code(word)))
    {
        let (address, theirs) =
            answer.as_ref().map_or((0, REFUSED), |(address, text)| (*address, text));
        let ours = print(target, word, address);
        if answer.is_none() {
            (illegal, accepted) = (illegal + 1, accepted + usize::from(ours.is_ok()));
        } else if is_reserved(theirs) {
            reserved.add(&ours, theirs);
        } else {
            all.add(&ours, theirs);
            each.entry(mnemonic(theirs)).or_default().add(&ours, theirs);
        }
        match ours {
            Ok(ours) if ours == theirs => agreed.push((theirs, address)),
            Err(_) if answer.is_none() => tally.agree(),
            ours => {
                let ours = ours.unwrap_or_else(|error| format!("error: {error}"));
                let case = Comparison { input: hex::encode(word), ours, theirs: theirs.into() };
                tally.missed.push(case.to_string());
            }
        }
    }
    tally.agreed += agreed.len();

    let share = |counts: &Counts| percent(counts.identical, counts.total());
    each.retain(|_, counts| counts.total() >= FEWEST_WORDS || !options.quick);
    let worst = each.iter().min_by(|one, other| share(one.1).total_cmp(&share(other.1)));
    let worst = worst.map_or(("-", 100.0), |(name, counts)| (name, share(counts)));
    let (different, accepted) = (percent(all.different, all.total()), percent(accepted, illegal));
    let mnemonics = target.forms().map(|form| form.opcode()).collect::<BTreeSet<_>>().len();
    writeln!(
        table,
        "| `{target}` | {mnemonics} | {} | {} | {:.2}% | {different:.3}% | `{}` {:.1}% | {:.1}% | {illegal} | {accepted:.2}% |",
        target.forms().count(),
        all.total(),
        share(&all),
        worst.0,
        worst.1,
        share(&reserved)
    )?;
    let bounds = [
        (share(&all) >= IDENTICAL, "too few words print identically".to_owned()),
        (different <= MOST_DIFFERENT, "too many words print differently".into()),
        (accepted <= MOST_ACCEPTED, "too many illegal words are accepted".into()),
    ];
    let of_each = each.iter().map(|(name, counts)| {
        (
            share(counts) >= IDENTICAL_OF_EACH,
            format!(
                "only {} of {} words of {name} print identically",
                counts.identical,
                counts.total()
            ),
        )
    });
    tally.differences.extend(
        bounds.into_iter().chain(of_each).filter(|(holds, _)| !holds).map(|(_, fault)| fault),
    );
    Ok([
        tally,
        reassemble(format!("{target} sweep: text to bytes to text"), target, agreed.into_iter())?,
    ])
}

fn mnemonic(text: &str) -> &str {
    let name = text.split(' ').find(|word| !word.starts_with('@')).unwrap_or_default();
    name.split('.').next().unwrap_or_default()
}

/// The probe's generators and seeds have no part in these words.
fn draw(target: Target, options: &Options) -> Result<Vec<Word>> {
    let (flipped, filled) = if options.quick { (32, 1) } else { (400, 16) };
    let mut entropy = Entropy::new(options.seed ^ u64::from(target.number()));
    let mut forms: BTreeMap<_, Vec<_>> = BTreeMap::new();
    target.forms().for_each(|form| forms.entry(form.opcode()).or_default().push(form));
    let mut words = Vec::new();
    for forms in forms.values().flat_map(|forms| std::iter::repeat_n(forms, flipped)) {
        let form = forms[entropy.0.usize(..forms.len())];
        let legal =
            u128::from_le_bytes(encode(&entropy.instruction(form).canonical())?[..].try_into()?);
        let flips = entropy.0.u32(1..=8);
        words.push((0..flips).fold(legal, |word, _| word ^ 1 << entropy.0.u32(..128)));
    }
    // Random control bits are mostly illegal, and would hide the rest.
    for (code, round) in
        (0..1u128 << 13).flat_map(|code| (0..filled).map(move |round| (code, round)))
    {
        let fill = entropy.0.u128(..) & !CODE;
        let fill = if round % 4 == 3 { fill } else { fill & !CONTROL.0 | CONTROL.1 };
        words.push(fill | code & 0xfff | code >> 12 << 91);
    }
    Ok(words.into_iter().map(u128::to_le_bytes).collect())
}
