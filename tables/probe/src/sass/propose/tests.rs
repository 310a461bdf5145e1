//! A proposal gives an architecture exactly the forms that it is made from.

use gpuisa_probe::tools;

use super::*;

/// Lets `sm_88` copy `original`, asks that it have the forms of `model`, and gives the patch.
fn propose(original: &str, model: &str) -> String {
    let mut sources = Sources::read(&tools::workspace().join("tables/spec")).unwrap();
    let common = sources.0.get_mut("sass/common.txt").unwrap();
    let line = common.lines().find(|line| line.starts_with("architecture sm_88")).unwrap();
    *common = common.replace(line, &format!("architecture sm_88 like {original}"));
    let shared = Shared::parse(sources).unwrap();
    let read = |shared: &Shared, name| {
        let isa = shared.targets.isa(name).unwrap();
        Architecture::read(shared, &Spec::parse(shared).unwrap(), isa).unwrap()
    };
    let (others, isa) = (&[read(&shared, model)], shared.targets.isa("sm_88").unwrap());
    let example = &|form: &Form| Ok(form.mnemonic.clone());
    let changed =
        change(&shared, &Goal { isa, forms: &others[0].forms, compiled: &[], others, example })
            .unwrap();
    let text = patch(&shared.sources, &changed);
    let changed = Shared::parse(changed).unwrap();
    let forms = |it: &Architecture| BTreeSet::from_iter(it.forms.clone());
    let (wanted, found) = (forms(&others[0]), forms(&read(&changed, "sm_88")));
    assert_eq!(wanted.symmetric_difference(&found).next(), None, "{model} from {original}");
    assert_eq!(forms(&read(&changed, original)), forms(&read(&shared, original)));
    text
}

#[test]
fn a_copy_that_holds_needs_no_change() {
    assert_eq!(propose("sm_86", "sm_86"), "");
}

#[test]
fn a_proposal_turns_the_copy_of_one_architecture_into_another() {
    for (original, model) in [("sm_75", "sm_90"), ("sm_89", "sm_75"), ("sm_120", "sm_107")] {
        let text = propose(original, model);
        assert!(text.contains("!sm_88\n") && text.contains("+  form "));
    }
}
