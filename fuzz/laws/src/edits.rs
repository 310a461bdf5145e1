//! Laws 7 and 8, which are about whole files.

use std::collections::BTreeMap;

use arbitrary::{Result, Unstructured};
use gpuisa::text::{Parser, Style};
use gpuisa::{Instruction, Target, Vendor, amd, sass};
use gpuisa_program::model::{Item, Module, Place, spell};
use gpuisa_program::object::{self, Options};
use gpuisa_program::rewrite::{OnHazards, Rewriter};
use gpuisa_program::source::Listing;
use gpuisa_program::{Error, ErrorKind};

/// So many no-ops put an AMD branch across them out of reach.
const FAR: usize = 33_000;

/// Law 7: each code object of a file, and the file, comes back byte for byte. An edit of one that is
/// damaged may fail, but gives a file that can be read if it does not.
pub fn unedited_file_comes_back(file: &[u8]) {
    _ = object::visit(file, |member| {
        let module = Module::read(member.bytes()?, Options::default())?;
        let written = Rewriter::new(&module)?.finish()?.bytes;
        assert!(written == module.bytes, "member {} has changed", member.index);
        assert!(
            object::replace(file, member.index, &written)? == file,
            "the container has changed"
        );

        let mut rewriter = Rewriter::new(&module)?;
        for function in module.functions() {
            let place = Place { section: function.section, address: function.address() };
            _ = rewriter.insert_after(place, marker(module.target));
        }
        rewriter.finish().map(drop)
    });
}

/// Law 8: with no-ops put in anywhere, every branch, address and symbol means the instruction or the data that it did.
pub fn references_follow(file: &[u8], options: Options, input: &mut Unstructured) -> Result<()> {
    let module = Module::read(file, options).expect("the file is sound");
    let (marker, mut rewriter) = (
        marker(module.target),
        Rewriter::new(&module).expect("the file is sound").on_hazards(OnHazards::Allow),
    );
    let count = |input: &mut Unstructured| {
        Ok(if module.target.vendor() == Vendor::Amd && input.ratio(1, 16)? {
            FAR
        } else {
            input.int_in_range(1..=70)?
        })
    };
    let (mut added, edits) = (0, input.int_in_range(1..=6)?);
    if input.arbitrary()? {
        let places = Vec::from_iter(items(&module).map(|(place, _)| place));
        for _ in 0..edits {
            let (place, count) = (*input.choose(&places)?, count(input)?);
            let text = format!("{marker}\n").repeat(count);
            let insert =
                if input.arbitrary()? { Rewriter::insert_before } else { Rewriter::insert_after };
            insert(&mut rewriter, place, text.as_str()).expect("a no-op can go anywhere");
            added += count;
        }
    } else {
        let mut lines = listed(&module, input.arbitrary()?, input.arbitrary()?);
        for _ in 0..edits {
            let statements =
                Vec::from_iter((0..lines.len()).filter(|&it| lines[it].starts_with(' ')));
            let (line, count) = (*input.choose(&statements)?, count(input)?);
            lines[line] = format!("{marker}\n").repeat(count) + &lines[line];
            added += count;
        }
        let outcome = rewriter.replace_functions(&lines.join("\n").as_str().into());
        outcome.unwrap_or_else(|why| panic!("the listing is refused: {why}"));
    }
    let grown = match rewriter.finish() {
        Err(why) if why.kind() == ErrorKind::Refused && why.to_string().contains("cannot hold") => {
            return Ok(());
        }
        grown => grown.expect("nothing stands in the way").bytes,
    };
    let grown = Module::read(&grown, options).expect("the new file is sound");
    let markers =
        |module| items(module).filter(|(_, it)| it.decoded.is_ok_and(|it| is_marker(&it))).count();
    assert_eq!(markers(&grown), markers(&module) + added);
    let (old, new) = (meaning(&module), meaning(&grown));
    let difference = old.iter().zip(&new).find(|(old, new)| old != new);
    assert_eq!((difference, old.len()), (None, new.len()));
    Ok(())
}

/// Raw AMD code with branches, calls and computed addresses between instructions that are all different.
pub fn branching_code(target: Target, input: &mut Unstructured) -> Result<Vec<u8>> {
    let (length, mut text) = (input.int_in_range(2..=100)?, String::new());
    for index in 0..length {
        let to = input.int_in_range(0..=length - 1)?;
        text += &format!(".L{index}: s_movk_i32 s4, {index}\n");
        text += &match input.int_in_range(0..=6)? {
            0 => format!("s_branch .L{to}\n"),
            1 | 2 => format!("s_cbranch_scc0 .L{to}\n"),
            3 if target.supports(amd::op::S_CALL_B64) => format!("s_call_b64 s[2:3], .L{to}\n"),
            4 => format!(
                "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, .L{to}@rel32@lo+4\ns_addc_u32 s1, s1, .L{to}@rel32@hi+12\ns_setpc_b64 s[0:1]\n"
            ),
            _ => String::new(),
        };
    }
    let setting = gpuisa_program::source::Setting::new(Options::of(target));
    let mut assembly =
        gpuisa_program::source::assemble(&(text + "s_endpgm").as_str().into(), setting)
            .expect("it has a target");
    assert_eq!(assembly.diagnostics, []);
    Ok(assembly.chunks.swap_remove(0).code)
}

fn marker(target: Target) -> &'static str {
    if target.vendor() == Vendor::Amd { "s_nop 77" } else { "[B------:R-:W-:-:S07] NOP" }
}

fn is_marker(instruction: &Instruction) -> bool {
    let target = instruction.target();
    is_idle(instruction)
        && Parser::new(target).parse(marker(target)).is_ok_and(|it| it.instruction == *instruction)
}

/// What an edit may add or change: no-ops, hints, and the branches that others hop through.
fn is_idle(instruction: &Instruction) -> bool {
    let idle = [amd::op::S_NOP, amd::op::S_CODE_END, amd::op::S_BRANCH, sass::op::NOP];
    idle.contains(&instruction.opcode()) || instruction.hint().is_some()
}

fn items<'a>(module: &'a Module) -> impl Iterator<Item = (Place, Item<'a>)> {
    module.functions().flat_map(|it| {
        it.items().map(move |item| (Place { section: it.section, address: item.address }, item))
    })
}

fn listed(module: &Module, is_exact: bool, has_comments: bool) -> Vec<String> {
    let (mut listing, mut text) = (Listing::default(), Vec::<u8>::new());
    let is_exact = is_exact || module.target.vendor() == Vendor::Nvidia;
    listing.style = if is_exact { Style::Exact } else { Style::Vendor };
    let write = |lines: &[u8], _| {
        text.extend(lines);
        Ok::<_, Error>(())
    };
    listing.write(module, None, write).expect("the file is sound");
    let kept = |line: &str| {
        if has_comments { line } else { line.split("//").next().unwrap_or(line) }.to_string()
    };
    String::from_utf8_lossy(&text).lines().map(kept).collect()
}

/// A line for each instruction that does work, and for each reference and symbol, without any address of code.
fn meaning(module: &Module) -> Vec<String> {
    let all = BTreeMap::from_iter(
        items(module).map(|(place, item)| (place, item.decoded.expect("the code decodes"))),
    );
    let numbers = BTreeMap::from_iter(
        all.iter().filter(|(_, it)| !is_idle(it)).map(|(&place, _)| place).zip(0..),
    );
    let reached = |mut place: Place| {
        for _ in 0..all.len() {
            place.address = match all.get(&place) {
                None if module.sections[place.section].is_code() => return "no instruction".into(),
                None => {
                    return format!(
                        "data {} + {}",
                        place.section,
                        place.address - module.sections[place.section].address
                    );
                }
                Some(it) if !is_idle(it) => return format!("#{}", numbers[&place]),
                Some(it) => {
                    it.branch_target(place.address).unwrap_or(place.address + it.length() as u64)
                }
            };
        }
        "a loop".to_string()
    };
    let references = module.references().expect("the file is sound");
    let mut lines = Vec::new();
    for &place in numbers.keys() {
        let (instruction, references) = (&all[&place], &references[place.section]);
        let held = Vec::from_iter(
            references
                .operands
                .iter()
                .filter(|it| it.site == place.address)
                .map(|it| reached(it.to.place)),
        );
        let to = instruction
            .branch_target(place.address)
            .map(|address| reached(Place { address, ..place }));
        let next =
            instruction.flow().goes_on().then(|| reached(place.plus(instruction.length() as i64)));
        let text = if held.is_empty() && to.is_none() {
            format!("{instruction:#}")
        } else {
            spell::mnemonic(instruction)
        };
        lines.push(format!("{text}: {held:?} {to:?} {next:?}"));
    }
    for (section, references) in module.sections.iter().zip(&references) {
        lines.extend(
            references.table_targets.iter().map(|&address| reached(section.place(address))),
        );
        lines.push(format!("{} obstacles", references.obstacles.len()));
    }
    for (symbol, place) in module.symbols.iter().filter_map(|it| Some((it, it.place?))) {
        let size = numbers.range(place..place.plus(symbol.size as i64)).count();
        lines.push(format!("{} at {} has {size}", symbol.name, reached(place)));
    }
    for relocation in module
        .relocations()
        .expect("the file is sound")
        .iter()
        .filter(|it| module.sections[it.site.section].is_code())
    {
        let holder = numbers.range(..=relocation.site).next_back().map(|(_, number)| number);
        lines.push(format!("{} of {} in {holder:?}", relocation.kind, relocation.symbol.name));
    }
    lines
}
