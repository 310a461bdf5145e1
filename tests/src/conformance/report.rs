//! Shows the tallies: the first differences, each class with an example, and a table of counts.

use crate::tally::Tally;

const DIFFERENCES_SHOWN: usize = 8;

pub fn print(tallies: &[Tally]) {
    for tally in tallies {
        for ((name, reason), cases) in &tally.classified {
            println!("{}: {} in class \"{name}\": {reason}", tally.name, cases.len());
            cases.iter().take(1).for_each(|example| println!("  {example}\n"));
        }
    }
    for tally in tallies {
        if let Some(example) = tally.missed.first() {
            println!(
                "{}: MISSED {}, as the manual says\n  {example}\n",
                tally.name,
                tally.missed.len()
            );
        }
        for difference in tally.differences.iter().take(DIFFERENCES_SHOWN) {
            println!("{}: DIFFERENCE\n  {difference}\n", tally.name);
        }
    }
    let width = tallies.iter().map(|tally| tally.name.len()).max().unwrap_or(0);
    println!("{:width$}       rows      agree  in classes  differences", "check");
    for tally in tallies {
        println!(
            "{:width$}  {:9}  {:9}  {:10}  {:11}{}",
            tally.name,
            tally.rows(),
            tally.agreed,
            tally.in_classes(),
            tally.differences.len() + tally.missed.len(),
            match (tally.passed(), tally.missed.is_empty()) {
                (false, _) => "  FAILED",
                (true, false) => "  MISSED",
                (true, true) => "",
            }
        );
    }
}

/// One line for each difference: the check, the class, `DIFFERENCE` or `MISSED`, and the case, between tabs.
pub fn every_difference(tallies: &[Tally]) -> String {
    let mut lines = String::new();
    for tally in tallies {
        let classified = tally.classified.iter().map(|((name, _), cases)| (*name, cases));
        for (class, cases) in
            classified.chain([("DIFFERENCE", &tally.differences), ("MISSED", &tally.missed)])
        {
            for case in cases {
                let cells: Vec<_> = case.lines().map(str::trim).collect();
                lines += &format!("{}\t{class}\t{}\n", tally.name, cells.join("\t"));
            }
        }
    }
    lines
}
