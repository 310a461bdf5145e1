//! Compiles `amd-symbols.txt`: the names and fields of AMD's symbolic immediates.

mod column;
mod meanings;
mod numbered;

use crate::Shared;
use crate::emit::constant_name;
use crate::source::Result;
use column::Column;
pub(crate) use meanings::first_split_wait;
pub(crate) use numbered::numbered_symbols;

pub(crate) fn compile(shared: &Shared, features: &[&str]) -> Result<String> {
    let mut groups = shared.sources.paragraphs("amd-symbols.txt")?;
    let mut code = meanings::constants(shared, &groups)?;
    groups.retain(|(heading, _)| !meanings::STATEMENTS.contains(&heading.words[0].as_str()));
    for (index, isa) in shared.targets.isas.iter().enumerate() {
        if isa.vendor != "amd" || !features.contains(&isa.family.as_str()) {
            continue;
        }
        let column =
            Column { targets: &shared.targets, isa: index, text: features.contains(&"text") };
        let (mut members, mut open) = (String::new(), String::new());
        for (heading, rows) in &groups {
            let list = if heading.word(0)? == "names" { &mut open } else { &mut members };
            *list += &column.group(heading, rows)?;
        }
        members += &column.with_text(format!("open: OpenGroups {{ {open} }}"));
        let (name, constant) = (&isa.name, constant_name(&isa.name));
        code +=
            &format!("/// {name}\npub const {constant}: &Symbols = &Symbols {{ {members} }};\n");
    }
    Ok(code)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Sources;

    fn compiled(spec: &str) -> Result<String> {
        let files =
            [("targets.txt", "isa old amd old\nisa new amd new"), ("amd-symbols.txt", spec)];
        let sources = Sources(files.map(|(name, text)| (name.into(), text.into())).into());
        compile(&Shared::parse(sources)?, &["new", "text"])
    }

    #[test]
    fn a_split_field_keeps_its_low_part_first() {
        let code = compiled("fields waits\n vmcnt 0..3 old\n vmcnt 0..3,14..15 new..").unwrap();
        assert!(code.contains("&[Field { name: \"vmcnt\", runs: [(15, 0), (48, 10)] }]"), "{code}");
    }

    #[test]
    fn a_name_of_another_generation_is_foreign_and_illegal() {
        let code = compiled("only targets\n 0 gone old\n 1..2 mrt{0}").unwrap();
        assert!(code.contains("foreign: &[\"gone\"], legal: &[6]"), "{code}");
    }

    #[test]
    fn runs_and_tables_go_by_the_names_of_values() {
        let names = "names modes\n 0 A B C new..\n";
        let code =
            compiled(&format!("{names}runs modes\n late B C\ntable modes sizes\n A 7\n B 9"));
        let code = code.unwrap().replace('\n', " ");
        assert!(
            code.contains("LATE: [u32; 2] = [1, 2]") && code.contains("= [[7], [9]]"),
            "{code}"
        );
        for wrong in ["runs modes\n late B D", "table modes sizes\n B 9"] {
            let error = compiled(&format!("{names}{wrong}")).unwrap_err();
            assert!(error.0.starts_with("spec/amd-symbols.txt:4: "), "{error}");
        }
    }

    #[test]
    fn a_value_with_two_names_is_refused() {
        let error = compiled("names modes\n 0 A B\n 1 C").unwrap_err();
        assert_eq!(error.0, "spec/amd-symbols.txt:3: 1 is named twice or out of order");
    }
}
