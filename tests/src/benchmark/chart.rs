//! The mean ratios as bars in SVG, with a panel for each scale.

use std::fmt::Write;

use crate::job::Scale;
use crate::results::Summary;

const ROW: usize = 26;
const LEFT: f64 = 380.0;
const LONGEST_BAR: f64 = 300.0;

pub fn svg(summaries: &[Summary]) -> String {
    let panels = [
        (
            Scale::Time,
            "Time, as a multiple of asmjit's for an x86-64 instruction. Shorter is better.",
        ),
        (Scale::Speed, "Times as fast as the peer, on a logarithmic scale. Longer is better."),
    ];
    let (mut body, mut line) = (String::new(), 0);
    for (scale, heading) in panels {
        let rows = Vec::from_iter(summaries.iter().filter(|it| it.scale == scale));
        let length = |ratio: f64| if scale == Scale::Time { ratio } else { ratio.max(1.0).ln() };
        let ratios = rows.iter().flat_map(|it| it.goal.into_iter().chain([it.mean]));
        let Some(longest) = ratios.map(length).reduce(f64::max) else { continue };
        line += ROW;
        let _ = writeln!(body, "<text x='10' y='{line}' font-weight='bold'>{heading}</text>");
        for summary in rows {
            line += ROW;
            body += &row(summary, line, |ratio| (LONGEST_BAR * length(ratio) / longest).round());
        }
        line += ROW / 2;
    }
    line += ROW / 2;
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='-40 0 940 {}' width='940' \
         font-family='sans-serif' font-size='13'>\n\
         <rect x='-40' width='100%' height='100%' fill='white'/>\n{body}\
         <text x='{LEFT}' y='{line}' fill='#d22'>The red mark is the goal.</text>\n</svg>\n",
        line + ROW / 2
    )
}

/// A bar with its mark and its words, which stand on `line`.
fn row(summary: &Summary, line: usize, width: impl Fn(f64) -> f64) -> String {
    let Summary { title, peer, mean, goal, .. } = summary;
    let (top, decimals) = (line - 14, if *mean < 10.0 { 2 } else { 0 });
    let mark = goal.map_or(String::new(), |goal| {
        format!(
            "<rect x='{}' y='{}' width='3' height='22' fill='#d22'/>",
            LEFT + width(goal),
            top - 2
        )
    });
    format!(
        "<text x='{}' y='{line}' text-anchor='end'>{title}, against {peer}</text>\
         <rect x='{LEFT}' y='{top}' width='{}' height='18' fill='#246'/>{mark}\
         <text x='{}' y='{line}' text-anchor='end' font-weight='bold'>{mean:.decimals$}×</text>\
         <text x='{}' y='{line}'>{}</text>\n",
        LEFT - 8.0,
        width(*mean),
        LEFT + LONGEST_BAR + 55.0,
        LEFT + LONGEST_BAR + 65.0,
        summary.verdict(),
    )
}
