//! The manual's excerpts of the spec are what the spec says, and so what the build checks.

use std::collections::HashSet;

use gpuisa_probe::tools;
use gpuisa_spec_compiler::source::Sources;

#[test]
fn each_excerpt_of_the_spec_is_in_the_spec() {
    let words = |line| Vec::from_iter(str::split_whitespace(line));
    let spec = Sources::read(&tools::workspace().join("tables/spec")).unwrap();
    let known: HashSet<_> = spec.0.values().flat_map(|file| file.lines()).map(words).collect();
    for page in [include_str!("../../docs/spec.md"), include_str!("../../docs/sass-spec.md")] {
        let lines = Vec::from_iter(page.split("```\n").skip(1).step_by(2).flat_map(str::lines));
        assert!(!lines.is_empty());
        for line in lines {
            assert!(known.contains(&words(line)), "the spec has no line `{line}`");
        }
    }
}
